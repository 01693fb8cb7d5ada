"""The table of what is known of the workers."""

from datetime import datetime

from sqlalchemy import String, Text
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.columns import Base


class StoredWorker(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(String(255), primary_key=True)
    card: Mapped[str | None] = mapped_column(Text)
    slots: Mapped[int]
    version: Mapped[str] = mapped_column(Text)
    unfit: Mapped[str | None] = mapped_column(Text)
    """Why it gets no jobs."""
    heard_at: Mapped[datetime]
