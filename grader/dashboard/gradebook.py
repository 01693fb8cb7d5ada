"""The gradebook's columns and rows, and how they are filtered and sorted."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.accounts.models import User
from grader.accounts.students import Student
from grader.exercises import catalogue, rulebook
from grader.grades import bulk
from grader.grades.bulk import StudentRecord
from grader.rules.grades import Grade

# No exercise's name has a capital letter.
NAME, SECTION, TOTAL = "Student", "Section", "Total"


@dataclass(frozen=True)
class Column:
    key: str
    """An exercise's slug, or `TOTAL`."""
    max_points: float
    is_practice: bool = False


class Cell(NamedTuple):
    points: float | None
    submission: int | None = None
    """The one that counts, or that waits for a score."""
    is_waiting: bool = False
    is_late: bool = False
    is_by_hand: bool = False
    has_conflict: bool = False


@dataclass(frozen=True)
class Row:
    student: Student
    cells: dict[str, Cell]


STATES: dict[str, Callable[[Cell], bool]] = {
    "No grade": lambda cell: cell.points is None,
    "Waiting for a score": lambda cell: cell.is_waiting,
    "Late": lambda cell: cell.is_late,
    "Set by staff": lambda cell: cell.is_by_hand,
}


@dataclass(frozen=True)
class Filter:
    """On one column. A cell with no grade is within no bounds."""

    column: str = TOTAL
    at_least: float | None = None
    at_most: float | None = None
    state: str = ""

    @property
    def is_set(self) -> bool:
        return self != Filter(self.column)

    def matches(self, cell: Cell) -> bool:
        return (
            (self.at_least is None or (cell.points is not None and cell.points >= self.at_least))
            and (self.at_most is None or (cell.points is not None and cell.points <= self.at_most))
            and (not self.state or STATES[self.state](cell))
        )


def columns(session: Session) -> list[Column]:
    """The graded exercises, their total, and the practice exercises. Drafts are left out."""
    rules = rulebook.exercise_rules(session)
    shown = [
        Column(each.slug, each.settings.rubric.total, not rules[each.slug].graded)
        for each in catalogue.all_current(session)
        if not rules[each.slug].draft
    ]
    graded = [each for each in shown if not each.is_practice]
    in_all = Column(TOTAL, sum(each.max_points for each in graded))
    return [*graded, in_all, *(each for each in shown if each.is_practice)]


def rows(session: Session, user_ids: Iterable[int], shown: list[Column], now: datetime) -> list[Row]:
    """By login."""
    records = bulk.records(session, select(User.id).where(User.id.in_(user_ids)))
    return sorted((_row(record, shown, now) for record in records), key=lambda row: row.student.login)


def sort_by_student(session: Session, user_ids: Iterable[int], key: str, *, descending: bool) -> list[int]:
    """By `NAME` or `SECTION`. Equals keep their order."""
    text = User.section if key == SECTION else func.coalesce(func.nullif(User.name, ""), User.login)
    texts = dict(session.execute(select(User.id, text)).all())
    return sorted(user_ids, key=lambda each: texts[each].casefold(), reverse=descending)


def sort_by_points(user_ids: Iterable[int], cells: Mapping[int, Cell], *, descending: bool) -> list[int]:
    """Equals keep their order. Students with no grade come last in either direction."""
    sign = -1 if descending else 1
    return sorted(user_ids, key=lambda each: math.inf if (points := cells[each].points) is None else sign * points)


def _row(record: StudentRecord, shown: list[Column], now: datetime) -> Row:
    cells = {
        each.key: cell(record.grades[each.key], record.points(each.key, now)) for each in shown if each.key != TOTAL
    }
    graded = [cells[each.key] for each in shown if each.key != TOTAL and not each.is_practice]
    return Row(record.student, cells | {TOTAL: total(graded)})


def cell(grade: Grade, points: float | None) -> Cell:
    counted = grade.counted if grade.is_by_attempt else None
    waiting = next(filter(None, (*grade.undecided, grade.unmarked, *grade.untimed)), None)
    return Cell(
        points,
        submission=counted.attempt.id if counted else waiting.id if waiting else None,
        is_waiting=grade.is_provisional,
        is_late=bool(counted and counted.days_late),
        is_by_hand=grade.is_by_hand,
        has_conflict=bool(grade.conflict),
    )


def total(cells: list[Cell]) -> Cell:
    """It is waiting, late or set by staff if any part of it is."""
    points = [cell.points for cell in cells if cell.points is not None]
    return Cell(
        round(sum(points), 2) if points else None,
        is_waiting=any(cell.is_waiting for cell in cells),
        is_late=any(cell.is_late for cell in cells),
        is_by_hand=any(cell.is_by_hand for cell in cells),
    )
