"""The tables of exercises, revisions, drafts, the course's rules, extensions and overrides."""

from datetime import datetime

from sqlalchemy import (
    BigInteger,
    ForeignKey,
    ForeignKeyConstraint,
    LargeBinary,
    PrimaryKeyConstraint,
    String,
    Text,
    UniqueConstraint,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.rules.terms import CourseRules, ExerciseRules, Override
from grader.storage.columns import Base, InCourse, JsonOf
from worker.exercise.revision import Revision

CURRENT_DRAFT = 0


class StoredRevision(InCourse, Base):
    """Never changed once written: runs name the revision that judged them."""

    __tablename__ = "revisions"
    __table_args__ = (PrimaryKeyConstraint("hash", "course_id"),)

    hash: Mapped[str] = mapped_column(String(64))
    content: Mapped[Revision] = mapped_column(JsonOf(Revision))
    created_at: Mapped[datetime]


def revision_key() -> ForeignKeyConstraint:
    """For a table with the column `revision_hash`."""
    return ForeignKeyConstraint(["revision_hash", "course_id"], ["revisions.hash", "revisions.course_id"])


class Exercise(InCourse, Base):
    __tablename__ = "exercises"
    __table_args__ = (UniqueConstraint("slug", "course_id"), revision_key())

    id: Mapped[int] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(String(64))
    revision_hash: Mapped[str] = mapped_column(String(64))
    seed: Mapped[int] = mapped_column(BigInteger)
    """Secret, and the same for every student and revision, so identical files get identical reports."""
    rules: Mapped[ExerciseRules] = mapped_column(JsonOf(ExerciseRules), server_default="{}")

    revision: Mapped[StoredRevision] = relationship()


class StoredDraft(InCourse, Base):
    __tablename__ = "drafts"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, default=CURRENT_DRAFT, server_default="0")
    """Earlier drafts count up from 1, in the order in which they were put aside."""
    text: Mapped[bytes] = mapped_column(LargeBinary)
    """UTF-8. PostgreSQL's text would refuse a NUL."""
    other_files: Mapped[str | None] = mapped_column(Text)
    """A JSON object of their texts by name, where `text` is not the only file."""
    saved_at: Mapped[datetime]


class DraftDocument(InCourse, Base):
    """A report that a student has chosen in the portal. It goes with whatever they submit there."""

    __tablename__ = "draft_documents"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), primary_key=True)
    name: Mapped[str] = mapped_column(String(255), primary_key=True)
    path: Mapped[str] = mapped_column(String(255))
    saved_at: Mapped[datetime]
    data: Mapped[bytes] = mapped_column(LargeBinary, deferred=True)


class StoredCourseRules(InCourse, Base):
    __tablename__ = "course_rules"
    __table_args__ = (PrimaryKeyConstraint("course_id"),)

    rules: Mapped[CourseRules] = mapped_column(JsonOf(CourseRules))


class Extension(InCourse, Base):
    __tablename__ = "extensions"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), primary_key=True)
    due: Mapped[datetime]


class StoredOverride(InCourse, Base):
    """It is apart from runs, so neither a regrade nor a new attempt touches it."""

    __tablename__ = "overrides"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), primary_key=True)
    content: Mapped[Override] = mapped_column(JsonOf(Override))
