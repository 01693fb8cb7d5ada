"""Which of the playground's runs go out when, and what becomes of one that is lost or replaced."""

from grader import demo
from grader.delivery import leases, playground
from grader.playground import programs
from tests.support import builders
from tests.support.builders import NOON
from tests.support.playground import latest_run, queue
from worker.model.program import ProgramReport
from worker.queue.messages import Dropped, GaveWay, Played, Started

LATER = NOON + 2 * leases.LEASE
PASSED = ProgramReport(verdict="passed")


def claimed(course, now=NOON):
    return [each.lease for each in playground.claim(course.database, 9, now)]


def tell(course, *events, now=NOON):
    """As a transport does."""
    leases.record(course.database, list(events), now)
    playground.record(course.database, events, now)


def test_nothing_goes_out_while_graded_work_waits(course, ann):
    queue(course, ann)
    builders.submission(course, ann, practice=True)
    assert claimed(course) == []
    assert len(leases.claim(course.database, 9, NOON)) == 1
    assert len(claimed(course)) == 1


def test_a_visitor_to_the_demo_does_not_wait_for_its_class(course):
    with course.database.writing() as session:
        demo.fill(session, NOON)
    queue(course, builders.person(course, "visitor"))
    assert len(claimed(course)) == 1


def test_each_person_has_one_out_at_a_time(course, ann, ta):
    for account in (ann, ann, ta):
        queue(course, account)
    first, other = claimed(course)
    assert (first.run, other.run, claimed(course)) == (1, 3, [])
    tell(course, Played(lease=first, report=PASSED))
    assert [each.run for each in claimed(course)] == [2]


def test_giving_way_costs_no_try_but_being_lost_does(course, ann):
    queue(course, ann)
    for _ in range(2 * playground.MAX_TRIES):
        tell(course, GaveWay(lease=claimed(course)[0]))
    tell(course, Started(lease=(silent := claimed(course)[0])))
    playground.sweep(course.database, LATER)
    tell(course, Played(lease=silent, report=PASSED), now=LATER)
    assert latest_run(course, ann, 1).state == "queued"
    tell(course, Dropped(lease=claimed(course, LATER)[0], cause="It died."), now=LATER)
    report = latest_run(course, ann, 1).report
    assert (report.verdict, report.findings[0].message[-8:]) == ("error", "It died.")


def test_a_new_run_waits_for_the_one_that_it_replaces_whose_report_is_dropped(course, ann):
    queue(course, ann)
    (old,) = claimed(course)
    for _ in range(2):
        with course.database.writing() as session:
            programs.run(session, programs.lock(session, ann, 1), NOON)
    assert claimed(course) == []
    tell(course, Played(lease=old, report=PASSED))
    assert latest_run(course, ann, 1).report is None
    assert [each.run for each in claimed(course)] == [3]
