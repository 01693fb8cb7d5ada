"""Who is on the course's staff. Each change goes into the audit log."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader import audit
from grader.accounts import directory, people
from grader.accounts.models import Account, Enrolment, PasswordLink, Role, User
from grader.audit import Actor, Topic
from grader.errors import Refused


def staff(session: Session) -> list[Account]:
    return [
        user.account for user in session.scalars(select(User).where(User.role != Role.STUDENT).order_by(User.login))
    ]


def add(session: Session, actor: Actor, login: str, role: Role) -> Account:
    account = people.add(session, login, role, actor.at)
    audit.record(session, actor, Topic.ROLE, "Added an account", f"Role: {role}", account)
    return account


def change(session: Session, actor: Actor, account: Account, role: Role) -> None:
    """Change the role. This also restores an account that was removed."""
    user = _lock(session, actor, account)
    if user.enrolment is Enrolment.REMOVED:
        audit.record(session, actor, Topic.ROLE, "Restored an account", f"Role: {role}", account)
        directory.admit(session, [user.login])
        user.role, user.enrolment = role, Enrolment.BY_HAND
    elif user.role is not role:
        audit.record(session, actor, Topic.ROLE, "Changed a role", f"{user.role} to {role}", account)
        user.role = role
        # A TA may hold a link that was made for a student.
        user.void_link()
        if not directory.beyond_reach(session, actor, [user.login]):
            session.execute(delete(PasswordLink).where(PasswordLink.account_id.in_(directory.id_of(user.login))))


def remove(session: Session, actor: Actor, account: Account) -> None:
    """Take someone out of the course. Their work, what they wrote as staff, and their other courses stay."""
    user = _lock(session, actor, account)
    if user.enrolment is not Enrolment.REMOVED:
        audit.record(session, actor, Topic.ROLE, "Removed an account", f"Role: {user.role}", account)
        user.role, user.enrolment = Role.STUDENT, Enrolment.REMOVED
        user.void_link()
        directory.release(session, user.login)


def _lock(session: Session, actor: Actor, account: Account) -> User:
    if account.login == actor.by:
        raise Refused("You cannot change your own role. Ask another instructor.")
    directory.lock(session, account.login)  # First, as a password link does.
    people.lock(session, account)
    return session.get_one(User, account.id, populate_existing=True)
