"""Writing and reading the audit log. An entry is written in the transaction of the act itself."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import Account, User
from grader.audit.models import StoredEntry

COMMAND_LINE = "the command line"
"""No login has a space in it."""


@dataclass(frozen=True)
class Act:
    """Who is changing something, and when."""

    by: str
    at: datetime


@dataclass(frozen=True)
class Entry:
    id: int
    at: datetime
    by: str
    what: str
    detail: str
    subject: str | None


def record(session: Session, act: Act, what: str, detail: str = "", subject: Account | None = None) -> None:
    session.add(StoredEntry(at=act.at, by=act.by, what=what, detail=detail, subject_id=subject.id if subject else None))


def entries(session: Session, limit: int, before: int | None = None, subject: Account | None = None) -> list[Entry]:
    """Newest first."""
    query = select(StoredEntry, User.login).outerjoin(User).order_by(StoredEntry.id.desc()).limit(limit)
    if before:
        query = query.where(StoredEntry.id < before)
    if subject:
        query = query.where(StoredEntry.subject_id == subject.id)
    return [Entry(each.id, each.at, each.by, each.what, each.detail, login) for each, login in session.execute(query)]
