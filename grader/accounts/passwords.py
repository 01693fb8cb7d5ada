"""Passwords, and the one-time links that set them.

Staff could use a link that they made, so its password opens only the courses in their reach. The staff of another
course add theirs with a link that asks for that password: neither course's staff hold both.
"""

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
from grader.accounts.models import (
    Account,
    Identity,
    OnlyCourses,
    PasswordLink,
    StoredAccount,
    User,
    either,
    new_session_key,
    opens,
)
from grader.accounts.tokens import digest
from grader.audit import Actor, Topic
from grader.errors import Forbidden, NotFound, Refused

LINK_LIFE = timedelta(days=7)
MIN_LENGTH = 10
MAX_LENGTH = 256
NO_IDENTITY = ~exists().where(Identity.account_id == StoredAccount.id)
_DEAD_LINK = "This link has been used, has been replaced or has expired. Ask the course staff for a new one."
_hasher = PasswordHasher()


@dataclass(frozen=True)
class SignIn:
    """An authenticated account, and its session key at that moment."""

    login: str
    session_key: str
    only_courses: OnlyCourses


@dataclass(frozen=True)
class LinkOwner:
    login: str
    user_id: int | None = None
    """For a link that is one course's."""
    needs_password: bool = False


def new_link(session: Session, login: str, now: datetime, *, by_staff: bool = False) -> str:
    """The secret of a link that sets the account's password. Any earlier link stops working."""
    secret, owner = secrets.token_urlsafe(32), directory.lock(session, login)
    link = PasswordLink(account_id=owner.id, digest=digest(secret), expires_at=now + LINK_LIFE, by_staff=by_staff)
    session.merge(link)
    directory.void_course_links(session, owner.login)
    return secret


def first_link(session: Session, login: str, course_id: int | None, now: datetime) -> str | None:
    """A link, unless the account has a way into the course: a password, a university identity or a link that works."""
    account = session.scalar(select(StoredAccount).where(StoredAccount.login == login, NO_IDENTITY, ~has_link(now)))
    return new_link(session, login, now) if account and not has_password_for(account, course_id) else None


def has_password_for(account: StoredAccount, course_id: int | None) -> bool:
    return account.password_hash is not None and (course_id is None or opens(account.only_courses, course_id))


def has_link(now: datetime) -> ColumnElement[bool]:
    return exists().where(PasswordLink.account_id == StoredAccount.id, PasswordLink.expires_at > now)


def reset_link(session: Session, actor: Actor, account: Account) -> str:
    """A new link for an account in use. Whoever holds it can become the owner, so it goes into the audit log."""
    people.require_access(session, account)
    stored, user = directory.lock(session, account.login), session.get_one(User, account.id)
    is_beyond = bool(directory.beyond_reach(session, actor, [account.login]))
    if is_beyond and has_password_for(stored, user.course_id):
        raise Forbidden(
            f"The account of {account.login} is also used outside this course, "
            "so only an administrator can make its password link."
        )
    audit.record(session, actor, Topic.ACCESS, "Made a password link", subject=account)
    if directory.has_every_right(session, actor):
        return new_link(session, account.login, actor.at)
    return staff_link(session, stored, user, actor.at, is_beyond_reach=is_beyond)


def staff_link(session: Session, account: StoredAccount, user: User, now: datetime, *, is_beyond_reach: bool) -> str:
    """Only staff who reach the whole account replace its password, or a link that somebody else has made."""
    if not is_beyond_reach:
        if account.password_hash:
            return new_link(session, account.login, now, by_staff=True)
        session.execute(delete(PasswordLink).filter_by(account_id=account.id))
    secret = secrets.token_urlsafe(32)
    user.link_digest, user.link_expires_at = digest(secret), now + LINK_LIFE
    return secret


def link_at(portal_url: str, secret: str) -> str:
    return f"{portal_url}/set-password/{secret}"


def link_owner(session: Session, secret: str, now: datetime) -> LinkOwner:
    query = select(StoredAccount.login).join(PasswordLink)
    if login := session.scalar(query.where(PasswordLink.digest == digest(secret), PasswordLink.expires_at > now)):
        return LinkOwner(login)
    is_live = (User.link_digest == digest(secret), User.link_expires_at > now)
    for account, user in session.execute(select(StoredAccount, User).join(User).where(*is_live)):
        if not has_password_for(account, user.course_id):
            return LinkOwner(account.login, user.id, needs_password=account.password_hash is not None)
    raise NotFound(_DEAD_LINK)


def hashed(password: str) -> str:
    """Slow on purpose, so call it before a writing transaction begins."""
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise Refused(f"A password needs from {MIN_LENGTH} to {MAX_LENGTH} characters.")
    return _hasher.hash(password)


def use_link(session: Session, secret: str, password_hash: str, now: datetime, current: SignIn | None = None) -> SignIn:
    """`current` is from the current password, where the link asks for it."""
    account = directory.lock(session, link_owner(session, secret, now).login)
    session.expire_all()  # Another link may have been used while this waited for the lock.
    if (owner := link_owner(session, secret, now)).user_id:
        if owner.needs_password and not (current and current.session_key == account.session_key):
            raise Refused("The account's password has just been changed. Enter the current one.")
        user = session.get_one(User, owner.user_id)
        user.void_link()
        account.used_staff_link = True
        earlier = account.only_courses if owner.needs_password else frozenset()
        only_courses = either(earlier, frozenset({user.course_id}))
    else:
        used = delete(PasswordLink).filter_by(digest=digest(secret)).returning(PasswordLink.by_staff)
        if (by_staff := session.scalar(used)) is None:
            raise NotFound(_DEAD_LINK)
        account.used_staff_link |= by_staff
        only_courses = directory.course_ids(session, account.login) if by_staff else None
    key, is_first = account.session_key, owner.user_id and not owner.needs_password
    replace(account, password_hash, demo=False, only_courses=only_courses)
    if is_first and directory.closed_to(session, account.login, only_courses):
        account.session_key = key  # One course's link must not sign the owner out of the others.
    return sign_in_of(session, account, only_courses)


def replace(account: StoredAccount, password_hash: str, *, demo: bool, only_courses: OnlyCourses = None) -> None:
    account.password_hash, account.session_key, account.demo = password_hash, new_session_key(), demo
    account.only_courses = only_courses


def check(session: Session, login: str, password: str) -> SignIn | None:
    account = directory.named(session, login)
    try:
        # An unknown login takes as long as a wrong password, so timing does not reveal which logins exist.
        _hasher.verify((account and account.password_hash) or _decoy(), password)
    except VerificationError:
        return None
    return sign_in_of(session, account, account.only_courses) if account else None


def sign_in_of(session: Session, account: StoredAccount, only_courses: OnlyCourses) -> SignIn:
    if not (account.is_administrator or directory.memberships(session, account.login)):
        raise Forbidden(f"{account.login} is no longer in this course. Ask the course staff.")
    return SignIn(account.login, account.session_key, only_courses)


@cache
def _decoy() -> str:
    return _hasher.hash(secrets.token_hex())
