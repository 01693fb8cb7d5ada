"""Comparing the copies that are kept of grades with what is worked out afresh."""

import statistics as arithmetic
from collections import Counter, defaultdict

from sqlalchemy import select

from grader.accounts import students
from grader.accounts.models import Role, User
from grader.changes import feed
from grader.changes.models import GradeChange, Reader, ReaderState
from grader.dashboard import gradebook, statistics
from grader.dashboard.models import LISTED, ListEntry, StoredSummary, StoredTally, Tally, cause_list
from grader.dashboard.refresh import refresh
from grader.dashboard.summaries import summaries
from grader.exercises import catalogue
from grader.grades import bulk
from grader.grades.standing import standing

RENEWED_BY_A_VIEW = {each.__tablename__ for each in (GradeChange, ReaderState, StoredSummary, ListEntry, StoredTally)}
"""The tables that may change when a page is only looked at."""


def changed(course, now=None, reader=Reader.LMS):
    """Settles all that waits for a reader. Returns the users that it named."""
    found = set()
    for batch in feed.batches(course.database, reader, now):
        with course.database.writing() as session:
            assert feed.settle(session, batch)
        found.update(batch.user_ids)
    return found


def assert_figures_are_right(course, now):
    refresh(course.database)
    with course.database.reading() as session:
        _assert_rows_are_as_if_new(session)
        _assert_grades_are_those_of_the_other_pages(session, now)


def _assert_rows_are_as_if_new(session):
    afresh = summaries(session, session.scalars(select(User.id)).all())
    assert {(row.user_id, row.exercise): row.content for row in session.scalars(select(StoredSummary))} == afresh
    tallies, entries = defaultdict(Tally), set()
    for (user_id, key), summary in afresh.items():
        if summary.groups:
            tallies[key].add(summary)
        names = [*(each for each in summary.groups if each in LISTED), *map(cause_list, summary.causes)]
        entries |= {(user_id, key, name, -summary.submissions * (name == "stuck")) for name in names}
    assert {row.exercise: row.content for row in session.scalars(select(StoredTally))} == tallies
    assert {(row.user_id, row.exercise, row.name, row.rank) for row in session.scalars(select(ListEntry))} == entries


def _assert_grades_are_those_of_the_other_pages(session, now):
    """These share no code with the summaries, and take the time as an argument."""
    revisions, enrolled = catalogue.all_current(session), students.students(session)
    own_pages = [standing(session, each, now, with_drafts=True).exercises for each in enrolled]
    assert statistics.class_size(session) == len(enrolled)
    for slug, figures in statistics.of_exercises(session, revisions, now).items():
        progress = [each[slug] for each in own_pages]
        points = [final for each in progress if (final := each.grade.final(each.phase)) is not None]
        assert figures.points == Counter(points)
        assert figures.median == (arithmetic.median(points) if points else None)
        assert figures.count("submitted") == sum(bool(each.receipts) for each in progress)
    columns, ids = gradebook.columns(session), session.scalars(select(User.id).filter_by(role=Role.STUDENT)).all()
    rows = gradebook.rows(session, ids, columns, now)
    for key in (each.key for each in columns):
        shown = {row.student.id: row.cells[key]._replace(submission=None, has_conflict=False) for row in rows}
        assert statistics.column(session, key, now) == shown


class GradeCopy:
    """Keeps every student's points as an LMS would, from the feed alone."""

    def __init__(self, course):
        self.course, self.points = course, {}

    def follow(self, now):
        for batch in feed.batches(self.course.database, Reader.LMS, now):
            found = self._afresh(students.ENROLLED.where(User.id.in_(batch.user_ids)), now)
            with self.course.database.writing() as session:
                if feed.settle(session, batch):
                    self.points = {key: each for key, each in self.points.items() if key not in batch.user_ids} | found

    def assert_is_right(self, now):
        self.follow(now)
        assert self.points == self._afresh(students.ENROLLED, now)

    def _afresh(self, whose, now):
        with self.course.database.reading() as session:
            records = bulk.records(session, whose)
            return {each.student.id: {slug: each.points(slug, now) for slug in each.terms} for each in records}
