"""What a student has in the editor. It is kept on the server: lab computers are shared, and laptops are lost."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import Session

from grader.accounts import people
from grader.accounts.models import Account
from grader.errors import TooLarge
from grader.exercises import catalogue
from grader.exercises.models import StoredDraft
from grader.rules import rulebook
from worker.source import MAX_BYTES, TOO_LARGE

# UTF-8 can take three times the bytes of the file that the text came from.
_MAX_STORED = 3 * MAX_BYTES


@dataclass(frozen=True)
class Draft:
    text: str
    saved_at: datetime


def save(session: Session, account: Account, slug: str, text: str, now: datetime) -> None:
    rulebook.admit(session, account, slug, now)
    data = text.encode()
    if len(data) > _MAX_STORED:
        raise TooLarge(TOO_LARGE)
    people.take_turn(session, account)
    session.merge(
        StoredDraft(user_id=account.id, exercise_id=catalogue.named(session, slug).id, text=data, saved_at=now)
    )


def saved(session: Session, account: Account, slug: str) -> Draft | None:
    stored = session.get(StoredDraft, (account.id, catalogue.named(session, slug).id))
    return Draft(stored.text.decode(), stored.saved_at) if stored else None
