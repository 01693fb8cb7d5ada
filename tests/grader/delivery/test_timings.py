from datetime import timedelta

import pytest

from grader.delivery import leases, status
from grader.submissions import history
from tests.support import builders, teams
from tests.support.builders import NOON, report
from worker.model.timing import Timing
from worker.queue.messages import Dropped, Timed

ON_CARD = report(exercise="vecadd", engines=["sim", "gpu"])
TIMING = Timing(case="n=1", card="Test Card", note="Too slow.")


def passed(course, account, with_report=ON_CARD, **options):
    return builders.graded(course, account, with_report, **{"slug": "vecadd"} | options)


def timings(course, free_slots=2):
    return leases.claim_timing(course.database, free_slots, NOON)


def shown(course, reader, number):
    with course.database.reading() as session:
        receipt, stored = history.result(session, reader, number)
        return receipt.state, stored.verdict, stored.timing


def test_the_verdict_is_in_before_the_timing_starts_and_the_time_joins_it(course, ann):
    number, ta = passed(course, ann), builders.person(course, "ta", "ta")
    assert shown(course, ann, number) == ("done", "passed", None)
    with course.database.reading() as session:
        assert (len(history.runs(session, ta, number)), status.queue(session, NOON).background) == (1, 0)
    assert leases.claim(course.database, 9, NOON) == []

    (delivery,) = timings(course)
    assert (delivery.job.timing, delivery.job.sources.main) == (True, builders.SOURCE)
    leases.record(course.database, [Timed(lease=delivery.lease, timing=TIMING)] * 2, NOON)
    assert shown(course, ann, number) == ("done", "passed", TIMING)
    assert (leases.in_flight(course.database), timings(course)) == ((0, 0), [])


def test_it_never_takes_the_last_free_slot_or_goes_before_grading_or_beside_another(course, ann):
    passed(course, ann)
    passed(course, builders.person(course, "bob"))
    assert timings(course, free_slots=1) == []
    builders.submission(course, ann)
    assert timings(course) == []
    builders.finish_next(course, report())
    assert [len(timings(course, 9)), len(timings(course, 9))] == [1, 0]


@pytest.mark.parametrize(
    "how",
    [
        {"with_report": report(engines=["sim"])},
        {"with_report": report(engines=["sim", "gpu"], verdict="failed")},
        {"practice": True},
        {"slug": "add"},
    ],
    ids=["no card", "failed", "practice", "no full case"],
)
def test_only_a_graded_pass_on_a_card_is_timed(course, ann, how):
    passed(course, ann, **how)
    assert timings(course) == []


def test_a_regrade_is_not_timed(course, ann):
    passed(course, ann, report(engines=["sim"]))
    builders.regraded(course, [ON_CARD], slug="vecadd")
    assert timings(course) == []


def test_of_a_students_waiting_passes_only_the_newest_is_timed(course, ann):
    passed(course, ann)
    newest = passed(course, ann, now=NOON + timedelta(minutes=1))
    (delivery,) = timings(course)
    leases.record(course.database, [Timed(lease=delivery.lease, timing=TIMING)], NOON)
    assert (shown(course, ann, newest)[2], timings(course)) == (TIMING, [])


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_of_a_teams_waiting_passes_only_the_newest_is_timed(course, ann):
    builders.exercise_rules(course, "vecadd", team_size=2)
    teams.put(course, ann, bob := builders.person(course, "bob"), slug="vecadd")
    passed(course, ann)
    newest = passed(course, bob, now=NOON + timedelta(minutes=1))
    (delivery,) = timings(course)
    leases.record(course.database, [Timed(lease=delivery.lease, timing=TIMING)], NOON)
    assert (shown(course, ann, newest)[2], timings(course)) == (TIMING, [])


@pytest.mark.parametrize("is_silent", [False, True])
def test_a_lost_timing_is_given_up_and_changes_nothing(course, ann, is_silent):
    number = passed(course, ann)
    (delivery,) = timings(course)
    leases.record(course.database, [] if is_silent else [Dropped(lease=delivery.lease, cause="It died.")], NOON)
    leases.sweep(course.database, NOON + leases.LEASE)
    assert (shown(course, ann, number), timings(course)) == (("done", "passed", None), [])
