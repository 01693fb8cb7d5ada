"""Which changes reach the LMS, and as what."""

from datetime import timedelta

import pytest
from sqlalchemy import func, select

from grader import clock
from grader.accounts.models import Enrolment, Role, User
from grader.changes.models import GradeChange, Reader
from grader.exercises import catalogue
from grader.grades import manual
from grader.lti.models import Link, Member
from grader.lti.outbox.models import Score
from grader.lti.outbox.sender import Sender
from grader.regrades import service
from grader.roster import erasure
from grader.storage.columns import StoredCourse
from tests.support import builders, lab, teams
from tests.support.builders import NOON, scoring
from tests.support.tied_course import actor

pytestmark = pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)


def test_a_submission_a_regrade_an_undo_a_rule_and_an_override_each_arrive(course, tied, ann):
    builders.graded(course, ann, scoring(60))
    tied.send()
    regrade = builders.regraded(course, [scoring(80)])
    tied.send()
    assert tied.arrived() == [60]
    for step in (
        lambda s: service.apply(s, actor(), regrade, never_lower=False),
        lambda s: service.undo(s, actor(), regrade),
    ):
        with course.database.writing() as session:
            step(session)
        tied.send()
    builders.exercise_rules(course, due=NOON - timedelta(hours=1), late_penalty=10)
    tied.send()
    tied.override(ann, 72.5)
    tied.remove_override(ann)
    builders.extension(course, ann, NOON)
    tied.send()
    assert tied.arrived() == [60, 80, 60, 54, 72.5, 54, 60]
    assert tied.counts() == {"sent": 1}


@pytest.mark.exhaustive
def test_what_changes_no_grade_sends_nothing(course, tied, ann):
    builders.graded(course, ann, scoring(60))
    tied.send()
    builders.graded(course, ann, scoring(30), b"// Worse.")
    builders.graded(course, ann, scoring(100), b"// A try.", practice=True)
    builders.graded(course, ann, scoring(100), slug="vecadd")
    builders.course_rules(course, grace_days=3)
    tied.send()
    assert tied.arrived() == [60]


@pytest.mark.exhaustive
def test_a_change_that_is_rolled_back_is_not_sent(course, tied, ann):
    with course.database.writing() as session:
        manual.override(session, actor(), ann, "add", 5, "A slip.")
        session.flush()
        session.rollback()
    tied.send()
    assert tied.counts() == {}


@pytest.mark.exhaustive
def test_grace_days_spent_on_one_exercise_change_the_grade_of_another(course, tied, ann):
    builders.course_rules(course, grace_days=1)
    builders.exercise_rules(course, due=NOON - timedelta(hours=1), late_penalty=50)
    builders.exercise_rules(course, "vecadd", due=NOON - timedelta(hours=2), late_penalty=50)
    builders.graded(course, ann, scoring(100))
    tied.send()
    builders.graded(course, ann, scoring(100), slug="vecadd")
    tied.send()
    assert tied.arrived() == [100, 50]


def test_a_teammates_work_arrives_for_each_member_and_for_one_who_joins_later(course, tied, ann):
    builders.exercise_rules(course, team_size=3)
    teams.put(course, ann, bo := tied.student("bo"))
    cy = tied.student("cy")
    builders.graded(course, bo, scoring(60))
    tied.send()
    assert [tied.arrived(each) for each in ("ann", "bo", "cy")] == [[60], [60], []]
    teams.put(course, ann, bo, cy)
    tied.send()
    assert [tied.arrived(each) for each in ("ann", "bo", "cy")] == [[60], [60], [60]]


def test_a_link_or_a_user_that_appears_later_gets_the_grades_there_are(course, tied, ann):
    bo = builders.person(course, "bo")
    tied.override(ann, 10, "vecadd")
    tied.override(bo, 20, "vecadd")
    tied.link("vecadd", maximum=5)
    tied.send()
    assert tied.cell("ann", "vecadd").grade == 0.5
    assert tied.overview().unmatched == 1
    tied.join(bo)
    tied.send()
    assert tied.arrived("bo", "vecadd") == [20]
    assert tied.arrived("ann", "vecadd") == [10]


@pytest.mark.exhaustive
def test_a_corrected_user_gets_the_grade_and_the_wrong_one_nothing(tied, lms, ann):
    tied.override(ann, 10)
    right = tied.theirs.enrol(lms.add_user("Ann Other"))
    tied.change(Member, subject=right.id)
    tied.send()
    assert tied.arrived() == []
    assert [score["scoreGiven"] for score in tied.items["add"].cell(right).scores] == [10]


@pytest.mark.exhaustive
def test_a_link_that_opens_another_exercise_gets_none_of_the_old_ones_grades(course, tied, ann):
    tied.override(ann, 10)
    with course.database.reading() as session:
        tied.change(Link, exercise_id=catalogue.named(session, "vecadd").id)
    tied.send()
    assert tied.arrived() == []


@pytest.mark.exhaustive
def test_another_name_of_the_same_lms_sends_nothing_again(tied, lms, ann):
    tied.override(ann, 10)
    tied.send()
    tied.change(Link, line_item_url=lms.line_item_url(tied.items["add"]).replace("127.0.0.1", "localhost"))
    tied.send()
    assert tied.arrived() == [10]


