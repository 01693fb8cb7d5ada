"""Notes each change that may alter a grade, from the events of every session. Importing this module starts it.

It sees the ORM's flushes and its bulk statements. It does not see statements on bare tables, or text.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, CursorResult, Result, event, insert, inspect, select, true, tuple_
from sqlalchemy.orm import Mapper, ORMExecuteState, Session

from grader.accounts.models import User
from grader.changes.models import GradeChange, Reader
from grader.exercises.models import Exercise, Extension, StoredCourseRules, StoredOverride
from grader.exercises.teams import Membership
from grader.storage.columns import Base, StoredCourse
from grader.storage.scoping import course_id_of
from grader.submissions.marks import StoredMarks
from grader.submissions.models import Author, Run, Submission

MAX_ROWS = 1000
"""A bulk insert or update that touches more is taken to change the whole course."""


class Subject(NamedTuple):
    course_id: int
    user_id: int | None = None
    submission_id: int | None = None


@dataclass(frozen=True)
class Watch:
    """Which columns of a table go into grades, and which say whose. With neither of those, they are everybody's."""

    columns: tuple[str, ...] = ()
    user: str | None = None
    submission: str | None = None
    only_updates: bool = False

    @property
    def names(self) -> list[str]:
        return [name for name in (self.user, self.submission, *self.columns) if name]

    def subject(self, row: Mapping[Any, Any]) -> Subject:
        return Subject(row["course_id"], row.get(self.user), row.get(self.submission))


WATCHED: dict[type[Base], Watch] = {
    StoredCourseRules: Watch(("rules",)),
    Exercise: Watch(("slug", "revision_hash", "rules")),
    User: Watch(("role", "enrolment"), user="id"),
    Extension: Watch(("exercise_id", "due"), user="user_id"),
    StoredOverride: Watch(("exercise_id", "content"), user="user_id"),
    Submission: Watch(
        (
            "exercise_id",
            "team_id",
            "received_at",
            "current_run_id",
            "practice",
            "refunded",
            "decision",
            "decided_score",
        ),
        user="user_id",
        submission="id",
    ),
    Membership: Watch(("team_id",), user="user_id"),
    Author: Watch(("submission_id", "after_closing", "while_dropped"), user="user_id"),
    # Any run, since another transaction may be making it current. That one is added or deleted changes nothing.
    Run: Watch(
        ("verdict", "score", "max_score", "untimed", "markable", "causes"),
        submission="submission_id",
        only_updates=True,
    ),
    StoredMarks: Watch(("points", "released"), submission="submission_id"),
}


def write(connection: Connection, subjects: Iterable[Subject], readers: Iterable[Reader] = Reader) -> None:
    rows = [{"reader": reader, **each._asdict()} for reader in readers for each in subjects]
    if rows:
        connection.execute(insert(GradeChange), rows)


@event.listens_for(Session, "after_flush")
def _note_flush(session: Session, _: object) -> None:
    subjects, new = set(), session.new
    for row in chain(new, session.dirty):
        if (watch := WATCHED.get(type(row))) is None:
            continue
        if row in new:
            if not watch.only_updates:
                subjects.add(watch.subject(_keys(watch, row)))
        elif changed := {name: past for name in watch.names if (past := inspect(row).attrs[name].history).added}:
            keys, old = _keys(watch, row), {name: past.deleted[0] for name, past in changed.items() if past.deleted}
            subjects |= {watch.subject(keys), watch.subject(keys | old)}
    if subjects:
        write(session.connection(), subjects)


@event.listens_for(Base, "before_delete", propagate=True)
def _note_deletion(_: object, connection: Connection, row: Base) -> None:
    """An event of the mapper's, since `Session.deleted` lacks the orphans that a flush finds."""
    if (watch := WATCHED.get(type(row))) and not watch.only_updates:
        write(connection, [watch.subject(_keys(watch, row))])


def _keys(watch: Watch, row: Base) -> dict[str, Any]:
    return {name: getattr(row, name) for name in ("course_id", watch.user, watch.submission) if name}


