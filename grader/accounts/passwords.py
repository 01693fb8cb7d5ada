"""Passwords, and the one-time links that set them."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import ColumnElement, delete, exists, select
from sqlalchemy.orm import Session

from grader import audit
from grader.accounts import directory, people
from grader.accounts.models import Account, Identity, PasswordLink, StoredAccount, new_session_key
from grader.accounts.tokens import digest
from grader.audit import Actor, Topic
from grader.errors import Forbidden, NotFound, Refused

LINK_LIFE = timedelta(days=7)
MIN_LENGTH = 10
MAX_LENGTH = 256
NEVER_SIGNED_IN = StoredAccount.password_hash.is_(None) & ~exists().where(Identity.account_id == StoredAccount.id)
_DEAD_LINK = "This link has been used, has been replaced or has expired. Ask the course staff for a new one."
_hasher = PasswordHasher()


@dataclass(frozen=True)
class SignIn:
    """An authenticated account, and its session key at that moment."""

    login: str
    session_key: str


def new_link(session: Session, login: str, now: datetime, *, by_staff: bool = False) -> str:
    """The secret of a link that sets the account's password. Any earlier link stops working."""
    secret, owner = secrets.token_urlsafe(32), directory.lock(session, login)
    link = PasswordLink(account_id=owner.id, digest=digest(secret), expires_at=now + LINK_LIFE, by_staff=by_staff)
    session.merge(link)
    return secret


def first_link(session: Session, login: str, now: datetime) -> str | None:
    """A link, unless the account has a way in: a password, a university identity or a link that still works."""
    query = select(StoredAccount.id).where(StoredAccount.login == login, NEVER_SIGNED_IN, ~has_link(now))
    return new_link(session, login, now) if session.scalar(query) else None


def has_link(now: datetime) -> ColumnElement[bool]:
    return exists().where(PasswordLink.account_id == StoredAccount.id, PasswordLink.expires_at > now)


def reset_link(session: Session, actor: Actor, account: Account) -> str:
    """A new link for an account in use. Whoever holds it can become the owner, so it goes into the audit log."""
    people.require_access(session, account)
    directory.lock(session, account.login)
    if directory.beyond_reach(session, actor, [account.login]):
        raise Forbidden(
            f"The account of {account.login} is also used outside this course, "
            "so only an administrator can make its password link."
        )
    audit.record(session, actor, Topic.ACCESS, "Made a password link", subject=account)
    return new_link(session, account.login, actor.at, by_staff=not directory.has_every_right(session, actor))


def link_at(portal_url: str, secret: str) -> str:
    return f"{portal_url}/set-password/{secret}"


def link_owner(session: Session, secret: str, now: datetime) -> str:
    """Their login."""
    query = select(StoredAccount.login).join(PasswordLink)
    login = session.scalar(query.where(PasswordLink.digest == digest(secret), PasswordLink.expires_at > now))
    if login is None:
        raise NotFound(_DEAD_LINK)
    return login


def hashed(password: str) -> str:
    """Slow on purpose, so call it before a writing transaction begins."""
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise Refused(f"A password needs from {MIN_LENGTH} to {MAX_LENGTH} characters.")
    return _hasher.hash(password)


def use_link(session: Session, secret: str, password_hash: str, now: datetime) -> SignIn:
    account = directory.lock(session, link_owner(session, secret, now))
    by_staff = session.scalar(delete(PasswordLink).filter_by(digest=digest(secret)).returning(PasswordLink.by_staff))
    if by_staff is None:
        raise NotFound(_DEAD_LINK)
    account.used_staff_link |= by_staff
    replace(account, password_hash, demo=False)
    return sign_in_of(session, account)


def replace(account: StoredAccount, password_hash: str, *, demo: bool) -> None:
    account.password_hash, account.session_key, account.demo = password_hash, new_session_key(), demo


def check(session: Session, login: str, password: str) -> SignIn | None:
    account = directory.named(session, login)
    try:
        # An unknown login takes as long as a wrong password, so timing does not reveal which logins exist.
        _hasher.verify((account and account.password_hash) or _decoy(), password)
    except VerificationError:
        return None
    return sign_in_of(session, account) if account else None


def sign_in_of(session: Session, account: StoredAccount) -> SignIn:
    if not (account.is_administrator or directory.memberships(session, account.login)):
        raise Forbidden(f"{account.login} is no longer in this course. Ask the course staff.")
    return SignIn(account.login, account.session_key)


@cache
def _decoy() -> str:
    return _hasher.hash(secrets.token_hex())
