"""The server's record of each signed-in browser. A cookie is good only while its row exists."""

import secrets

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.accounts import directory
from grader.accounts.models import BrowserSession, OnlyCourses, Principal, StoredAccount, either
from grader.accounts.tokens import digest

MAX_PER_ACCOUNT = 100


def start(session: Session, login: str, only_courses: OnlyCourses = None) -> str:
    """Returns the secret for the cookie. Most browsers never sign out, so the account's oldest rows are removed."""
    secret, account = secrets.token_urlsafe(32), directory.lock(session, login)
    newest_first = select(BrowserSession.id).filter_by(account_id=account.id).order_by(BrowserSession.id.desc())
    session.execute(delete(BrowserSession).where(BrowserSession.id.in_(newest_first.offset(MAX_PER_ACCOUNT - 1))))
    session.add(BrowserSession(account_id=account.id, digest=digest(secret), only_courses=only_courses))
    return secret


def widen(session: Session, secret: str, only_courses: OnlyCourses) -> None:
    """The browser has signed in to the same account in another way."""
    if found := session.scalar(select(BrowserSession).filter_by(digest=digest(secret)).with_for_update()):
        found.only_courses = either(found.only_courses, only_courses)


def owner(session: Session, secret: str, session_key: str) -> Principal | None:
    """None once the browser has signed out, or the account has a new password or was revoked."""
    query = select(StoredAccount, BrowserSession.only_courses).filter_by(session_key=session_key).join(BrowserSession)
    found = session.execute(query.where(BrowserSession.digest == digest(secret))).first()
    return found[0].principal(found[1]) if found else None


def end(session: Session, secret: str) -> None:
    session.execute(delete(BrowserSession).filter_by(digest=digest(secret)))


def end_confined(session: Session, login: str, course_id: int) -> None:
    """Sign out the account's browsers that this course's staff may have let in."""
    for each in session.scalars(select(BrowserSession).where(BrowserSession.account_id.in_(directory.id_of(login)))):
        if course_id in (each.only_courses or ()):
            session.delete(each)
