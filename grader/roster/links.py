"""Password links for a whole class at once."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import audit
from grader.accounts import directory, passwords
from grader.accounts.models import StoredAccount, User
from grader.accounts.students import IS_ENROLLED
from grader.audit import Actor, Topic
from grader.exercises import rulebook
from grader.lms.spreadsheet import write_csv
from grader.storage.scoping import ALL_COURSES, course_id_of, is_of_course


def password_links(session: Session, actor: Actor, portal_url: str, *, renew: bool) -> tuple[bytes, int]:
    """A CSV for a mail merge, and its count of students: those who have no way in. `renew` voids old links.

    It leaves out those who have no password and whose accounts are beyond the actor's reach.
    """
    rulebook.lock_course(session)
    query = select(User, StoredAccount).join(StoredAccount).where(IS_ENROLLED, passwords.NO_IDENTITY)
    query = query.where(StoredAccount.password_hash.is_(None) | StoredAccount.only_courses.is_not(None))
    if not renew:
        has_none = User.link_expires_at.is_(None) | (User.link_expires_at <= actor.at)
        query = query.where(~passwords.has_link(actor.at), has_none)
    found = session.execute(query.order_by(StoredAccount.id).with_for_update(of=StoredAccount, key_share=True)).all()
    beyond = directory.beyond_reach(session, actor, [user.login for user, _ in found])
    by_staff, rows = not directory.has_every_right(session, actor), []
    for user, account in sorted(found, key=lambda row: row[0].login):
        is_shut_out = passwords.is_shut_out(account, user.course_id)
        if user.login not in beyond and (is_shut_out or account.password_hash is None):
            secret = passwords.new_link(session, user.login, actor.at, by_staff=by_staff)
        elif is_shut_out:
            secret = passwords.new_course_link(user, actor.at)
        else:
            continue
        rows.append((user.login, user.name, user.email, passwords.link_at(portal_url, secret)))
    if rows:
        audit.record(session, actor, Topic.ACCESS, "Made password links", f"For {len(rows)} who had no password")
    return write_csv([("login", "name", "email", "link"), *rows], with_bom=True), len(rows)


def left_to_an_administrator(session: Session, actor: Actor) -> list[str]:
    """The students who need a link that the actor may not make."""
    is_ours = is_of_course(User.__table__, course_id_of(session))
    query = select(User.login).join(StoredAccount).where(is_ours, directory.opens_more(session, actor))
    query = query.where(IS_ENROLLED, passwords.NEVER_SIGNED_IN, ~passwords.has_link(actor.at))
    return sorted(session.scalars(query, execution_options=ALL_COURSES))
