"""Regrade requests: a student's message about one submission, and the staff's answer."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, ForeignKey, Text, false, select
from sqlalchemy.orm import Mapped, Session, joinedload, mapped_column, relationship

from grader import user_text
from grader.accounts import people
from grader.accounts.models import Account, User
from grader.errors import Conflict, NotFound
from grader.exercises import rulebook, teams
from grader.storage.columns import Base, InCourse
from grader.submissions import authors, history
from grader.submissions.history import Receipt
from grader.submissions.models import Submission


class StoredAppeal(InCourse, Base):
    __tablename__ = "appeals"

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), index=True)
    message: Mapped[str] = mapped_column(Text)
    asked_by_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    asked_at: Mapped[datetime]
    is_for_team: Mapped[bool] = mapped_column(server_default=false())
    """The submission's other authors read it too. What a student wrote before joining a team stays their own."""
    answer: Mapped[str | None] = mapped_column(Text)
    answered_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    answered_at: Mapped[datetime | None]

    submission: Mapped[Submission] = relationship()
    asked_by: Mapped[User] = relationship(foreign_keys=asked_by_id)
    answered_by: Mapped[User | None] = relationship(foreign_keys=answered_by_id)


@dataclass(frozen=True)
class Appeal:
    id: int
    submission_id: int
    exercise: str
    login: str
    message: str
    asked_at: datetime
    answer: str | None
    answered_by: str | None
    answered_at: datetime | None


def obstacle(session: Session, account: Account, receipt: Receipt) -> str | None:
    """Why the account cannot ask about this submission now."""
    if not session.scalar(select(Submission.id).where(Submission.id == receipt.id, authors.is_by([account.id]))):
        return "Only the people whose work a submission is can ask for its regrade."
    if receipt.practice or receipt.verdict is None:
        return "Only a submission that has been graded can be regraded."
    for appeal in made_by(session, account):
        if appeal.exercise == receipt.exercise and appeal.answer is None:
            whose = "Your" if appeal.login == account.login else f"{appeal.login}'s"
            return f"{whose} request about submission {appeal.submission_id} is still waiting for its answer."
    return None


def ask(session: Session, account: Account, submission_id: int, message: str, now: datetime) -> None:
    people.lock(session, account)
    receipt = history.receipt(session, account, submission_id)
    teams.lock(session, [receipt.team_id] if receipt.team_id else [])
    if cause := obstacle(session, account, receipt):
        raise Conflict(cause)
    asked = {"asked_by_id": account.id, "asked_at": now, "is_for_team": receipt.team_id is not None}
    session.add(StoredAppeal(submission_id=submission_id, message=user_text.checked(message), **asked))


def answer(session: Session, staff: Account, submission_id: int, appeal_id: int, text: str, now: datetime) -> None:
    stored = session.get(StoredAppeal, appeal_id, with_for_update=True)
    if stored is None or stored.submission_id != submission_id:
        raise NotFound("There is no such regrade request.")
    if stored.answer is not None:
        who = stored.answered_by.login if stored.answered_by else "Someone"
        raise Conflict(f"Your answer was not sent: {who} has answered this request in the meantime.")
    stored.answer, stored.answered_by_id, stored.answered_at = user_text.checked(text), staff.id, now


def about(session: Session, reader: Account, receipt: Receipt) -> list[Appeal]:
    of_submission = StoredAppeal.submission_id == receipt.id
    return _find(session, of_submission if reader.is_staff else of_submission & _is_open_to(reader))


def made_by(session: Session, account: Account) -> list[Appeal]:
    """With those of its teams."""
    known, work = rulebook.known_terms(session, account), authors.of([account.id])
    mine = _find(session, StoredAppeal.submission_id.in_(select(work.c.submission_id)) & _is_open_to(account))
    return [appeal for appeal in mine if appeal.exercise in known]


def waiting(session: Session, limit: int) -> list[Appeal]:
    return _find(session, StoredAppeal.answer.is_(None), limit)


def _is_open_to(author: Account) -> ColumnElement[bool]:
    return StoredAppeal.is_for_team | (StoredAppeal.asked_by_id == author.id)


def _find(session: Session, condition: ColumnElement[bool], limit: int | None = None) -> list[Appeal]:
    """Oldest first."""
    people_named = joinedload(StoredAppeal.asked_by), joinedload(StoredAppeal.answered_by)
    exercise = joinedload(StoredAppeal.submission).joinedload(Submission.exercise)
    query = select(StoredAppeal).where(condition).options(exercise, *people_named)
    return [
        Appeal(
            id=stored.id,
            submission_id=stored.submission_id,
            exercise=stored.submission.exercise.slug,
            login=stored.asked_by.login,
            message=stored.message,
            asked_at=stored.asked_at,
            answer=stored.answer,
            answered_by=stored.answered_by.login if stored.answered_by else None,
            answered_at=stored.answered_at,
        )
        for stored in session.scalars(query.order_by(StoredAppeal.id).limit(limit))
    ]
