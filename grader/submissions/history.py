"""Reading submissions back. Who may see which, and how much of its report, is decided here alone."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.models import Account
from grader.errors import NotFound
from grader.exercises.models import Exercise
from grader.submissions.models import RunState, Submission
from worker.report.model import Report, Verdict


@dataclass(frozen=True)
class Receipt:
    """A submission and how its current run stands."""

    id: int
    exercise: str
    login: str
    received_at: datetime
    filename: str | None
    state: RunState
    verdict: Verdict | None
    score: float | None
    max_score: float | None


def receipt(session: Session, reader: Account, submission_id: int) -> Receipt:
    return _receipt(_readable(session, reader, submission_id))


def result(session: Session, reader: Account, submission_id: int) -> tuple[Receipt, Report | None]:
    """The receipt and, if it says done, the report. Students get no data of hidden cases."""
    submission = _readable(session, reader, submission_id)
    run = submission.current_run
    report = run.report if run.state is RunState.DONE else None
    return _receipt(submission), report.for_student() if report and not reader.is_staff else report


def source(session: Session, reader: Account, submission_id: int) -> bytes:
    return _readable(session, reader, submission_id).source


def attempts(session: Session, account: Account, slug: str) -> list[Receipt]:
    """The account's submissions to one exercise, newest first."""
    found = _find(session, Submission.user_id == account.id, Submission.exercise.has(Exercise.slug == slug))
    return [_receipt(submission) for submission in found]


def latest(session: Session, account: Account) -> dict[str, Receipt]:
    """The account's newest submission to each exercise, by slug."""
    newest = select(func.max(Submission.id)).where(Submission.user_id == account.id).group_by(Submission.exercise_id)
    return {submission.exercise.slug: _receipt(submission) for submission in _find(session, Submission.id.in_(newest))}


def _readable(session: Session, reader: Account, submission_id: int) -> Submission:
    found = _find(session, Submission.id == submission_id)
    # Another student's submission gets the same answer as one that does not exist.
    if not found or not (reader.is_staff or found[0].user_id == reader.id):
        raise NotFound(f"There is no submission {submission_id} that you may read.")
    return found[0]


def _find(session: Session, *conditions: ColumnElement[bool]) -> list[Submission]:
    query = select(Submission).where(*conditions).order_by(Submission.id.desc())
    related = (Submission.current_run, Submission.exercise, Submission.user)
    return list(session.scalars(query.options(*map(joinedload, related))))


def _receipt(submission: Submission) -> Receipt:
    run = submission.current_run
    return Receipt(
        id=submission.id,
        exercise=submission.exercise.slug,
        login=submission.user.login,
        received_at=submission.received_at,
        filename=submission.filename,
        state=RunState.QUEUED if run.state is RunState.SENT else run.state,
        verdict=run.verdict,
        score=run.score,
        max_score=run.max_score,
    )
