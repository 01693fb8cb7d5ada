"""The server's record of each signed-in browser. A cookie is good only while its row exists."""

import secrets

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.accounts import directory
from grader.accounts.models import BrowserSession, Principal, StoredAccount
from grader.accounts.tokens import digest

MAX_PER_ACCOUNT = 100


def start(session: Session, login: str) -> str:
    """Returns the secret for the cookie. Most browsers never sign out, so the account's oldest rows are removed."""
    secret, account = secrets.token_urlsafe(32), directory.lock(session, login)
    newest_first = select(BrowserSession.id).filter_by(account_id=account.id).order_by(BrowserSession.id.desc())
    session.execute(delete(BrowserSession).where(BrowserSession.id.in_(newest_first.offset(MAX_PER_ACCOUNT - 1))))
    session.add(BrowserSession(account_id=account.id, digest=digest(secret)))
    return secret


def owner(session: Session, secret: str, session_key: str) -> Principal | None:
    """None once the browser has signed out, or the account has a new password or was revoked."""
    query = select(StoredAccount).filter_by(session_key=session_key).join(BrowserSession)
    account = session.scalar(query.where(BrowserSession.digest == digest(secret)))
    return Principal(account.login, account.is_administrator) if account else None


def end(session: Session, secret: str) -> None:
    session.execute(delete(BrowserSession).filter_by(digest=digest(secret)))
