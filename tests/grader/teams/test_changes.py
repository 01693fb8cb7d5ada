"""Staff move students, and erase them."""

import pytest
from sqlalchemy import select

from grader import appeals
from grader.accounts import students
from grader.errors import Forbidden, NotFound, Refused
from grader.roster.erasure import erase
from grader.storage.columns import Base
from grader.submissions import history
from grader.submissions.models import Submission
from grader.teams import editing
from tests.support import builders, teams
from tests.support.builders import BY_STAFF, NOON, SOURCE, scoring

pytestmark = pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)


def change(course, wanted):
    """`wanted` has a team's name by login."""
    with course.database.writing() as session:
        known = {each.login: each for each in students.students(session)}
        return editing.change(session, BY_STAFF, "add", {known[login]: name for login, name in wanted.items()})


def test_who_is_taken_out_keeps_the_work_so_far_and_gets_no_more(course, people):
    ann, bob, cy, _ = people
    teams.form(course, ann, bob)
    shared = builders.graded(course, bob, scoring(60))
    told = teams.take_out(course, bob).warnings
    assert told == ["bob keeps the 1 submission of Team 1, with the grade and the attempts used."]
    anns, bobs = builders.graded(course, ann, scoring(100)), builders.graded(course, bob, scoring(30))
    assert teams.history(course, bob) == [shared, bobs]
    assert teams.progress(course, bob).attempts_left == 1
    assert builders.grade(course, bob).points == 60
    teams.form(course, ann, cy)
    assert teams.history(course, cy) == [shared, anns]


def test_a_move_gains_no_attempt_and_shows_the_new_team_none_of_the_old_teams_work(course, people):
    ann, bob, cy, _ = people
    teams.put(course, ann, bob, name="A")
    teams.put(course, cy, name="B")
    old = [builders.submission(course, bob), builders.submission(course, ann)]
    assert "B starts with 2 attempts used, of 3." in teams.put(course, bob, name="b").warnings
    new = builders.submission(course, cy)
    assert teams.history(course, ann) == old
    assert teams.history(course, bob) == [*old, new]
    assert teams.history(course, cy) == [new]
    for each in (bob, cy):
        assert teams.progress(course, each).attempts_left == 0
        with pytest.raises(Forbidden):
            builders.submission(course, each)


def test_separating_the_work_undoes_a_mistake_as_its_preview_says(course, people):
    ann, bob, cy, _ = people
    own = builders.graded(course, bob, scoring(30))
    teams.put(course, ann, bob, name="A")
    teams_own = builders.graded(course, bob, scoring(100))
    assert teams.put(course, bob, cy, name="B", separate_work=True).warnings == [
        "bob gives up 1 of the 2 submissions of A.",
        "bob and cy come to share 1 earlier submission.",
        "B starts with 1 attempt used, of 3.",
    ]
    assert [teams.history(course, each) for each in (ann, bob, cy)] == [[teams_own], [own], [own]]


@pytest.mark.exhaustive
def test_separating_all_members_loses_no_submission(course, people):
    ann, bob, *_ = people
    teams.put(course, ann, bob)
    number = builders.submission(course, ann)
    teams.take_out(course, ann, bob, separate_work=True)
    assert teams.history(course, ann) + teams.history(course, bob) == [number]


def test_a_name_given_to_other_students_gives_them_none_of_its_work(course, people):
    ann, bob, cy, _ = people
    change(course, {"ann": "1", "bob": "1", "cy": "2", "dan": "2"})
    number = builders.submission(course, ann)
    swapped = change(course, {"ann": "2", "bob": "2", "cy": "1", "dan": "1"})
    assert swapped.plan.summary == "2 teams renamed"
    assert teams.history(course, cy) == []
    change(course, {"ann": "3", "bob": None, "cy": "2", "dan": "2"})
    assert teams.listed(course) == {"2": ["cy", "dan"], "3": ["ann"]}
    assert [teams.history(course, each) for each in (ann, bob, cy)] == [[number], [number], []]


@pytest.mark.exhaustive
def test_a_team_that_is_too_large_or_has_staff_changes_nothing(course, people, ta):
    teams.put(course, *people[:3], name="A")
    with pytest.raises(Refused, match="A would have 4 members"):
        teams.put(course, people[3], name="A")
    with pytest.raises(Refused, match="not ta"):
        teams.put(course, ta, people[3])
    with pytest.raises(Refused, match="done alone"):
        teams.put(course, *people[:2], slug="vecadd")
    assert teams.listed(course) == {"A": ["ann", "bob", "cy"]}


@pytest.mark.exhaustive
def test_teams_are_copied_without_their_work(course, people):
    ann, bob, cy, dan = people
    builders.exercise_rules(course, "vecadd", team_size=2)
    teams.form(course, ann, bob)
    teams.form(course, cy, dan, slug="vecadd")
    builders.submission(course, ann)
    with course.database.writing() as session:
        editing.change(session, BY_STAFF, "vecadd", editing.as_in(session, "vecadd", "add"))
    teams.take_out(course, bob)
    assert teams.listed(course, "vecadd") == {"Team 1": ["ann", "bob"]}
    assert teams.history(course, bob, "vecadd") == []


def test_an_erasure_costs_the_others_nothing_and_leaves_no_name(course, people):
    ann, bob, cy, _ = people
    builders.enrol(course, "login,name\nzelda,Zelda Quux\n")
    zelda = builders.account_of(course, "zelda")
    alone = builders.graded(course, zelda, scoring(30), filename="zelda.cu")
    teams.put(course, zelda, ann, name="Quux and friends")
    best = builders.graded(course, zelda, scoring(100))
    run = builders.graded(course, zelda, scoring(100), practice=True)
    builders.exercise_rules(course, "vecadd", team_size=3)
    teams.invite(course, zelda, bob, "vecadd")
    teams.invite(course, cy, zelda, "vecadd")
    with course.database.writing() as session:
        appeals.ask(session, zelda, best, "Please look.", NOON)
    erase(course.database, BY_STAFF, zelda)
    after = teams.progress(course, ann)
    assert [(each.id, each.login) for each in after.receipts] == [(best, "(erased)"), (alone, "(erased)")]
    assert after.grade.points == 100
    assert after.attempts_left == 1
    with course.database.reading() as session:
        assert builders.source_of(session, ann, best) == SOURCE
        assert session.get(Submission, run) is None
        tables = [table for table in Base.metadata.tables.values() if table.name != "revisions"]
        stored = " ".join(repr(row) for table in tables for row in session.execute(select(table))).lower()
    assert [word for word in ("zelda", "quux", "please look") if word in stored] == []


@pytest.mark.exhaustive
def test_a_teams_work_goes_with_its_last_author(course, people, ta):
    ann, bob, cy, _ = people
    builders.enrol(course, "login\nann\nbob\ncy\n")
    teams.form(course, ann, bob, cy)
    builders.enrol(course, "login\nann\nbob\n")
    number = builders.graded(course, ann, scoring(60))
    erase(course.database, BY_STAFF, ann)
    with course.database.reading() as session:
        assert history.details(session, ta, number).student.login == "bob"
    erase(course.database, BY_STAFF, bob)
    with course.database.reading() as session, pytest.raises(NotFound):
        history.receipt(session, ta, number)
