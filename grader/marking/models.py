"""The tables of shared deductions, and of who is marking what."""

from datetime import datetime

from sqlalchemy import Double, ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.columns import Base, InCourse
from worker.exercise.rubric import MAX_DEDUCTION_CHARACTERS


class StoredDeduction(InCourse, Base):
    """One that has been used. Its points stand from then on, whatever `exercise.toml` comes to say."""

    __tablename__ = "deductions"

    id: Mapped[int] = mapped_column(primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), index=True)
    line: Mapped[str] = mapped_column(String(100))
    text: Mapped[str] = mapped_column(String(MAX_DEDUCTION_CHARACTERS))
    points: Mapped[float] = mapped_column(Double)
    """0 once staff have removed or reworded it, so that `exercise.toml` does not offer it again."""


class Claim(InCourse, Base):
    """Keeps the queue from handing a submission to anybody else."""

    __tablename__ = "marking_claims"

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    claimed_by: Mapped[str] = mapped_column(String(128))
    claimed_at: Mapped[datetime]
