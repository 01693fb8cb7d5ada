"""The reports that go with what a student submits in the portal: the last that they chose or their team sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from grader.accounts import people
from grader.accounts.models import Account
from grader.exercises import catalogue
from grader.exercises.models import DraftDocument
from grader.handins.files import HandInFile
from grader.submissions import authors
from grader.submissions.models import Submission, SubmissionFile


@dataclass(frozen=True)
class Attachment:
    path: str
    size: int
    since: datetime
    query: Select[bytes]
    """For its bytes, which a page does not need."""


def keep(session: Session, account: Account, slug: str, documents: Sequence[HandInFile], now: datetime) -> None:
    people.lock(session, account)
    owner = {"user_id": account.id, "exercise_id": catalogue.named(session, slug).id}
    for each in documents:
        session.merge(DraftDocument(**owner, name=each.name, path=each.path, saved_at=now, data=each.data))


def listed(session: Session, account: Account, slug: str) -> dict[str, Attachment | None]:
    """For each report that the exercise asks for."""
    exercise = catalogue.named(session, slug)
    owner = {"user_id": account.id, "exercise_id": exercise.id}
    return {name: _latest(session, owner, name) for name in exercise.revision.content.settings.rubric.documents}


def documents(session: Session, account: Account, slug: str) -> tuple[HandInFile, ...]:
    found = listed(session, account, slug).items()
    return tuple(HandInFile(name, each.path, session.scalars(each.query).one()) for name, each in found if each)


def _latest(session: Session, owner: dict[str, int], name: str) -> Attachment | None:
    found = []
    chosen = select(DraftDocument.data).filter_by(**owner, name=name)
    facts = chosen.with_only_columns(DraftDocument.path, func.length(DraftDocument.data), DraftDocument.saved_at)
    found += [Attachment(path, size, since, chosen) for path, size, since in session.execute(facts)]
    sent = (
        select(SubmissionFile.id, SubmissionFile.path, func.length(SubmissionFile.data), Submission.received_at)
        .filter_by(name=name, is_document=True)
        .join(Submission, Submission.id == SubmissionFile.submission_id)
        .where(authors.is_by([owner["user_id"]]), Submission.exercise_id == owner["exercise_id"])
    )
    for number, path, size, since in session.execute(sent.order_by(Submission.id.desc()).limit(1)):
        found.append(Attachment(path or name, size, since, select(SubmissionFile.data).filter_by(id=number)))
    return max(found, key=lambda each: each.since, default=None)