@event.listens_for(Session, "do_orm_execute")
def _note_statement(state: ORMExecuteState) -> Result[Any] | None:
    if state.is_select or not state.is_orm_statement or (mapper := state.bind_mapper) is None:
        return None
    watch = WATCHED.get(mapper.class_)
    if watch is None or not (state.is_update or ((state.is_insert or state.is_delete) and not watch.only_updates)):
        return None
    statement = _BulkStatement(state, mapper, watch)
    result, subjects = statement.insert() if state.is_insert else statement.update_or_delete()
    write(state.session.connection(), set(subjects))
    return result


@dataclass(frozen=True)
class _BulkStatement:
    """Runs a statement, and finds out whom it touched."""

    state: ORMExecuteState
    mapper: Mapper[Any]
    watch: Watch

    def insert(self) -> tuple[Result[Any], Iterable[Subject]]:
        result, course_id = self.state.invoke_statement(), course_id_of(self.state.session)
        rows = [{"course_id": course_id, **row} for row in self._parameters]
        if not 0 < len(rows) <= MAX_ROWS or not all(row["course_id"] for row in rows):
            return result, self._everybody()
        return result, map(self.watch.subject, rows)

    def update_or_delete(self) -> tuple[Result[Any], Iterable[Subject]]:
        """Compares the rows before and after, so that a statement which leaves the watched columns notes nothing."""
        if len(self._parameters) > MAX_ROWS:
            return self.state.invoke_statement(), self._everybody()
        if self.state.is_executemany:
            keys = [tuple(row[column.name] for column in self.mapper.primary_key) for row in self._parameters]
            before = self._locked(self._is_among(keys))
            result, count = self.state.invoke_statement(), len(before)
        else:
            condition = self.state.statement.whereclause  # type: ignore[attr-defined]
            before = self._locked(true() if condition is None else condition)
            result, count = _counted(self.state.invoke_statement())
        # On PostgreSQL, another transaction may have brought a row under the condition since they were read.
        is_known = count == len(before)
        if self.state.is_delete:  # Each is named, since an erased student is no longer among everybody.
            return result, chain(map(self.watch.subject, before.values()), () if is_known else self._everybody())
        if not is_known or count > MAX_ROWS:
            return result, self._everybody()
        after = self._locked(self._is_among(list(before))) if before else {}
        if after.keys() != before.keys():  # It changed their primary keys.
            return result, self._everybody()
        changed = [key for key in before if before[key] != after[key]]
        return result, [self.watch.subject(rows[key]) for rows in (before, after) for key in changed]

    @property
    def _parameters(self) -> Sequence[Mapping[str, Any]]:
        given = self.state.parameters or []
        return [given] if isinstance(given, Mapping) else given

    @property
    def _course_id(self) -> int | None:
        return None if self.state.execution_options.get("all_courses") else course_id_of(self.state.session)

    def _is_among(self, keys: Sequence[tuple[Any, ...]]) -> ColumnElement[bool]:
        first, *others = self.mapper.primary_key
        by_first = first.in_({key[0] for key in keys})  # SQLite uses no index for a list of tuples.
        return by_first & tuple_(first, *others).in_(keys) if others else by_first

    def _locked(self, condition: ColumnElement[bool]) -> dict[tuple[Any, ...], Mapping[str, Any]]:
        """By primary key. The lock is one that the statement takes anyway."""
        model, key = self.mapper.class_, [column.name for column in self.mapper.primary_key]
        names = dict.fromkeys(("course_id", *key, *self.watch.names))
        query = select(*(getattr(model, name) for name in names)).where(condition)
        query = query.limit(MAX_ROWS + 1) if self.state.is_update else query
        rows = self.state.session.execute(
            query.with_for_update(key_share=True, of=model), execution_options={"all_courses": not self._course_id}
        )
        return {tuple(row[name] for name in key): dict(row) for row in rows.mappings()}

    def _everybody(self) -> Iterator[Subject]:
        courses = [self._course_id] if self._course_id else self.state.session.scalars(select(StoredCourse.id))
        return map(Subject, courses)


def _counted(result: Result[Any]) -> tuple[Result[Any], int]:
    """With how many rows its statement touched. One with RETURNING has no `rowcount`."""
    if isinstance(result, CursorResult):
        return result, result.rowcount
    frozen = result.freeze()
    return frozen(), len(frozen.data)
