"""Students invite, accept and leave."""

from datetime import timedelta

import pytest

from grader.errors import Conflict, Forbidden, NotFound, Refused
from grader.teams import invitations
from tests.support import builders, teams
from tests.support.builders import NOON, scoring

pytestmark = pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)


def test_an_invitation_shares_nothing_until_it_is_accepted(course, people):
    ann, bob, cy, _ = people
    first = builders.graded(course, ann, scoring(30))
    number = teams.invite(course, ann, bob)
    assert teams.listed(course) == {}
    assert teams.history(course, bob) == []
    for other in (ann, cy):
        with pytest.raises(NotFound):
            teams.accept(course, other, number)
    teams.accept(course, bob, number)
    assert teams.listed(course) == {"Team 1": ["ann", "bob"]}
    assert teams.history(course, bob) == [first]


def test_work_sent_alone_becomes_the_teams_and_uses_its_attempts(course, people):
    ann, bob, *_ = people
    sent = [builders.graded(course, ann, scoring(30)), builders.graded(course, bob, scoring(60))]
    builders.graded(course, bob, scoring(100), practice=True)
    teams.form(course, ann, bob)
    for each in (ann, bob):
        assert teams.history(course, each) == sent
        assert teams.progress(course, each).attempts_left == 1
        assert builders.grade(course, each).points == 60


def test_students_cannot_pool_more_attempts_than_a_team_has(course, people):
    ann, bob, *_ = people
    number = teams.invite(course, ann, bob)
    for each in (ann, ann, bob, bob):
        builders.submission(course, each)
    with pytest.raises(Conflict, match="Together you have used 4 attempts, and a team has 3"):
        teams.accept(course, bob, number)


def test_nobody_leaves_a_team_whose_work_they_could_read(course, people):
    ann, bob, cy, _ = people
    teams.form(course, ann, bob)
    teams.leave(course, bob)
    assert teams.listed(course) == {}
    builders.submission(course, ann)
    teams.form(course, ann, bob)
    for each in (ann, bob):
        with pytest.raises(Conflict, match="only the course staff"):
            teams.leave(course, each)
    with pytest.raises(Conflict, match="another team"):
        teams.invite(course, cy, bob)


@pytest.mark.exhaustive
def test_whom_staff_took_out_carries_the_work_to_no_other_team(course, people):
    ann, bob, cy, _ = people
    teams.form(course, ann, bob)
    builders.submission(course, ann)
    teams.take_out(course, bob)
    with pytest.raises(Conflict, match="submitted with another team"):
        teams.invite(course, bob, cy)
    with pytest.raises(Conflict, match="submitted with another team"):
        teams.form(course, cy, bob)


@pytest.mark.exhaustive
def test_invitations_hold_places_and_lapse_when_either_side_changes_teams(course, people):
    ann, bob, cy, dan = people
    to_bob, to_cy = teams.invite(course, ann, bob), teams.invite(course, ann, cy)
    with pytest.raises(Conflict, match="Every free place"):
        teams.invite(course, ann, dan)
    from_bob = teams.invite(course, bob, dan)
    teams.accept(course, bob, to_bob)
    with pytest.raises(NotFound):
        teams.accept(course, dan, from_bob)
    with course.database.writing() as session:
        invitations.cancel(session, bob, "add", to_cy, NOON)
    with pytest.raises(NotFound):
        teams.accept(course, cy, to_cy)
    teams.form(course, bob, dan)
    with pytest.raises(Conflict, match="full"):
        teams.invite(course, ann, cy)


def test_nobody_joins_after_the_deadline_of_any_member(course, people):
    ann, bob, cy, _ = people
    builders.exercise_rules(course, due=NOON)
    teams.form(course, ann, bob)
    number, later = teams.invite(course, ann, cy), NOON + timedelta(hours=1)
    for each in (ann, cy):
        builders.extension(course, each, NOON + timedelta(days=2))
    with pytest.raises(Conflict, match="ann can no longer"):
        teams.accept(course, cy, number, now=later)
    builders.extension(course, bob, NOON + timedelta(days=2))
    teams.accept(course, cy, number, now=later)
    assert teams.listed(course) == {"Team 1": ["ann", "bob", "cy"]}


@pytest.mark.exhaustive
def test_students_change_no_team_that_is_the_staffs(course, people):
    ann, bob, cy, dan = people
    teams.put(course, ann, bob)
    with pytest.raises(Conflict, match="staff chose"):
        teams.invite(course, ann, cy)
    with pytest.raises(Conflict, match="Only the course staff"):
        teams.leave(course, bob)
    number = teams.invite(course, cy, dan)
    builders.exercise_rules(course, assigned_teams=True)
    with pytest.raises(Conflict, match="staff choose"):
        teams.accept(course, dan, number)


@pytest.mark.exhaustive
def test_only_an_enrolled_classmate_can_be_invited_by_login_or_email(course, people, ta):
    ann, *_ = people
    builders.enrol(course, "login,email\nann,\nbob,Robert@example.edu\ncy,\n")
    builders.enrol(course, "login,email\nann,\nbob,Robert@example.edu\n")
    with course.database.writing() as session:
        for whom in ("ta", "cy", "nobody", "", "b\0b", "ann"):
            with pytest.raises(Refused, match=r"No student|That is you"):
                invitations.invite(session, ann, "add", whom, NOON)
        with pytest.raises(Forbidden):
            invitations.invite(session, ta, "add", "ann", NOON)
        with pytest.raises(NotFound, match="done alone"):
            invitations.invite(session, ann, "vecadd", "bob", NOON)
        assert invitations.invite(session, ann, "add", " ROBERT@example.edu ", NOON).login == "bob"


def test_the_size_cannot_fall_below_a_team(course, people):
    teams.form(course, *people[:2])
    builders.exercise_rules(course, team_size="2")
    with pytest.raises(Refused, match="Team 1 of add has 2 members"):
        builders.exercise_rules(course, team_size="none")
