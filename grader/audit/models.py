"""The table of the audit log."""

from datetime import datetime

from sqlalchemy import ForeignKey, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.columns import Base


class StoredEntry(Base):
    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    by: Mapped[str] = mapped_column("actor", String(128))
    what: Mapped[str] = mapped_column(String(128))
    """Says nothing of any student, so it can outlast an erasure."""
    detail: Mapped[str] = mapped_column(Text)
    subject_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
