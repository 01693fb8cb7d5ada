"""API tokens."""

import hashlib
import secrets
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import Account, ApiToken, User


def digest(secret: str) -> str:
    """What is stored of a random secret. It cannot be guessed, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(session: Session, account: Account, now: datetime) -> str:
    # The prefix lets secret scanners spot a leak, and keeps a token from starting with a dash.
    token = f"wg_{secrets.token_urlsafe(32)}"
    session.add(ApiToken(user_id=account.id, digest=digest(token), created_at=now))
    return token


def owner(session: Session, token: str) -> Account | None:
    user = session.scalar(select(User).join(ApiToken).where(ApiToken.digest == digest(token)))
    return user.account if user else None
