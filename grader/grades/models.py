"""The table of overrides. It is apart from runs, so neither a regrade nor a new attempt touches it."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from grader.rules.terms import Override
from grader.storage.columns import Base, JsonOf


class StoredOverride(Base):
    __tablename__ = "overrides"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), primary_key=True)
    content: Mapped[Override] = mapped_column(JsonOf(Override))