def test_missing_work_becomes_zero_when_each_students_time_is_up(course, tied, later):
    bo = tied.student("bo")
    builders.exercise_rules(course, closes=clock.now() + timedelta(hours=1))
    builders.extension(course, bo, clock.now() + timedelta(hours=3))
    tied.send()
    assert tied.counts() == {}
    later(hours=2)
    tied.send()
    assert (tied.arrived(), tied.arrived("bo")) == ([0], [])
    later(hours=2)
    tied.send()
    assert (tied.arrived(), tied.arrived("bo")) == ([0], [0])


@pytest.mark.parametrize("verdict", ["error", "needs-review"])
def test_work_that_we_could_not_grade_is_never_a_zero(course, tied, ann, later, verdict):
    builders.exercise_rules(course, closes=clock.now() + timedelta(hours=1))
    number = builders.submission(course, ann, now=clock.now())
    later(hours=2)
    tied.send()
    assert tied.counts() == {}
    builders.finish_next(course, builders.report(verdict=verdict, score=None))
    tied.send()
    assert tied.arrived() == []
    assert "staff have yet to decide" in tied.entries("withheld")[0].reason
    with course.database.writing() as session:
        manual.decide(session, actor(), number, 70, "It is right.")
    tied.send()
    assert tied.arrived() == [70]
    assert tied.counts() == {"sent": 1}


def test_a_grade_waits_for_its_timing_and_for_the_release_of_its_marks(course, tied, ann, ta):
    lab.publish(course, lab.SPEED + lab.MANUAL)
    tied.link("lab", maximum=130)
    lab.mark(course, ta, number := lab.send(course, ann), "No plot")
    lab.time_next(course, 1.5)
    tied.send()
    assert tied.arrived(slug="lab") == []
    assert "marks to be released" in tied.entries("withheld")[0].reason
    lab.release(course)
    tied.send()
    lab.mark(course, ta, number)
    tied.send()
    assert tied.arrived(slug="lab") == [120, 124]
    assert tied.cell(slug="lab").grade == 124


@pytest.mark.exhaustive
def test_a_grade_that_goes_away_is_not_cleared_and_staff_see_what_the_lms_keeps(tied, ann):
    tied.override(ann, 40)
    tied.send()
    tied.remove_override(ann)
    tied.send()
    assert (tied.arrived(), tied.cell().grade) == ([40], 40)
    (withheld,) = tied.entries("withheld")
    assert withheld.last_sent == 40
    builders.course_rules(tied.course, grace_days=1)
    tied.send()
    assert tied.entries("withheld") == [withheld]


@pytest.mark.exhaustive
def test_a_zero_that_still_waits_is_withdrawn_by_an_extension(course, tied, ann, later):
    builders.exercise_rules(course, closes=clock.now() - timedelta(hours=1))
    tied.sender.queue()
    assert tied.counts() == {"waiting": 1}
    builders.extension(course, ann, clock.now() + timedelta(days=1))
    tied.send()
    assert tied.arrived() == []


@pytest.mark.exhaustive
@pytest.mark.parametrize("rule", [{"graded": False}, {"draft": True}])
def test_practice_and_drafts_send_nothing_until_they_count(course, tied, ann, rule):
    builders.graded(course, ann, scoring(60))
    builders.exercise_rules(course, **rule)
    tied.send()
    assert tied.arrived() == []
    assert [each.exercise for each in tied.overview().unsent] == ["add"]
    builders.exercise_rules(course, graded=True, draft=False)
    tied.send()
    assert tied.arrived() == [60]


@pytest.mark.exhaustive
def test_staff_and_dropped_students_get_no_scores(course, tied, ann):
    tied.join(builders.person(course, "prof", Role.INSTRUCTOR))
    with course.database.writing() as session:
        session.get_one(User, ann.id).enrolment = Enrolment.DROPPED
    builders.exercise_rules(course, closes=clock.now() - timedelta(hours=1))
    tied.send()
    assert tied.counts() == {}


def test_erasure_takes_a_students_scores_even_while_one_is_on_its_way(course, tied, lms, ann):
    tied.override(ann, 10)
    tied.override(ann, 20)
    tied.override(tied.student("bo"), 30)
    lms.faults.on_stored = lambda score: score["scoreGiven"] == 10 and erasure.erase(course.database, actor(), ann)
    tied.send()
    assert (tied.arrived(), tied.arrived("bo")) == ([10], [30])
    with course.database.reading() as session:
        assert session.scalars(select(Score.points)).all() == [30]


@pytest.mark.exhaustive
def test_an_archived_course_sends_its_last_changes_and_no_later_zero(course, tied, ann, later):
    tied.student("bo")
    builders.exercise_rules(course, closes=clock.now() + timedelta(hours=1))
    builders.graded(course, ann, scoring(60), now=clock.now())
    with course.database.writing() as session:
        session.get_one(StoredCourse, course.id).archived_at = clock.now()
    later(hours=2)
    tied.send()
    later(hours=2)
    tied.send()
    assert (tied.arrived(), tied.arrived("bo")) == ([60], [])


@pytest.mark.exhaustive
def test_a_course_with_no_lms_keeps_no_changes_for_it(course, ann):
    builders.graded(course, ann, scoring(60))
    Sender(course.installation.database).queue()
    with course.database.reading() as session:
        assert session.scalar(select(func.count(GradeChange.id)).filter_by(reader=Reader.LMS)) == 0
