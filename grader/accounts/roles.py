"""Who is on the course's staff. Each change goes into the audit log."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.accounts import people
from grader.accounts.models import Account, PasswordLink, Role, User
from grader.audit import log
from grader.audit.log import Act
from grader.errors import Refused


def staff(session: Session) -> list[Account]:
    return [
        user.account for user in session.scalars(select(User).where(User.role != Role.STUDENT).order_by(User.login))
    ]


def add(session: Session, act: Act, login: str, role: Role) -> Account:
    account = people.add(session, login, role, act.at)
    log.record(session, act, "Added an account", f"Role: {role}", account)
    return account


def change(session: Session, act: Act, account: Account, role: Role) -> None:
    if account.login == act.by:
        raise Refused("You cannot change your own role. Ask another instructor.")
    user = session.get_one(User, account.id, with_for_update={"key_share": True})
    if user.role is not role:
        log.record(session, act, "Changed a role", f"{user.role} to {role}", account)
        user.role = role
        # A TA may hold a link that was made for a student.
        session.execute(delete(PasswordLink).filter_by(user_id=user.id))
