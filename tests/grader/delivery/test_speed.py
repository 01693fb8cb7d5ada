"""Points for speed in a course: provisional grades, our failures, regrades, and the leaderboards."""

from datetime import timedelta

import pytest

from grader import administration, leaderboards
from grader.delivery import leases, status, timings
from grader.delivery.status import WorkerRegistry
from grader.errors import Refused
from grader.exercises import catalogue
from grader.lifecycle import ending
from grader.regrades import queries, service
from grader.regrades.preview import preview
from grader.roster import erasure
from tests.support import builders, lab, large_class
from tests.support.builders import BY_STAFF, NOON
from worker.model.timing import Compared
from worker.queue.messages import Dropped, Hello

LATER = NOON + timedelta(days=1)
OURS, WRONG = Compared(note="The card failed."), Compared(note="It went wrong.", failure="wrong")
BOARD = "/exercises/lab/leaderboard"
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True)
def _lab(course):
    lab.publish(course, lab.SPEED)


def send(course, account, ratio=None, **options):
    number = lab.send(course, account, documents={}, **options)
    if ratio:
        lab.time_next(course, ratio)
    return number


def grade(course, account):
    found = builders.grade(course, account, "lab")
    return found.points, found.is_provisional


def waiting(course):
    with course.database.reading() as session:
        return status.queue(session, NOON).for_speed


def board(course):
    with course.database.reading() as session:
        entries = leaderboards.boards(session, catalogue.named(session, "lab"))["Speed"]
    return [(each.entrants[0].login, each.ratio, each.is_retimed) for each in entries]


def name(course, account, text):
    with course.database.writing() as session:
        return leaderboards.choose_name(session, account, text)


def test_a_pass_with_no_card_is_provisional_until_one_comes(course, ann, client):
    send(course, ann)
    assert (grade(course, ann), waiting(course)) == ((100, True), 1)
    assert leases.claim(course.database, 9, NOON) == []
    assert "Up to 10 points for speed" in builders.words(client.get("/grades"))
    lab.time_next(course, 1.5)
    assert (grade(course, ann), waiting(course)) == ((104, False), 0)


@on_sqlite
@pytest.mark.parametrize("how", [{"right": 1}, {"practice": True}])
def test_only_a_graded_pass_is_timed(course, ann, how):
    send(course, ann, **how)
    assert waiting(course) == 0


@on_sqlite
def test_every_pass_is_timed_and_the_grade_is_final_once_none_could_change_it(course, ann):
    for _ in range(3):
        send(course, ann)
    lab.time_next(course, 1.5)
    assert grade(course, ann) == (104, True)
    lab.time_next(course, 1.1)
    assert (grade(course, ann), waiting(course)) == ((110, False), 1)


@on_sqlite
def test_timings_leave_a_slot_free_and_never_go_before_grading(course, ann):
    for _ in range(3):
        send(course, ann)
    assert [len(leases.claim_timing(course.database, free, NOON)) for free in (0, 3, 2, 1)] == [0, 1, 1, 0]
    builders.submission(course, ann)
    assert leases.claim_timing(course.database, 9, NOON) == []


def test_our_failure_is_tried_again_and_is_never_a_zero(course, ann, staff):
    send(course, ann)
    (delivery,) = leases.claim_timing(course.database, 1, NOON)
    leases.record(course.database, [Dropped(lease=delivery.lease, cause="It died.")], NOON)
    for _ in range(leases.MAX_TRIES - 1):
        lab.time_next(course, OURS)
    assert (grade(course, ann), waiting(course)) == ((100, True), 0)
    assert "The card failed." in staff.get("/submissions/1").text
    for _ in range(2):
        builders.post_form(staff, "/staff/exercises/lab/timings", page="/staff/exercises/lab")
    assert waiting(course) == 1
    lab.time_next(course, 1)
    assert grade(course, ann) == (110, False)


@on_sqlite
def test_a_wrong_output_in_a_timed_run_settles_the_line(course, ann):
    send(course, ann, WRONG)
    assert (grade(course, ann), board(course)) == ((100, False), [])


@on_sqlite
@pytest.mark.parametrize(("lines", "points"), [(lab.SPEED, 104), (lab.SPEED.replace("1.2", "1.6"), 110)])
def test_a_regrade_that_would_time_the_same_keeps_the_ratio(course, ann, lines, points):
    send(course, ann, 1.5)
    lab.publish(course, lines, **{"statement.md": "New words."})
    regrade = builders.regraded(course, [lab.report(course)], slug="lab")
    with course.database.writing() as session:
        service.apply(session, BY_STAFF, regrade, never_lower=False)
    assert (grade(course, ann), waiting(course), board(course)) == ((points, False), 0, [("ann", 1.5, False)])


def test_a_regrade_against_a_new_solution_waits_for_its_times_where_there_is_a_card(course, ann):
    send(course, ann, 1.1)
    lab.publish(course, lab.SPEED, **{"solution.cu": "// Faster\n" + lab.revision().solution})
    regrade = builders.regraded(course, [lab.report(course)], slug="lab")
    with course.database.reading() as session:
        assert queries.progress(session, regrade, NOON).is_done
        assert "not timed yet" in preview(session, regrade, NOON).warnings[0]
    WorkerRegistry(course.database).heard(Hello(worker="w", slots=1, card="Test Card"), NOON)
    with course.database.reading() as session:
        assert not queries.progress(session, regrade, NOON).is_done
    lab.time_next(course, 1.5)
    assert grade(course, ann) == (110, False)
    with course.database.writing() as session:
        service.apply(session, BY_STAFF, regrade, never_lower=False)
    assert grade(course, ann) == (104, False)


