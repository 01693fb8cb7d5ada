"""The tables of a course's checks for copied work.

Every row that concerns a student hangs on their submission or their user, and the database deletes it with them. That
holds across courses too, so erasing a student removes them from the later terms that were compared with theirs.
"""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Double, ForeignKey, LargeBinary, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.columns import Base, InCourse, JsonOf, by_value
from worker.model.fingerprint import Fingerprint
from worker.model.value import Value


class Stage(StrEnum):
    READING = "reading"
    COMPARING = "comparing"
    DONE = "done"
    FAILED = "failed"


class Kind(StrEnum):
    HANDOUT = "handout"
    BASE_FILE = "base-file"
    SOLUTION = "solution"
    FILE = "file"
    SUBMISSION = "submission"
    EARLIER = "earlier"
    """A submission in another course."""


class Matches(Value):
    lines: tuple[tuple[int, int, int, int], ...]


class Leased:
    tries: Mapped[int] = mapped_column(default=0)
    lease_token: Mapped[str | None] = mapped_column(String(32))
    lease_expires_at: Mapped[datetime | None]


class StoredCheck(Leased, InCourse, Base):
    """An exercise has one. Its pairs stay on show while it runs again."""

    __tablename__ = "similarity_checks"

    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), primary_key=True)
    stage: Mapped[Stage] = mapped_column(by_value(Stage))
    started_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]
    is_too_short: Mapped[bool] = mapped_column(default=False)
    """Both are of the last run that was done."""


class AddedFile(InCourse, Base):
    __tablename__ = "similarity_files"
    __table_args__ = {"sqlite_autoincrement": True}

    id: Mapped[int] = mapped_column(primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), index=True)
    name: Mapped[str] = mapped_column(String(255))
    is_base: Mapped[bool]
    """Students may use it, so it is discounted and not compared with."""
    data: Mapped[bytes] = mapped_column(LargeBinary, deferred=True)


class StoredWork(Leased, InCourse, Base):
    """Something that is compared. One without a fingerprint is a job for a worker."""

    __tablename__ = "similarity_works"
    __table_args__ = {"sqlite_autoincrement": True}

    id: Mapped[int] = mapped_column(primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), index=True)
    kind: Mapped[Kind] = mapped_column(by_value(Kind))
    submission_id: Mapped[int | None] = mapped_column(ForeignKey("submissions.id", ondelete="CASCADE"), index=True)
    file_id: Mapped[int | None] = mapped_column(ForeignKey("similarity_files.id", ondelete="CASCADE"), index=True)
    revision_hash: Mapped[str] = mapped_column(String(64))
    version: Mapped[int]
    is_wanted: Mapped[bool] = mapped_column(default=True)
    """If not, it stays only for the pairs of the last run."""
    is_compiled: Mapped[bool] = mapped_column(default=False)
    failure: Mapped[str | None] = mapped_column(Text)
    fingerprint: Mapped[Fingerprint | None] = mapped_column(JsonOf(Fingerprint), deferred=True)


class StoredPair(InCourse, Base):
    __tablename__ = "similarity_pairs"

    a_id: Mapped[int] = mapped_column(ForeignKey("similarity_works.id", ondelete="CASCADE"), primary_key=True)
    b_id: Mapped[int] = mapped_column(
        ForeignKey("similarity_works.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    score: Mapped[float] = mapped_column(Double)
    flagged: Mapped[bool]
    matches: Mapped[Matches] = mapped_column(JsonOf(Matches), deferred=True)


class StoredReview(InCourse, Base):
    """What staff made of a pair. It names people, not submissions, and so outlives every run.

    The other side is a user, a file, or with neither the solution. A pair of teams has a row for every two people.
    """

    __tablename__ = "similarity_reviews"
    __table_args__ = {"sqlite_autoincrement": True}

    id: Mapped[int] = mapped_column(primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), index=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    other_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    file_id: Mapped[int | None] = mapped_column(ForeignKey("similarity_files.id", ondelete="CASCADE"), index=True)
    note: Mapped[str] = mapped_column(Text)
    dismissed_through: Mapped[datetime | None]
    """When the later of the two was submitted. Work that is sent after it is not dismissed."""
    saved_by: Mapped[str] = mapped_column(String(128))
    saved_at: Mapped[datetime]
