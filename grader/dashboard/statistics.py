"""Reading the stored figures: how each exercise is going, and who is in its lists. Call `refresh` first."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import User
from grader.accounts.students import Student, students
from grader.dashboard.gradebook import TOTAL, Cell
from grader.dashboard.models import ListEntry, StoredSummary, StoredTally, Tally
from grader.dashboard.summaries import Group, Summary
from grader.rules import times
from worker.exercise.revision import Revision

_BANDS = 10
_FEWEST_DAYS, _MOST_DAYS = 7, 60


@dataclass(frozen=True)
class ExerciseStats:
    tally: Tally
    max_points: float
    now: datetime

    def count(self, group: str) -> int:
        return self.tally.groups[Group(group)]

    @cached_property
    def points(self) -> Counter[float]:
        """How many students have each grade, as in the gradebook, with its zeros."""
        zeros = sum(count for closes, count in self.tally.zero_after.items() if times.is_past(closes, self.now))
        return self.tally.points + Counter({0.0: zeros})

    @property
    def pass_rate(self) -> float | None:
        scored = self.count(Group.SCORED)
        return self.count(Group.PASSED) / scored if scored else None

    @property
    def median(self) -> float | None:
        total, passed, middle = self.points.total(), 0, []
        for points, count in sorted(self.points.items()):
            middle += [points for place in ((total - 1) // 2, total // 2) if passed <= place < passed + count]
            passed += count
        return sum(middle) / 2 if middle else None

    @property
    def histogram(self) -> list[int]:
        """Graded students in each tenth of the points. Full marks are in the last."""
        bands = [0] * _BANDS
        for points, count in self.points.items():
            bands[min(_BANDS - 1, int(round(points * _BANDS / self.max_points, 6)))] += count
        return bands

    @property
    def by_day(self) -> list[tuple[date, int]]:
        """Submissions on each of the course's days, up to the last that had one."""
        if not (days := self.tally.days):
            return []
        last = max(days)
        span = max(_FEWEST_DAYS, min(_MOST_DAYS, (last - min(days)).days + 1))
        return [(day, days[day]) for day in (last - timedelta(days=back) for back in reversed(range(span)))]

    @property
    def mistakes(self) -> list[tuple[str, int]]:
        """The root causes in the students' latest graded submissions, the commonest first."""
        return sorted(self.tally.causes.items(), key=lambda item: (-item[1], item[0]))


class Listed(NamedTuple):
    student: Student
    exercise: str
    summary: Summary


def of_exercises(session: Session, revisions: Sequence[Revision], now: datetime) -> dict[str, ExerciseStats]:
    """By slug."""
    wanted = StoredTally.exercise.in_([each.slug for each in revisions])
    tallies = dict(session.execute(select(StoredTally.exercise, StoredTally.content).where(wanted)).all())
    return {
        each.slug: ExerciseStats(tallies.get(each.slug) or Tally(), each.settings.rubric.total, now)
        for each in revisions
    }


def class_size(session: Session) -> int:
    tally = session.scalar(select(StoredTally.content).filter_by(exercise=TOTAL))
    return tally.groups[Group.ENROLLED] if tally else 0


def listed(session: Session, name: str, slugs: Collection[str], start: int, limit: int) -> list[Listed]:
    """A part of the list that `ListEntry` has under this name."""
    query = (
        select(ListEntry.user_id, ListEntry.exercise)
        .join(User, User.id == ListEntry.user_id)
        .where(ListEntry.name == name, ListEntry.exercise.in_(slugs))
        .order_by(ListEntry.exercise, ListEntry.rank, User.login)
    )
    keys = session.execute(query.offset(start).limit(limit)).all()
    user_ids = {key.user_id for key in keys}
    people = {each.id: each for each in students(session, User.id.in_(user_ids))}
    stored = select(StoredSummary.user_id, StoredSummary.exercise, StoredSummary.content).where(
        StoredSummary.user_id.in_(user_ids), StoredSummary.exercise.in_({key.exercise for key in keys})
    )
    found = {(user_id, slug): content for user_id, slug, content in session.execute(stored)}
    return [Listed(people[user_id], slug, found[user_id, slug]) for user_id, slug in keys]


def column(session: Session, key: str, now: datetime) -> defaultdict[int, Cell]:
    """One of the gradebook's, by user, with what it is sorted and filtered by. Dropped students are in it."""
    states = StoredSummary.is_waiting, StoredSummary.is_late, StoredSummary.is_by_hand
    query = select(StoredSummary.user_id, StoredSummary.zero_after, StoredSummary.points, *states)
    cells = defaultdict[int, Cell](lambda: Cell(None))  # Someone may have been enrolled since `refresh`.
    for user_id, closes, points, *flags in session.execute(query.filter_by(exercise=key)):
        cells[user_id] = Cell(0 if closes and times.is_past(closes, now) else points, None, *flags)
    return cells
