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


def password_links(session: Session, actor: Actor, portal_url: str, *, renew: bool) -> tuple[bytes, int]:
    """A CSV for a mail merge, and its count of students: those who have no way in. `renew` voids old links."""
    rulebook.lock_course(session)
    query = select(User, StoredAccount).join(StoredAccount).where(IS_ENROLLED, passwords.NO_IDENTITY)
    query = query.where(StoredAccount.password_hash.is_(None) | StoredAccount.only_courses.is_not(None))
    if not renew:
        has_none = User.link_expires_at.is_(None) | (User.link_expires_at <= actor.at)
        query = query.where(~passwords.has_link(actor.at), has_none)
    found = session.execute(query.order_by(StoredAccount.id).with_for_update(of=StoredAccount, key_share=True)).all()
    beyond = directory.beyond_reach(session, actor, [user.login for user, _ in found])
    has_every_right, rows = directory.has_every_right(session, actor), []
    for user, account in sorted(found, key=lambda row: row[0].login):
        if passwords.has_password_for(account, user.course_id):
            continue
        if has_every_right:
            secret = passwords.new_link(session, user.login, actor.at)
        else:
            secret = passwords.staff_link(session, account, user, actor.at, is_beyond_reach=user.login in beyond)
        rows.append((user.login, user.name, user.email, passwords.link_at(portal_url, secret)))
    if rows:
        audit.record(session, actor, Topic.ACCESS, "Made password links", f"For {len(rows)} who had no password")
    return write_csv([("login", "name", "email", "link"), *rows], with_bom=True), len(rows)
