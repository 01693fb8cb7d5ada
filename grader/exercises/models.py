"""The tables of exercises and their revisions."""

from datetime import datetime

from sqlalchemy import BigInteger, ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.storage.columns import Base, JsonOf
from worker.exercise.revision import Revision


class StoredRevision(Base):
    """Never changed once written: runs name the revision that judged them."""

    __tablename__ = "revisions"

    hash: Mapped[str] = mapped_column(String(64), primary_key=True)
    content: Mapped[Revision] = mapped_column(JsonOf(Revision))
    created_at: Mapped[datetime]


class Exercise(Base):
    __tablename__ = "exercises"

    id: Mapped[int] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(String(64), unique=True)
    revision_hash: Mapped[str] = mapped_column(ForeignKey("revisions.hash"))
    seed: Mapped[int] = mapped_column(BigInteger)
    """Secret, and the same for every student and revision, so identical files get identical reports."""

    revision: Mapped[StoredRevision] = relationship()
