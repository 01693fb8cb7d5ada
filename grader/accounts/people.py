"""Adding people to a course, and finding them. Logins ignore letter case."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from grader import logins
from grader.accounts import directory
from grader.accounts.models import Account, Enrolment, Role, User
from grader.errors import NotFound, Refused


def add(session: Session, login: str, role: Role, now: datetime) -> Account:
    """Enrol the login's account, which is made if there is none."""
    name = directory.valid_login(login)
    directory.admit(session, [name])
    user = User(login=name, role=role, created_at=now)
    session.add(user)
    try:
        session.flush()
    except IntegrityError:
        raise Refused(f"{name} already has an account. `warpgrade user link {name}` resets its password.") from None
    return user.account


def find(session: Session, login: str) -> Account:
    user = user_named(session, login)
    if user is None:
        raise NotFound(f"Nobody has the login {login[:140]!r}.")
    return user.account


def user_named(session: Session, login: str) -> User | None:
    name = logins.canonical(login)
    return None if name is None else session.scalar(select(User).where(User.login == name))


def require_access(session: Session, account: Account) -> None:
    """Someone who was removed from the course is given no new way to sign in."""
    if session.get_one(User, account.id).enrolment is Enrolment.REMOVED:
        raise Refused(f"{account.login} was removed from the course. To let them in again, first give them a role.")


def lock(session: Session, account: Account) -> None:
    """Lock the person until the transaction ends, so that limits on their attempts hold."""
    if not session.scalar(select(User.id).where(User.id == account.id).with_for_update(key_share=True)):
        raise NotFound("There is no such person in this course.")
