"""The tables of stored figures. Only `refresh` writes them.

They have no foreign key to a student or an exercise, so storing figures never waits for a change to one.
"""

from collections import Counter
from datetime import date, datetime

from pydantic import Field
from sqlalchemy import Double, Index, PrimaryKeyConstraint, String
from sqlalchemy.orm import Mapped, mapped_column

from grader.dashboard.summaries import Group, Summary
from grader.storage.columns import Base, InCourse, JsonOf
from worker.model.value import Value

LISTED = (Group.STUCK, Group.NOT_STARTED, Group.EXTENDED, Group.CONFLICT, Group.SPENT_BY_TEAM)
"""The groups whose students are looked up."""


class Tally(Value):
    """The sum of a class's summaries for one exercise. It holds only whole counts, so taking one out is exact."""

    groups: Counter[Group] = Field(default_factory=Counter)
    points: Counter[float] = Field(default_factory=Counter)
    zero_after: Counter[datetime] = Field(default_factory=Counter)
    days: Counter[date] = Field(default_factory=Counter)
    causes: Counter[str] = Field(default_factory=Counter)

    def add(self, summary: Summary, sign: int = 1) -> None:
        """With -1, takes it out again."""
        if Group.ENROLLED not in summary.groups:
            return
        for group in summary.groups:
            self.groups[group] += sign
        if summary.cell.points is not None:
            self.points[summary.cell.points] += sign
        if summary.zero_after:
            self.zero_after[summary.zero_after] += sign
        for day, count in (summary.days or {}).items():
            self.days[day] += sign * count
        for code in summary.causes:
            self.causes[code] += sign

    def without_zeros(self) -> "Tally":
        return Tally(**{name: +counts for name, counts in self})


class StoredTally(InCourse, Base):
    __tablename__ = "exercise_figures"
    __table_args__ = (PrimaryKeyConstraint("course_id", "exercise"),)

    exercise: Mapped[str] = mapped_column(String(64))
    """Here and below, a slug or `TOTAL`."""
    content: Mapped[Tally] = mapped_column(JsonOf(Tally))


class StoredSummary(InCourse, Base):
    __tablename__ = "student_figures"
    __table_args__ = (
        PrimaryKeyConstraint("user_id", "exercise", "course_id"),
        Index(None, "course_id", "exercise"),
    )

    user_id: Mapped[int]
    exercise: Mapped[str] = mapped_column(String(64))
    content: Mapped[Summary] = mapped_column(JsonOf(Summary))
    # Copied out of the content, so that sorting and filtering a class reads none.
    zero_after: Mapped[datetime | None]
    points: Mapped[float | None] = mapped_column(Double)
    is_waiting: Mapped[bool]
    is_late: Mapped[bool]
    is_by_hand: Mapped[bool]


class ListEntry(InCourse, Base):
    """An index of the summaries: who is in each listed group, and who has each root cause."""

    __tablename__ = "student_lists"
    __table_args__ = (
        PrimaryKeyConstraint("user_id", "exercise", "name", "course_id"),
        Index(None, "course_id", "name", "exercise", "rank", "user_id"),
    )

    user_id: Mapped[int]
    exercise: Mapped[str] = mapped_column(String(64))
    name: Mapped[str] = mapped_column(String(80))
    """A group's, or what `cause_list` gives."""
    rank: Mapped[int]
    """Lower goes first, and then by login."""


def cause_list(code: str) -> str:
    return f"cause:{code}"
