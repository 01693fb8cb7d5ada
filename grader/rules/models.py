"""The tables of the course's rules and of extensions. An exercise's own rules are a column of `exercises`."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from grader.rules.terms import CourseRules
from grader.storage.columns import Base, JsonOf

THE_COURSE = 1


class StoredCourse(Base):
    """Has one row."""

    __tablename__ = "course"

    id: Mapped[int] = mapped_column(primary_key=True)
    rules: Mapped[CourseRules] = mapped_column(JsonOf(CourseRules))


class Extension(Base):
    __tablename__ = "extensions"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), primary_key=True)
    due: Mapped[datetime]
