"""Password links for a whole class at once."""

from datetime import datetime

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from grader import audit
from grader.accounts import directory, passwords
from grader.accounts.models import StoredAccount, User
from grader.accounts.students import IS_ENROLLED
from grader.audit import Actor, Topic
from grader.exercises import rulebook
from grader.lms.spreadsheet import write_csv


def password_links(session: Session, actor: Actor, portal_url: str, *, renew: bool) -> tuple[bytes, int]:
    """A CSV for a mail merge, and its count of students: those who have never signed in. `renew` voids old links.

    It leaves out those whose accounts are beyond the actor's reach.
    """
    rulebook.lock_course(session)
    query = _never_signed_in(actor.at, with_links=renew).with_for_update(of=StoredAccount, key_share=True)
    users = session.scalars(query.order_by(StoredAccount.id)).all()
    withheld = directory.beyond_reach(session, actor, [user.login for user in users])
    by_staff, rows = not directory.has_every_right(session, actor), []
    for user in sorted(users, key=lambda user: user.login):
        if user.login not in withheld:
            secret = passwords.new_link(session, user.login, actor.at, by_staff=by_staff)
            rows.append((user.login, user.name, user.email, passwords.link_at(portal_url, secret)))
    if rows:
        audit.record(session, actor, Topic.ACCESS, "Made password links", f"For {len(rows)} who had never signed in")
    return write_csv([("login", "name", "email", "link"), *rows], with_bom=True), len(rows)


def left_to_an_administrator(session: Session, actor: Actor) -> list[str]:
    """The students who need a link that the actor may not make."""
    waiting = session.scalars(_never_signed_in(actor.at, with_links=False).with_only_columns(User.login)).all()
    return sorted(directory.beyond_reach(session, actor, waiting))


def _never_signed_in(now: datetime, *, with_links: bool) -> Select[User]:
    query = select(User).join_from(User, StoredAccount).where(IS_ENROLLED, passwords.NEVER_SIGNED_IN)
    return query if with_links else query.where(~passwords.has_link(now))
