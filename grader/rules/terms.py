"""The rules as staff set them, and as they apply to one student.

The rules and overrides are stored as JSON, so a field may be added with a default but never changed.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, AwareDatetime, Field, field_validator, model_validator

from grader.rules import times
from worker.model.value import Value

MAX_TEAM_SIZE = 100
# Two times in one zone compare by wall-clock time, which is wrong in the hour that repeats.
_Instant = Annotated[AwareDatetime, AfterValidator(lambda moment: moment.astimezone(UTC))]


class Counting(StrEnum):
    BEST = "best"
    LAST = "last"


class Phase(StrEnum):
    DRAFT = "draft"
    UPCOMING = "upcoming"
    OPEN = "open"
    LATE = "late"
    CLOSED = "closed"


class CourseRules(Value):
    time_zone: str = "UTC"
    grace_days: int = Field(default=0, ge=0, le=365)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class NewCourseRules(CourseRules):
    """Also checks the time zone, which is too slow to do each time that the rules are read."""

    @field_validator("time_zone")
    @classmethod
    def _is_known(cls, name: str) -> str:
        known = {each.lower(): each for each in times.zone_names()}
        if name.lower() not in known:
            raise ValueError(f"there is no zone {name[:64]!r}; name one such as Europe/Berlin or America/Chicago")
        return known[name.lower()]


class ExerciseRules(Value):
    draft: bool = False
    opens: _Instant | None = None
    due: _Instant | None = None
    closes: _Instant | None = None
    late_penalty: float = Field(default=0, ge=0, le=100)
    """Per cent of the score, for each day begun."""
    attempts: int | None = Field(default=None, ge=1, le=10_000)
    counts: Counting = Counting.BEST
    graded: bool = True
    """False for a practice exercise, which is open and scored, but is in no total or export."""
    team_size: int = Field(default=1, ge=1, le=MAX_TEAM_SIZE)
    """The most students who may work as one."""
    assigned_teams: bool = False
    """Only staff form teams. Otherwise students may too."""

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        steps = [("open", self.opens), ("be due", self.due), ("close", self.closes)]
        for (first, earlier), (second, later) in pairwise((verb, time) for verb, time in steps if time):
            if later < earlier:
                raise ValueError(f"the exercise would {second} before it would {first}")
        return self

    @property
    def deadline(self) -> datetime | None:
        """What an extension moves."""
        return self.due or self.closes

    @property
    def is_in_total(self) -> bool:
        """Totals, exports and grace days leave out drafts and practice exercises."""
        return self.graded and not self.draft

    @property
    def remarks(self) -> str:
        """What follows the exercise's name in a list."""
        return " (draft)" * self.draft + " (practice)" * (not self.graded)


class Override(Value):
    """A grade that staff set by hand. No rule and no attempt changes it."""

    points: float
    reason: str
    by: str
    at: _Instant
    score_then: float | None
    """The student's highest score when it was set, to tell whether a regrade has raised it since."""


@dataclass(frozen=True)
class Terms:
    """The rules of one exercise for one student, with any extension and override."""

    slug: str
    course: CourseRules
    rules: ExerciseRules
    extension: datetime | None = None
    override: Override | None = None
    archived_at: datetime | None = None
    """The course's. Its clock stops there, since nobody can meet a later deadline."""

    @cached_property
    def due(self) -> datetime | None:
        """The class's deadline may have moved past the extension. The later one counts."""
        return self.rules.due and max(self.rules.due, self.extension or self.rules.due)

    @cached_property
    def closes(self) -> datetime | None:
        """An extension keeps the class's span between due and closed."""
        due, closes, zone = self.rules.due, self.rules.closes, self.course.zone
        if closes is None or self.extension is None or (due and self.extension <= due):
            return closes
        if due is None or due == closes:
            return max(closes, self.extension)
        span = closes.astimezone(zone) - due.astimezone(zone)
        return max(closes, self.extension, times.later_by(self.extension, span, zone))

    @property
    def is_extended(self) -> bool:
        return (self.due, self.closes) != (self.rules.due, self.rules.closes)

    @property
    def will_close(self) -> bool:
        return self.closes is not None and (self.archived_at is None or self.phase(self.archived_at) is Phase.CLOSED)

    def days_late(self, received: datetime) -> int:
        return times.days_late(self.due, received, self.course.zone) if self.due and received > self.due else 0

    def phase(self, now: datetime) -> Phase:
        now = min(now, self.archived_at or now)
        if self.rules.draft:
            return Phase.DRAFT
        if self.rules.opens and now < self.rules.opens:
            return Phase.UPCOMING
        if self.closes and times.is_past(self.closes, now):
            return Phase.CLOSED
        return Phase.LATE if self.days_late(now) else Phase.OPEN
