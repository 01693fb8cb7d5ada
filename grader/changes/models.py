"""The tables of changes that have yet to be read, and of their readers."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import BigInteger, Index, Integer, PrimaryKeyConstraint, String
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.columns import Base, InCourse, by_value


class Reader(StrEnum):
    """What keeps a copy of grades. Each gets its own row for every change."""

    FIGURES = "figures"
    LMS = "lms"


class GradeChange(InCourse, Base):
    """It names a student, a submission, both, or with neither the whole course.

    Rows are only added and deleted, and point at no student's or exercise's row, so no writer waits for another.
    """

    __tablename__ = "grade_changes"
    __table_args__ = (Index(None, "course_id", "reader", "user_id"),)

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    reader: Mapped[Reader] = mapped_column(by_value(Reader))
    user_id: Mapped[int | None]
    submission_id: Mapped[int | None]


class ReaderState(InCourse, Base):
    """A reader that has no row has read nothing yet."""

    __tablename__ = "grade_readers"
    __table_args__ = (PrimaryKeyConstraint("course_id", "reader"),)

    reader: Mapped[Reader] = mapped_column(by_value(Reader))
    batches: Mapped[int] = mapped_column(BigInteger)
    """How many it has settled. Of two processes that work on the next, only one can raise this."""
    code: Mapped[str] = mapped_column(String(64))
    """A digest of the code that worked its grades out."""
    as_of: Mapped[datetime | None]
    """The time that they hold for."""
