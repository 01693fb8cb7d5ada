"""What is posted, and how each answer of Canvas and Moodle is taken."""

from datetime import timedelta

import pytest
from flask import Response

from grader import clock
from grader.lti.client import SCORE_SCOPE, PlatformClient
from grader.lti.models import Context, Link, Platform
from grader.lti.outbox import control, leases, posting
from grader.lti.outbox.posting import Ending, Outcome
from tests.support import builders
from tests.support.courses import new_course
from tests.support.tied_course import TiedCourse, actor

pytestmark = [
    pytest.mark.usefixtures("later"),
    pytest.mark.parametrize(
        "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
    ),
]
on_both = pytest.mark.parametrize("lms", ["canvas", "moodle"], indirect=True)
on_canvas = pytest.mark.parametrize("lms", ["canvas"], indirect=True)


def statuses(lms):
    return [status for endpoint, status in lms.answers if endpoint == "scores"]


def send_again(tied, **options):
    with tied.course.database.writing() as session:
        control.send_again(session, actor(), **options)
    tied.send()


@on_canvas
def test_no_canvas_attempt_is_used(course, tied, ann):
    tied.items["add"].allowed_attempts = 1
    for points in (30, 60, 100):
        builders.graded(course, ann, builders.scoring(points), b"// %d" % points)
        tied.send()
    assert (tied.arrived(), tied.cell().grade) == ([30, 60, 100], 100)
    assert (tied.cell().attempts, tied.cell().comments) == (0, [])


@on_both
def test_changes_in_one_second_and_after_an_outage_arrive_in_order_at_the_first_try(tied, lms, ann, later):
    for points in (10, 20, 30):
        tied.override(ann, points)
    later(hours=1)
    tied.send()
    tied.override(ann, 40)
    tied.send()
    assert tied.arrived() == [10, 20, 30, 40]
    assert statuses(lms) == [200] * 4


@on_both
@pytest.mark.parametrize("failure", ["hang-up", pytest.param(500, marks=pytest.mark.exhaustive)])
def test_a_score_whose_answer_was_lost_counts_as_sent_and_the_next_follows(tied, lms, ann, later, failure):
    tied.items["add"].maximum = 7
    tied.override(ann, 33.33)
    tied.override(ann, 20)
    lms.faults.next_after.append(failure)
    tied.send()
    assert tied.counts() == {"waiting": 2}
    later(seconds=5)
    tied.send()
    assert statuses(lms)[1:] == {"canvas": [200, 200], "moodle": [409, 200]}[lms.NAME]
    assert tied.cell().grade == pytest.approx(1.4)
    assert tied.counts() == {"sent": 1}


@pytest.mark.exhaustive
def test_a_retry_gets_through_where_results_cannot_be_read(tied, lms, ann, later):
    tied.change(Context, scopes=SCORE_SCOPE)
    tied.override(ann, 10)
    lms.faults.next_after.append(502)
    tied.send()
    later(seconds=5)
    tied.send()
    assert "results" not in dict(lms.answers)
    assert tied.counts() == {"sent": 1}


@pytest.mark.parametrize("typed", [95, None])
def test_a_teachers_later_edit_in_moodle_stands_until_staff_send_again(tied, lms, ann, later, typed):
    tied.override(ann, 10)
    tied.override(ann, 20)
    later(seconds=30)
    tied.edit(typed)
    later(seconds=30)
    tied.send()
    later(days=2)
    tied.send()
    (refused,) = tied.entries("refused")
    assert refused.points == 20
    assert ("changed in the LMS to 95 of 100" if typed else "changed in the LMS, after") in refused.reason
    assert (tied.arrived(), statuses(lms)) == ([], [409, 409])
    tied.cell().is_by_teacher = False  # The teacher removes the override.
    send_again(tied)
    assert tied.arrived() == []
    send_again(tied, with_sent=True)
    assert tied.cell().grade == 20
    assert tied.counts() == {"sent": 1}


@pytest.mark.exhaustive
def test_an_edit_before_our_change_is_no_obstacle(tied, ann, later):
    tied.edit(95)
    later(seconds=1)
    tied.override(ann, 10)
    tied.send()
    assert tied.arrived() == [10]


@pytest.mark.exhaustive
@pytest.mark.parametrize("seconds", [-45, 45])
def test_moodles_clock_may_differ_from_ours(tied, lms, ann, later, seconds):
    lms.clock_ahead = timedelta(seconds=seconds)
    for points in (10, 20, 30):
        tied.override(ann, points)
        tied.send()
        later(seconds=2)
    assert tied.arrived() == [10, 20, 30]
    assert tied.counts() == {"sent": 1}


def test_a_409_for_our_own_earlier_score_is_no_teachers_edit(tied, lms, ann, later):
    lms.date_header_ahead = timedelta(hours=-2)
    tied.override(ann, 10)
    tied.override(ann, 20)
    later(hours=1)
    tied.send()
    assert statuses(lms) == [200, 409, 200]
    assert tied.arrived() == [10, 20]


@pytest.mark.exhaustive
@on_canvas
def test_a_time_that_canvas_finds_too_old_is_replaced(tied, lms, ann, later):
    tied.override(ann, 10)
    later(minutes=5)
    tied.cell().modified = clock.now()
    tied.send()
    assert statuses(lms) == [400, 200]


@on_canvas
def test_a_refusal_says_why_and_is_tried_again_later(tied, ann, later):
    tied.items["add"].is_published = False
    tied.override(ann, 10)
    tied.override(ann, 20)
    tied.send()
    (refused,) = tied.entries("refused")
    assert refused.reason.endswith("answered 422: This assignment is still unpublished")
    tied.items["add"].is_published = True
    tied.send()
    assert tied.arrived() == []
    later(minutes=10)
    tied.send()
    assert tied.arrived() == [20]
    assert tied.counts() == {"sent": 1}


