"""Which writes are noted, and for whom."""

import re
from datetime import timedelta

import pytest
from sqlalchemy import delete, insert, select, update

from grader.accounts.models import Enrolment, User
from grader.changes import watching
from grader.changes.models import GradeChange
from grader.dashboard.summaries import summaries
from grader.delivery import leases
from grader.exercises.models import Exercise, Extension
from grader.grades import manual
from grader.submissions.models import Run, Submission
from tests.support import builders, large_class
from tests.support.builders import BY_STAFF, NOON, graded, scoring
from tests.support.figures import changed
from worker.queue.messages import Started


@pytest.fixture
def pair(course, ann):
    """Each has a result, and nothing waits to be read."""
    bob = builders.person(course, "bob")
    graded(course, ann, scoring(30))
    graded(course, bob, scoring(30))
    changed(course)
    return ann.id, bob.id


def test_every_table_that_goes_into_a_summary_is_watched(course, pair):
    with course.database.reading() as session, large_class.counting_queries() as statements:
        summaries(session, pair)
    read = set(re.findall(r"\b(?:FROM|JOIN) (\w+)", " ".join(statements)))
    # A revision never changes, and archiving a course notes everybody by itself.
    assert read - {model.__tablename__ for model in watching.WATCHED} == {"revisions", "courses"}


def test_a_submission_and_its_result_name_their_student_alone(course, ann, pair):
    builders.submission(course, ann)
    assert changed(course) == {ann.id}
    builders.finish_next(course, scoring(100))
    assert changed(course) == {ann.id}
    assert changed(course) == set()


def test_leases_and_names_change_no_grade(course, ann, pair):
    builders.submission(course, ann)
    changed(course)
    (delivery,) = leases.claim(course.database, 1, NOON)
    leases.keep_waiting(course.database, NOON + timedelta(seconds=10))
    leases.record(course.database, [Started(lease=delivery.lease)], NOON)
    with course.database.writing() as session:
        session.execute(update(User).values(name="Somebody"))
    assert changed(course) == set()


def test_a_change_that_is_rolled_back_leaves_nothing(course, ann, pair):
    with course.database.writing() as session, session.begin_nested() as part:
        manual.override(session, BY_STAFF, ann, "add", 5, "Why.")
        session.flush()
        assert session.scalar(select(GradeChange.id).filter_by(reader="lms"))
        part.rollback()
    assert changed(course) == set()


def test_bulk_statements_name_the_rows_that_they_changed(course, pair):
    ann, bob = pair

    def after(statement, parameters=None):
        with course.database.writing() as session:
            session.execute(statement, parameters)
        return changed(course)

    assert after(update(Run).filter_by(submission_id=1).values(score=Run.score + 1)) == {ann}
    assert after(update(Run).values(score=31)) == {bob}
    assert after(update(Submission), [{"id": 1, "refunded": False}, {"id": 2, "refunded": True}]) == {bob}
    assert after(update(Submission), [{"id": 1, "refunded": True}]) == {ann}
    assert after(insert(Extension), [{"user_id": ann, "exercise_id": 1, "due": NOON}]) == {ann}
    assert after(update(Extension).values(due=NOON + timedelta(days=1))) == {ann}
    assert after(update(Extension).values(user_id=bob)) == {ann, bob}
    assert after(delete(Extension).returning(Extension.due)) == {bob}
    assert after(update(Submission).filter_by(id=1).values(user_id=bob)) == {ann, bob}
    assert after(update(Exercise).filter_by(id=1).values(slug="other")) == {ann, bob}


def test_a_statement_still_gives_its_result(course, pair):
    with course.database.writing() as session:
        dropping = update(User).values(enrolment=Enrolment.DROPPED)
        assert session.execute(dropping).rowcount == 2
        assert sorted(session.scalars(dropping.returning(User.login))) == ["ann", "bob"]


def test_a_statement_on_very_many_rows_names_everybody(course, pair, monkeypatch):
    idle = builders.person(course, "idle")
    changed(course)
    monkeypatch.setattr(watching, "MAX_ROWS", 1)
    with course.database.writing() as session:
        session.execute(update(Run).values(score=1))
    assert changed(course) == {*pair, idle.id}