@on_sqlite
def test_discarding_a_regrade_drops_its_timings(course, ann):
    send(course, ann, right=1)
    regrade = builders.regraded(course, [lab.report(course)], slug="lab")
    assert waiting(course) == 1
    with course.database.writing() as session:
        service.discard(session, regrade)
    assert waiting(course) == 0


def test_a_board_has_each_enrolled_students_best_that_was_in_time(course, ann, ta):
    builders.exercise_rules(course, "lab", due=NOON)
    bob = builders.person(course, "bob")
    builders.extension(course, bob, LATER, "lab")
    for account, ratio, now in (
        (ann, 0.9, NOON),
        (ann, 1.4, NOON),
        (ann, 0.1, LATER),
        (bob, 0.8, LATER),
        (ta, 1, NOON),
    ):
        send(course, account, ratio, now=now)
    assert board(course) == [("bob", 0.8, False), ("ann", 0.9, False)]
    name(course, bob, "Bobcat")
    erasure.erase(course.database, BY_STAFF, bob)
    assert board(course) == [("ann", 0.9, False)]


@on_sqlite
def test_a_student_appears_under_their_chosen_name_or_not_at_all(course, ann, client, staff):
    secret = builders.person(course, "secretive")
    send(course, secret, 0.777)
    send(course, ann, 0.888)
    assert "Only you and the staff see this You 0.888" in builders.words(client.get(BOARD))
    assert "0.777" not in client.get(BOARD).text
    name(course, secret, "<b>Warp</b>")
    assert "1 <b>Warp</b> 0.777" in builders.words(client.get(BOARD))
    assert "secretive" not in client.get(BOARD).text
    assert "/submissions/1" not in client.get(BOARD).text
    assert "secretive" in staff.get(BOARD).text
    name(course, secret, " ")
    assert "0.777" not in client.get(BOARD).text
    builders.exercise_rules(course, "lab", draft=True)
    assert client.get(BOARD).status_code == 404


@pytest.mark.parametrize("text", ["warp speed", "WARPSPEED", "Bob", "x" * 33, "a\u202eb", "a\0b", "\u200b"])
@pytest.mark.exhaustive
def test_a_name_that_is_taken_or_cannot_be_read_is_refused(course, ann, text):
    name(course, builders.person(course, "bob"), "Warp Speed")
    assert name(course, ann, " ann ") == "ann"
    with pytest.raises(Refused):
        name(course, ann, text)
    with course.database.reading() as session:
        assert leaderboards.name_of(session, ann) == "ann"


def test_the_leaders_are_timed_again_after_the_deadline(course, ann, monkeypatch):
    monkeypatch.setattr(leaderboards, "LEADERS", 1)
    builders.exercise_rules(course, "lab", due=NOON)
    bob, cy = builders.person(course, "bob"), builders.person(course, "cy")
    for account, ratio in ((ann, 0.51), (ann, 0.5), (bob, 0.6), (cy, 0.9)):
        send(course, account, ratio)

    def look(now=LATER):
        timings.LeaderWatch(course.database).step(now)

    look(NOON)
    assert leases.claim_timing(course.database, 9, NOON) == []
    for ratio in (1.5, 0.7):
        look()
        look()
        assert lab.time_next(course, ratio).final
    look()
    assert leases.claim_timing(course.database, 9, NOON) == []
    assert board(course) == [("bob", 0.7, True), ("cy", 0.9, False), ("ann", 1.5, True)]
    assert grade(course, ann) == (110, False)


@on_sqlite
def test_an_archived_courses_leaders_are_not_timed_again(course, ann):
    builders.exercise_rules(course, "lab", due=NOON)
    send(course, ann, 0.5)
    for is_archived in (True, False):
        with course.installation.database.writing() as session:
            ending.set_archived(session, builders.BY_STAFF, administration.named(session, "main"), archived=is_archived)
        timings.LeaderWatch(course.installation.database).step(LATER)
        assert bool(leases.claim_timing(course.database, 9, NOON)) != is_archived


@on_sqlite
@pytest.mark.parametrize(("outcomes", "left"), [([OURS] * 3, [("ann", 0.5, False)]), ([WRONG], [])])
def test_a_leader_whose_second_timing_fails_is_not_timed_for_ever(course, ann, outcomes, left):
    builders.exercise_rules(course, "lab", due=NOON)
    send(course, ann, 0.5)
    for outcome in outcomes:
        timings.LeaderWatch(course.database).step(LATER)
        lab.time_next(course, outcome)
    timings.LeaderWatch(course.database).step(LATER)
    assert (leases.claim_timing(course.database, 9, NOON), board(course)) == ([], left)


@on_sqlite
def test_a_board_makes_no_more_queries_for_a_larger_class(course, staff):
    def queries(*logins):
        for login in logins:
            send(course, account := builders.person(course, login), 1)
            name(course, account, login)
        with large_class.counting_queries() as statements:
            assert logins[-1] in staff.get(BOARD).text
        return len(statements)

    assert queries("first") == queries(*(f"s{number}" for number in range(5)))
