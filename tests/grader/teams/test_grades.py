"""One history and one count of attempts, and a grade for each member wherever one shows."""

import zipfile
from datetime import timedelta
from io import BytesIO

import pytest

from grader import appeals, comments, leaderboards
from grader.accounts.students import ENROLLED
from grader.errors import Conflict, Forbidden, NotFound
from grader.exercises import catalogue, rulebook
from grader.grades import bulk, exports, manual
from grader.marking import queue, releasing
from grader.regrades import queries, service
from grader.regrades.preview import preview
from grader.submissions import authors, costs, history, intake
from grader.submissions.models import Submission
from tests.support import builders, lab, teams
from tests.support.builders import BY_STAFF, NOON, SOURCE, scoring

pytestmark = pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)
DAY = timedelta(days=1)


def points(course, slug="add"):
    """By login, as both the class's pages and each student's own have them."""
    with course.database.reading() as session:
        records = list(bulk.records(session, ENROLLED))
    found = {each.student.login: each.grades[slug].points for each in records}
    assert found == {each.student.login: builders.grade(course, each.student, slug).points for each in records}
    return {login: each for login, each in found.items() if each is not None}


def receive(course, account, source):
    with course.database.writing() as session:
        return intake.receive(session, account, "add", builders.handin(source), NOON, practice=False)


def test_members_share_submissions_and_attempts_but_no_practice_run(course, people):
    ann, bob, cy, _ = people
    teams.form(course, ann, bob)
    for sender, score in ((ann, 30), (bob, 60), (ann, 50)):
        last = builders.graded(course, sender, scoring(score))
    with pytest.raises(Forbidden, match="Your team has used all 3 attempts"):
        builders.submission(course, bob)
    assert points(course) == {"ann": 60, "bob": 60}
    run = builders.submission(course, ann, practice=True)
    with course.database.reading() as session:
        assert builders.source_of(session, bob, last) == SOURCE
        for reader, number in ((bob, run), (cy, last)):
            with pytest.raises(NotFound):
                history.receipt(session, reader, number)


def test_the_same_bytes_as_a_teammates_latest_use_no_attempt(course, people):
    ann, bob, *_ = people
    teams.form(course, ann, bob)
    first = receive(course, ann, SOURCE)
    assert receive(course, bob, SOURCE) == intake.Received(first.id, is_resend=True)
    receive(course, bob, SOURCE + b"//")
    assert not receive(course, ann, SOURCE).is_resend


@pytest.mark.exhaustive
def test_what_a_moved_member_sent_for_another_team_is_new_to_this_one(course, people):
    ann, bob, cy, _ = people
    teams.put(course, ann, bob)
    receive(course, bob, SOURCE)
    teams.put(course, bob, cy)
    again = receive(course, bob, SOURCE)
    assert teams.history(course, cy) == [again.id]


def test_a_team_takes_one_turn_in_the_queue(course, people):
    ann, bob, cy, _ = people
    teams.form(course, ann, bob)
    sent = [builders.submission(course, each) for each in (ann, bob, cy)]
    with course.database.reading() as session:
        turns = [session.get_one(Submission, number).current_run.turn for number in sent]
    assert turns == [NOON, NOON + intake.TURN_GAP, NOON]


def test_each_member_has_their_own_extension_grace_days_and_override(course, people):
    ann, bob, cy, _ = people
    builders.course_rules(course, grace_days=1)
    builders.exercise_rules(course, due=NOON, late_penalty=10)
    builders.exercise_rules(course, "vecadd", due=NOON - 5 * DAY, late_penalty=10)
    builders.graded(course, cy, scoring(100), slug="vecadd", now=NOON - 4.5 * DAY)
    teams.form(course, ann, bob, cy)
    builders.extension(course, ann, NOON + 2 * DAY)
    builders.graded(course, ann, scoring(100), now=NOON + 1.5 * DAY)
    assert points(course) == {"ann": 100, "bob": 90, "cy": 80}
    with course.database.writing() as session:
        manual.override(session, BY_STAFF, bob, "add", 20, "Did no part of it.")
    assert points(course) == {"ann": 100, "bob": 20, "cy": 80}


def test_work_sent_after_it_closed_for_a_member_counts_for_them_only_with_an_extension(course, people):
    ann, bob, *_ = people
    builders.exercise_rules(course, closes=NOON, counts="last")
    teams.form(course, ann, bob)
    builders.graded(course, bob, scoring(60))
    with course.database.writing() as session:
        notes = rulebook.extend(session, BY_STAFF, "add", [ann], (NOON + 2 * DAY).isoformat()).notes
        told = [cost.text for cost in costs.of_submitting(session, ann, "add", NOON + DAY) if cost.is_warning]
    assert notes == ["Their teammates keep an earlier deadline, and the team's later work is late for: bob."]
    assert "The exercise has closed for bob, so it does not count for them." in told
    with pytest.raises(Forbidden, match="closed"):
        builders.submission(course, bob, now=NOON + DAY)
    builders.graded(course, ann, scoring(100), now=NOON + DAY)
    assert points(course) == {"ann": 100, "bob": 60}
    builders.extension(course, bob, NOON + 2 * DAY)
    assert points(course) == {"ann": 100, "bob": 100}


@pytest.mark.exhaustive
def test_a_closing_time_that_moves_back_takes_no_received_work_from_a_teammate(course, people):
    ann, bob, *_ = people
    teams.form(course, ann, bob)
    builders.graded(course, ann, scoring(60))
    builders.exercise_rules(course, closes=NOON - DAY)
    assert points(course) == {"ann": 60, "bob": 60}


