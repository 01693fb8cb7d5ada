"""Issuing, checking and revoking API tokens."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from grader.accounts import directory, people
from grader.accounts.models import Account, ApiToken, Principal, StoredAccount, opens
from grader.errors import NotFound, Refused

MAX_TOKENS = 100
MAX_LABEL = 64


@dataclass(frozen=True)
class TokenInfo:
    id: int
    label: str
    created_at: datetime


def digest(secret: str) -> str:
    """What is stored of a random secret. It cannot be guessed, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(session: Session, account: Account, now: datetime, label: str = "") -> str:
    label = "".join(filter(str.isprintable, label)).strip()
    if len(label) > MAX_LABEL:
        raise Refused(f"A token's name may have up to {MAX_LABEL} characters.")
    owner_id = directory.lock(session, account.login).id
    people.lock(session, account)
    people.require_access(session, account)
    if session.scalars(select(func.count(ApiToken.id)).where(_of(account))).one() >= MAX_TOKENS:
        raise Refused(f"{account.login} has {MAX_TOKENS} tokens, which is the limit. Revoke one first.")
    # The prefix lets secret scanners spot a leak, and keeps a token from starting with a dash.
    token = f"wg_{secrets.token_urlsafe(32)}"
    session.add(
        ApiToken(
            account_id=owner_id, digest=digest(token), created_at=now, label=label, only_courses=account.only_courses
        )
    )
    return token


def owner(session: Session, token: str) -> Principal | None:
    query = select(StoredAccount, ApiToken.only_courses).join(ApiToken).where(ApiToken.digest == digest(token))
    found = session.execute(query).first()
    return found[0].principal(found[1]) if found else None


def issued(session: Session, account: Account) -> list[TokenInfo]:
    """Newest first, without those that open a course which this sign-in does not."""
    stored = session.scalars(select(ApiToken).where(_of(account)).order_by(ApiToken.id.desc()))
    closed = directory.closed_to(session, account.login, account.only_courses)
    within = (token for token in stored if not any(opens(token.only_courses, each) for each in closed))
    return [TokenInfo(token.id, token.label, token.created_at) for token in within]


def revoke(session: Session, account: Account, token_id: int) -> None:
    is_theirs = any(token.id == token_id for token in issued(session, account))
    if not (is_theirs and session.scalar(delete(ApiToken).filter_by(id=token_id).returning(ApiToken.id))):
        raise NotFound("You have no such token. It may be revoked already.")


def _of(account: Account) -> ColumnElement[bool]:
    return ApiToken.account_id.in_(directory.id_of(account.login))