@pytest.mark.exhaustive
@on_both
def test_a_student_whom_the_lms_refuses_holds_up_nobody_and_is_not_tried_for_ever(tied, lms, ann, later):
    tied.theirs.remove(tied.users["ann"])
    tied.override(ann, 10)
    tied.override(tied.student("bo"), 20)
    tied.send()
    assert tied.arrived("bo") == [20]
    later(days=31)
    tied.send()
    (refused,) = tied.entries("refused")
    assert (refused.tries, refused.next_try_at) == (2, None)


def test_a_locked_grade_in_moodle_holds_up_nobody_and_goes_once_unlocked(tied, ann, later):
    tied.cell().is_locked = True
    tied.override(ann, 10)
    tied.override(ann, 15)
    tied.override(tied.student("bo"), 20)
    tied.send()
    assert tied.arrived("bo") == [20]
    assert [each.tries for each in tied.entries("waiting")] == [1, 0]
    tied.cell().is_locked = False
    later(seconds=2)
    tied.send()
    assert tied.arrived() == [10, 15]


@pytest.mark.exhaustive
def test_the_courses_of_a_platform_take_turns_and_keep_their_grades_apart(course, tied, lms, ann):
    other = TiedCourse(new_course(course, "other"), lms, beside=tied)
    other.link()
    for points in (10, 20, 30):
        tied.override(ann, points)
    other.override(other.student("ann"), 99)
    order = []
    lms.faults.on_stored = lambda score: order.append(score["scoreGiven"])
    tied.send()
    assert order == [10, 99, 20, 30]
    assert [each.points for each in other.entries("sent")] == other.arrived() == [99]


@pytest.mark.exhaustive
def test_an_outage_is_tried_less_and_less_often_and_loses_nothing(tied, lms, ann, later):
    tied.override(ann, 10)
    tied.override(tied.student("bo"), 20)
    lms.faults.is_down = True
    for _ in range(60):
        tied.sender.send(tied.platform_id)
        later(seconds=10)
    assert 8 <= len(lms.answers) <= 10
    assert "answered 503" in tied.overview().outages[0].problem
    lms.faults.is_down = False
    later(minutes=5)
    tied.send()
    assert tied.counts() == {"sent": 2}
    assert tied.overview().outages == []


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "answer",
    [
        lambda: Response("403 Forbidden (Rate Limit Exceeded)", 403),
        lambda: Response("", 302, {"Location": "/maintenance"}),
        lambda: Response("<!doctype html><title>Sign in</title>", 200),
    ],
)
def test_these_are_neither_success_nor_refusal(tied, lms, ann, later, answer):
    lms.faults.next_before.append(answer())
    tied.override(ann, 10)
    tied.send()
    assert tied.counts() == {"waiting": 1}
    later(seconds=2)
    tied.send()
    assert tied.arrived() == [10]


@pytest.mark.exhaustive
@pytest.mark.parametrize(("asked", "minutes"), [("600", 10), ("9" * 30, 60)])
def test_retry_after_is_heeded_up_to_an_hour(tied, lms, ann, later, asked, minutes):
    lms.faults.next_before.append(Response("", 429, {"Retry-After": asked}))
    tied.override(ann, 10)
    tied.send()
    later(minutes=minutes - 1)
    tied.send()
    assert tied.arrived() == []
    later(minutes=1)
    tied.send()
    assert tied.arrived() == [10]


@pytest.mark.exhaustive
def test_a_token_that_the_lms_has_forgotten_is_renewed(tied, lms, ann):
    tied.override(ann, 10)
    tied.send()
    lms.access_tokens.clear()
    tied.override(ann, 20)
    tied.send()
    assert tied.arrived() == [10, 20]


@pytest.mark.exhaustive
def test_a_column_with_a_bad_address_is_refused(tied, ann):
    tied.change(Link, line_item_url="file:///etc/passwd")
    tied.override(ann, 10)
    tied.send()
    assert "is not an address" in tied.entries("refused")[0].reason


@pytest.mark.exhaustive
def test_a_fault_of_ours_with_one_score_holds_up_nobody(tied, ann, monkeypatch, caplog):
    monkeypatch.setattr("grader.background._quiet_until", {})
    real = posting.post
    monkeypatch.setattr(posting, "post", lambda client, score, redate: 1 / score.points and real(client, score, redate))
    tied.override(ann, 0)
    tied.override(tied.student("bo"), 20)
    tied.send()
    assert tied.counts() == {"waiting": 1, "sent": 1}
    assert "ZeroDivisionError" in caplog.text


@on_both
def test_a_sender_that_wakes_after_its_lease_overwrites_nothing(course, tied, ann, later):
    tied.override(ann, 10)
    tied.override(ann, 20)
    asleep = leases.claim(course.database, tied.context_id, clock.now())
    tied.send()
    assert tied.arrived() == []
    later(minutes=2)
    tied.send()
    with course.database.reading() as session:
        client = PlatformClient(course.database, session.get_one(Platform, tied.platform_id))
    posting.post(client, asleep.posting, lambda time: leases.redate(course.database, asleep, time, clock.now()))
    leases.finish(course.database, asleep, Outcome(Ending.REFUSED, "Too old."), clock.now())
    assert tied.arrived() == [10, 20]
    assert tied.counts() == {"sent": 1}


@pytest.mark.exhaustive
def test_a_clock_that_is_set_back_holds_nothing_up(course, tied, ann, later):
    tied.override(ann, 10)
    leases.claim(course.database, tied.context_id, clock.now())
    later(hours=-3)
    tied.send()
    assert tied.arrived() == [10]