def test_a_dropped_member_keeps_their_work_gets_no_more_and_catches_up_on_return(course, people):
    ann, bob, cy, dan = people
    builders.enrol(course, "login\nann\nbob\ncy\ndan\n")
    teams.form(course, ann, bob, cy)
    first = builders.graded(course, bob, scoring(30))
    builders.enrol(course, "login\nann\ncy\ndan\n")
    second = builders.graded(course, ann, scoring(100))
    teams.form(course, ann, dan)
    assert teams.history(course, bob) == [first]
    assert teams.history(course, dan) == [first, second]
    with course.database.reading() as session, pytest.raises(NotFound):
        history.receipt(session, bob, second)
    builders.enrol(course, "login\nann\nbob\ncy\ndan\n")
    assert points(course) == dict.fromkeys(("ann", "bob", "cy", "dan"), 100)


@pytest.mark.exhaustive
def test_each_member_is_in_the_exports(course, people):
    ann, bob, *_ = people
    teams.form(course, ann, bob)
    builders.graded(course, ann, scoring(60))
    with course.database.reading() as session:
        rows = exports.gradebook(session, "csv", NOON).data.decode().splitlines()
        archive = zipfile.ZipFile(BytesIO(exports.sources(session, "add")))
        assert authors.teammates(session, catalogue.named(session, "add").id) == {ann.id: {bob.id}, bob.id: {ann.id}}
    assert [row.partition(",")[0] for row in rows if row.endswith(",60")] == ["ann", "bob"]
    assert {name: archive.read(name) for name in archive.namelist()} == {"add/ann.cu": SOURCE, "add/bob.cu": SOURCE}


def test_a_team_is_marked_once_and_has_one_place_on_a_leaderboard(course, people, ta):
    ann, bob, cy, _ = people
    lab.publish(course, lab.SPEED + lab.MANUAL)
    builders.exercise_rules(course, "lab", team_size=2)
    teams.form(course, ann, bob, slug="lab")
    for sender, ratio in ((ann, 1.15), (cy, 1.1), (bob, 1.05)):
        last = lab.send(course, sender)
        lab.time_next(course, ratio)
    with course.database.writing() as session:
        leaderboards.choose_name(session, ann, "Warp")
        entries = queue.entries(session, "lab", NOON)
        board = leaderboards.boards(session, catalogue.named(session, "lab"))["Speed"]
    assert [[each.login for each in entry.students] for entry in entries] == [["cy"], ["ann", "bob"]]
    assert [(each.name, each.ratio, each.is_of(bob)) for each in board] == [("Warp", 1.05, True), (None, 1.1, False)]
    lab.mark(course, ta, last, "No plot")
    lab.release(course)
    assert points(course, "lab") == {"ann": 126, "bob": 126, "cy": 110}
    with course.database.reading() as session:
        rows = releasing.as_csv(session, "lab", NOON).decode().splitlines()
    assert [row.partition(",")[0] for row in rows if ",Report,11," in row] == ["ann", "bob"]


def test_members_read_comments_and_the_teams_requests_but_none_from_before(course, people, ta):
    ann, bob, *_ = people
    number = builders.graded(course, ann, scoring(30))
    with course.database.writing() as session:
        appeals.ask(session, ann, number, "I was ill.", NOON)
        session.flush()
        appeals.answer(session, ta, number, appeals.made_by(session, ann)[0].id, "Get well.", NOON)
        comments.write(session, ta, number, 1, "Look here.", NOON)
    teams.form(course, ann, bob)
    with course.database.writing() as session:
        appeals.ask(session, bob, number, "Case 2 is right.", NOON)
        with pytest.raises(Conflict, match="bob's request"):
            appeals.ask(session, ann, number, "So it is.", NOON)
        receipt = history.receipt(session, bob, number)
        assert [each.login for each in appeals.about(session, bob, receipt)] == ["bob"]
        assert [each.login for each in appeals.about(session, ann, receipt)] == ["ann", "bob"]
        assert comments.commented(session, bob) == {number}


def test_a_regrade_of_one_member_shows_and_changes_the_grade_of_each(course, people):
    ann, bob, *_ = people
    teams.form(course, ann, bob)
    number = builders.graded(course, ann, scoring(30))
    regrade = builders.regraded(course, [scoring(60)], logins=["bob"])
    with course.database.writing() as session:
        seen = preview(session, regrade, NOON)
        service.apply(session, BY_STAFF, regrade, never_lower=False)
        assert [each.submission_id for each in queries.notices(session, bob)] == [number]
    assert [(each.login, each.change) for each in seen.effects] == [("ann", 30), ("bob", 30)]
    assert [row.split(",")[1] for row in seen.as_csv().decode().splitlines()[1:]] == ["ann", "bob"]
    assert points(course) == {"ann": 60, "bob": 60}


def test_never_lower_lowers_nobody_where_histories_overlap(course, people):
    """bob is spared, which keeps the first score low. ann must then keep her second."""
    ann, bob, *_ = people
    teams.form(course, ann, bob)
    builders.graded(course, ann, scoring(30))
    teams.take_out(course, bob)
    builders.graded(course, ann, scoring(60))
    builders.graded(course, bob, scoring(90))
    regrade = builders.regraded(course, [scoring(70), scoring(10), scoring(10)])
    with course.database.writing() as session:
        service.apply(session, BY_STAFF, regrade, never_lower=True)
    assert points(course) == {"ann": 60, "bob": 90}
