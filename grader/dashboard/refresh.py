"""Bringing the stored figures up to date. Only the students whose grades may have changed are worked out again."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from grader.background import logging_failures, repeating
from grader.changes import feed
from grader.changes.models import Reader
from grader.dashboard import teammates
from grader.dashboard.models import LISTED, ListEntry, StoredSummary, StoredTally, Tally, cause_list
from grader.dashboard.summaries import Group, Summary, summaries
from grader.storage.database import Database
from grader.storage.scoping import course_id_of
from grader.submissions.models import Run, RunKind, RunState

PAUSE_SECONDS = 10
_RUSH = 50
"""While more submissions than this wait, taking and grading them needs the processor more."""
_Summaries = Mapping[tuple[int, str], Summary]
# A reloaded page waits for the work that its first load began, and does not repeat it.
_at_work: dict[int | None, threading.Lock] = defaultdict(threading.Lock)


def refresh(database: Database, stopping: Callable[[], bool] = bool) -> None:
    """Afterwards, one course's figures hold every change that was committed before. Call it outside a transaction."""
    with database.reading() as session:
        lock = _at_work[course_id_of(session)]
    with lock:
        for batch in feed.batches(database, Reader.FIGURES):
            if stopping():
                return
            _store(database, batch)


def keeping_up(database: Database) -> AbstractContextManager[None]:
    """Refreshes every course until the block ends, so that a page finds little left to do. No page relies on it."""

    def refresh_figures(stopping: Callable[[], bool]) -> None:
        with database.reading() as session:
            waiting = select(Run.id).filter_by(state=RunState.QUEUED, kind=RunKind.LIVE)
            if session.scalar(waiting.offset(_RUSH).limit(1)):
                return
            behind = feed.courses_behind(session, Reader.FIGURES)
        for course_id in behind:
            with logging_failures(f"Storing the figures of course {course_id}"):
                refresh(database.of_course(course_id), stopping)

    return repeating(refresh_figures, PAUSE_SECONDS)


def _store(database: Database, batch: feed.Batch) -> None:
    with database.reading() as session:
        user_ids = batch.user_ids if batch.starts_over else _with_dependants(session, batch.user_ids)
        old = {} if batch.starts_over else _stored(session, user_ids)
        new = summaries(session, user_ids)
    gone = {key: each for key, each in old.items() if new.get(key) != each}
    added = {key: each for key, each in new.items() if old.get(key) != each}
    with database.writing() as session:
        if feed.settle(session, batch):
            if batch.starts_over:
                _empty(session)
            _replace(session, gone, added)
            _sum_up(session, gone, added)


def _with_dependants(session: Session, user_ids: Sequence[int]) -> list[int]:
    """And the few whose attempts one of them may have used up, or given back by leaving the team."""
    members = (member.id for team in teammates.with_moved_members(session, user_ids) for member in team.members)
    return sorted(
        {*user_ids, *members, *session.scalars(select(ListEntry.user_id).filter_by(name=Group.SPENT_BY_TEAM))}
    )


def _stored(session: Session, user_ids: Sequence[int]) -> _Summaries:
    query = select(StoredSummary.user_id, StoredSummary.exercise, StoredSummary.content)
    rows = session.execute(query.where(StoredSummary.user_id.in_(user_ids)))
    return {(user_id, exercise): content for user_id, exercise, content in rows}


def _empty(session: Session) -> None:
    for table in (StoredSummary, ListEntry, StoredTally):
        session.execute(delete(table))


def _replace(session: Session, gone: _Summaries, added: _Summaries) -> None:
    students = defaultdict(list)
    for user_id, exercise in gone:
        students[exercise].append(user_id)
    for exercise, user_ids in students.items():
        for table in (StoredSummary, ListEntry):
            session.execute(delete(table).where(table.exercise == exercise, table.user_id.in_(user_ids)))
    rows, entries = [], []
    for (user_id, exercise), summary in added.items():
        whose = {"user_id": user_id, "exercise": exercise}
        cell = summary.cell
        states = {"is_waiting": cell.is_waiting, "is_late": cell.is_late, "is_by_hand": cell.is_by_hand}
        rows.append({**whose, **states, "content": summary, "zero_after": summary.zero_after, "points": cell.points})
        entries += [{**whose, "name": name, "rank": rank} for name, rank in _lists(summary)]
    if rows:
        session.execute(insert(StoredSummary), rows, execution_options={"render_nulls": True})
    if entries:
        session.execute(insert(ListEntry), entries)


def _lists(summary: Summary) -> Iterator[tuple[str, int]]:
    """Those that the student is in, with their rank. Of the stuck, whoever has tried most goes first."""
    for group in summary.groups:
        if group in LISTED:
            yield group, -summary.submissions if group is Group.STUCK else 0
    for code in summary.causes:
        yield cause_list(code), 0


def _sum_up(session: Session, gone: _Summaries, added: _Summaries) -> None:
    if not (exercises := {exercise for _, exercise in (*gone, *added)}):
        return
    taken = delete(StoredTally).where(StoredTally.exercise.in_(exercises))
    tallies = defaultdict(Tally, session.execute(taken.returning(StoredTally.exercise, StoredTally.content)).all())
    for sign, some in ((-1, gone), (1, added)):
        for (_, exercise), summary in some.items():
            tallies[exercise].add(summary, sign)
    rows = [{"exercise": key, "content": each.without_zeros()} for key, each in tallies.items() if +each.groups]
    if rows:
        session.execute(insert(StoredTally), rows)
