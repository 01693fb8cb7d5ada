"""The audit log: who changed a grade, a rule or a role. An entry is written in the transaction of its change."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from sqlalchemy import ColumnElement, ForeignKey, String, Text, column, func, select, table
from sqlalchemy.orm import Mapped, Session, mapped_column

from grader.storage.columns import Base, InCourse, by_value


class Topic(StrEnum):
    ACCESS = "access"
    ROLE = "role"
    ROSTER = "roster"
    ENROLMENT = "enrolment"
    COURSE = "course"
    COURSE_RULES = "course-rules"
    EXERCISE_RULES = "exercise-rules"
    EXTENSION = "extension"
    REVISION = "revision"
    GRADE = "grade"
    GRADE_RETURN = "grade-return"
    COMMENT = "comment"
    SIMILARITY = "similarity"
    MARKS = "marks"
    LEADERBOARD = "leaderboard"
    TEAM = "team"


class StoredAuditEntry(InCourse, Base):
    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    by: Mapped[str] = mapped_column("actor", String(128))
    what: Mapped[str] = mapped_column(String(128))
    """Says nothing of any student, so it can outlast an erasure."""
    detail: Mapped[str] = mapped_column(Text)
    subject_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    topic: Mapped[Topic | None] = mapped_column(by_value(Topic))
    """None in entries from before format 0010."""
    exercise: Mapped[str | None] = mapped_column(String(64))


COMMAND_LINE = "the command line"
"""No login has a space in it."""


class Subject(Protocol):
    """The account that an entry is about."""

    @property
    def id(self) -> int: ...


@dataclass(frozen=True)
class Actor:
    """Who is changing something, and when."""

    by: str
    at: datetime
    only_courses: frozenset[int] | None = None
    """The courses that their sign-in opens, if not all of theirs."""


@dataclass(frozen=True)
class AuditEntry:
    id: int
    at: datetime
    by: str
    what: str
    detail: str
    subject: str | None


def record(
    session: Session,
    actor: Actor,
    topic: Topic,
    what: str,
    detail: str = "",
    subject: Subject | None = None,
    exercise: str | None = None,
) -> None:
    facts = {"topic": topic, "exercise": exercise, "subject_id": subject.id if subject else None}
    session.add(StoredAuditEntry(at=actor.at, by=actor.by, what=what, detail=detail, **facts))


def entries(
    session: Session, limit: int, before: int | None = None, subject: Subject | None = None
) -> list[AuditEntry]:
    """Newest first."""
    conditions = [StoredAuditEntry.id < before] if before else []
    if subject:
        conditions.append(StoredAuditEntry.subject_id == subject.id)
    return _find(session, conditions, limit)


def entries_about(
    session: Session, topics: Iterable[Topic], exercise: str | None, subject: Subject | None, *, after: int, limit: int
) -> list[AuditEntry]:
    """Newest first. Where an exercise or a subject is given, entries about another one are left out."""
    conditions = [StoredAuditEntry.id > after, StoredAuditEntry.topic.in_(topics)]
    for stored, wanted in (
        (StoredAuditEntry.exercise, exercise),
        (StoredAuditEntry.subject_id, subject and subject.id),
    ):
        if wanted:
            conditions.append(stored.is_(None) | (stored == wanted))
    return _find(session, conditions, limit)


def newest_id(session: Session) -> int:
    return session.scalar(select(func.max(StoredAuditEntry.id))) or 0


def _find(session: Session, conditions: list[ColumnElement[bool]], limit: int) -> list[AuditEntry]:
    users = table("users", column("id"), column("login"))  # By name, since accounts are a layer above.
    query = select(StoredAuditEntry, users.c.login).outerjoin(users, users.c.id == StoredAuditEntry.subject_id)
    rows = session.execute(query.where(*conditions).order_by(StoredAuditEntry.id.desc()).limit(limit))
    return [AuditEntry(each.id, each.at, each.by, each.what, each.detail, login) for each, login in rows]
