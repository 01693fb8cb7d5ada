from datetime import timedelta

import pytest
from sqlalchemy import event, text, update

from grader.changes import feed
from grader.changes.models import Reader
from grader.exercises.models import Extension
from grader.grades import manual
from grader.submissions import intake
from tests.support import builders
from tests.support.builders import BY_STAFF, NOON
from tests.support.figures import changed

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
on_postgresql = pytest.mark.parametrize("settings", ["postgresql"], indirect=True)


@pytest.fixture
def bob(course, ann):
    bob = builders.person(course, "bob")
    changed(course, NOON)
    return bob


def next_batch(course):
    return next(feed.batches(course.database, Reader.LMS, NOON))


def settle(course, batch):
    with course.database.writing() as session:
        return feed.settle(session, batch)


def test_each_reader_reads_for_itself(course, ann, bob):
    changed(course, reader=Reader.FIGURES)
    builders.submission(course, ann)
    with course.database.writing() as session:
        feed.note(session, Reader.LMS, [bob.id])
    assert changed(course) == {ann.id, bob.id}
    assert changed(course, reader=Reader.FIGURES) == {ann.id}


def test_other_code_starts_over_with_everybody(course, ann, bob, monkeypatch):
    monkeypatch.setattr(feed, "CODE", "another")
    assert next_batch(course).starts_over
    assert changed(course) == {ann.id, bob.id}
    assert changed(course) == set()


def test_the_digest_changes_with_any_source_file(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "grades.py").write_text("PENALTY = 1")
    before = feed.digest_of_code(tmp_path)
    (tmp_path / "rules" / "grades.py").write_text("PENALTY = 2")
    assert feed.digest_of_code(tmp_path) != before


def test_a_close_is_a_change_for_those_whom_it_concerns(course, ann, bob):
    builders.exercise_rules(course, closes=NOON + DAY)
    builders.extension(course, ann, NOON + 2 * DAY)
    changed(course, NOON)
    assert changed(course, NOON + DAY) == set()
    assert changed(course, NOON + DAY + MINUTE) == {ann.id, bob.id}
    assert changed(course, NOON + 2 * DAY) == set()
    assert changed(course, NOON + 3 * DAY) == {ann.id}
    assert changed(course, NOON + 2 * DAY) == {ann.id}


def test_a_reader_that_stops_halfway_loses_nobody(course, ann, bob, monkeypatch):
    monkeypatch.setattr(feed, "BATCH_SIZE", 1)
    builders.course_rules(course, grace_days=1)
    assert settle(course, first := next_batch(course))
    next_batch(course)
    assert first.user_ids == [ann.id]
    assert changed(course) == {bob.id}


def test_a_change_during_a_batch_is_kept_for_the_next(course, ann, bob):
    builders.submission(course, ann)
    batch = next_batch(course)
    builders.finish_next(course, builders.scoring(100))
    assert settle(course, batch)
    assert changed(course) == {ann.id}


@pytest.mark.parametrize("has_read", [False, True])
def test_of_two_processes_with_the_same_batch_one_settles(course, ann, has_read):
    if has_read:
        changed(course)
    builders.submission(course, ann)
    one, other = next_batch(course), next_batch(course)
    assert settle(course, one)
    assert not settle(course, other)


@on_postgresql
def test_a_change_that_began_first_and_commits_last_is_not_passed_over(course, ann, bob):
    with course.database.writing() as slow:
        manual.override(slow, BY_STAFF, ann, "add", 5, "Why.")
        slow.flush()
        builders.submission(course, bob)
        assert changed(course) == {bob.id}
    assert changed(course) == {ann.id}


@on_postgresql
def test_a_receipt_waits_for_no_reader_and_no_other_receipt(course, ann, bob):
    builders.submission(course, ann)
    batch = next_batch(course)
    with course.database.writing() as reader, course.database.writing() as one, course.database.writing() as other:
        assert feed.settle(reader, batch)
        for session, account in ((one, ann), (other, bob)):
            session.execute(text("SET LOCAL lock_timeout = '1ms'"))
            intake.submit(session, account, "add", builders.handin(), NOON)
    assert changed(course) == {ann.id, bob.id}


@on_postgresql
def test_a_row_that_appears_just_before_a_bulk_statement_is_not_missed(course, ann, bob):
    builders.exercise_rules(course, due=NOON)
    with course.database.writing() as session:

        @event.listens_for(session.connection(), "before_cursor_execute")
        def meanwhile(_connection, _cursor, statement, *_):
            if statement.startswith("UPDATE"):
                builders.extension(course, ann, NOON + DAY)
                changed(course)

        session.execute(update(Extension).values(due=NOON + 2 * DAY))
    assert ann.id in changed(course)
