"""The tables of regrades and of the submissions in each."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, String, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.exercises.models import Exercise, revision_key
from grader.regrades.selection import Selection
from grader.storage.columns import Base, InCourse, JsonOf, by_value


class RegradeStage(StrEnum):
    OPEN = "open"
    APPLIED = "applied"
    UNDONE = "undone"
    DISCARDED = "discarded"


class StoredRegrade(InCourse, Base):
    __tablename__ = "regrades"
    __table_args__ = (revision_key(),)

    id: Mapped[int] = mapped_column(primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"))
    revision_hash: Mapped[str] = mapped_column(String(64))
    selection: Mapped[Selection] = mapped_column(JsonOf(Selection))
    reason: Mapped[str] = mapped_column(Text)
    stage: Mapped[RegradeStage] = mapped_column(by_value(RegradeStage), default=RegradeStage.OPEN)
    started_by: Mapped[str] = mapped_column(String(128))
    started_at: Mapped[datetime]
    applied_at: Mapped[datetime | None]

    exercise: Mapped[Exercise] = relationship()


class RegradeItem(InCourse, Base):
    __tablename__ = "regrade_items"

    regrade_id: Mapped[int] = mapped_column(ForeignKey("regrades.id"), primary_key=True)
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), primary_key=True, index=True)
    new_run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), index=True)
    old_run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"), index=True)
    """The run that was current when the regrade was applied."""
    taken: Mapped[bool] = mapped_column(default=False)
    """Applying made the new run current."""
