"""The installation's accounts: which courses each is in, and who may act for it.

These functions see every course, whichever session they are given.
"""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, column, delete, false, insert, select, table, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, aliased

from grader import logins
from grader.accounts.models import (
    Account,
    ApiToken,
    BrowserSession,
    Enrolment,
    Identity,
    OnlyCourses,
    PasswordLink,
    Role,
    StoredAccount,
    User,
    new_session_key,
    opens,
)
from grader.audit import COMMAND_LINE, Actor
from grader.errors import Conflict, NotFound, Refused
from grader.storage.columns import StoredCourse
from grader.storage.scoping import ALL_COURSES, course_id_of

_other = aliased(User)
_HAS_ACCESS = User.enrolment != Enrolment.REMOVED
# By name, since LTI is a layer above.
_LMS_USERS = table("lti_members", column("user_id"), column("proof"), column("is_confined"))
_LINK_CODES = table("lti_link_codes", column("account_id"))


@dataclass(frozen=True)
class Membership:
    """A course that an account can open, and who they are in it."""

    course_id: int
    slug: str
    title: str
    is_archived: bool
    account: Account


def valid_login(login: str) -> str:
    if (name := logins.canonical(login)) is None:
        raise Refused(f"{login[:140]!r} cannot be a login. {logins.RULE}")
    return name


def named(session: Session, login: str) -> StoredAccount | None:
    name = logins.canonical(login)
    return None if name is None else session.scalar(select(StoredAccount).filter_by(login=name))


def id_of(login: str) -> Select[int]:
    return select(StoredAccount.id).filter_by(login=login)


def lock(session: Session, login: str) -> StoredAccount:
    """Until the transaction ends, the account joins no course and leaves none."""
    query = select(StoredAccount).filter_by(login=logins.canonical(login)).with_for_update(key_share=True)
    if (found := session.scalar(query.execution_options(populate_existing=True))) is None:
        raise NotFound(f"Nobody has the login {login[:140]!r}.")
    return found


def memberships(session: Session, login: str, only_courses: OnlyCourses = None) -> list[Membership]:
    """The newest course first, and archived ones last."""
    # As plain columns, so that no row of another course is left in a course's session.
    course = (StoredCourse.id, StoredCourse.slug, StoredCourse.title, StoredCourse.archived_at.is_not(None))
    query = (
        select(*course, User.id, User.role, User.enrolment == Enrolment.DROPPED)
        .join_from(User, StoredCourse)
        .where(User.login == login, _HAS_ACCESS)
        .order_by(StoredCourse.archived_at.is_not(None), StoredCourse.id.desc())
    )
    rows = session.execute(query, execution_options=ALL_COURSES)
    return [
        Membership(
            course_id, slug, title, is_archived, Account(user_id, login, role, is_dropped, only_courses=only_courses)
        )
        for course_id, slug, title, is_archived, user_id, role, is_dropped in rows
        if opens(only_courses, course_id)
    ]


def admit(session: Session, names: Collection[str]) -> None:
    """Call it before these logins gain a course or a right. Each gets an account if it has none.

    The staff of a course may still hold a link that replaces its password, which would now open more than their course.
    """
    query = select(StoredAccount.login, StoredAccount.id).where(StoredAccount.login.in_(names))
    known = dict(session.execute(query.order_by(StoredAccount.id).with_for_update(key_share=True)).all())
    if known:
        session.execute(delete(PasswordLink).where(PasswordLink.account_id.in_(known.values()), PasswordLink.by_staff))
    if new := [name for name in names if name not in known]:
        create(session, new)


def create(session: Session, names: Collection[str]) -> None:
    try:
        session.execute(insert(StoredAccount), [{"login": name} for name in names])
    except IntegrityError:
        raise Conflict("Somebody else has just taken that login. Try again.") from None


def is_used_elsewhere(session: Session, login: str) -> bool:
    """Whether it is an administrator's, or any course but the session's has a row for it."""
    query = id_of(login).where(_is_administrator_or_in(_other.course_id != course_id_of(session)))
    return session.scalar(query, execution_options=ALL_COURSES) is not None


def _is_administrator_or_in(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    rows = select(_other.id).where(_other.login == StoredAccount.login, *conditions)
    return StoredAccount.is_administrator | rows.exists()


def has_every_right(session: Session, actor: Actor) -> bool:
    if actor.by == COMMAND_LINE:
        return True
    return bool((own := named(session, actor.by)) and own.principal(actor.only_courses).is_administrator)


def _opens_more(session: Session, actor: Actor) -> ColumnElement[bool]:
    """Whether an account opens something that is closed to the actor, who is staff of the session's course.

    Its statement must be run with ALL_COURSES.
    """
    if has_every_right(session, actor):
        return false()
    own = memberships(session, actor.by, actor.only_courses)
    taught = [each.course_id for each in own if each.account.role is Role.INSTRUCTOR]
    is_closed = _other.course_id.not_in([course_id_of(session), *taught])
    return _is_administrator_or_in(is_closed, _other.enrolment != Enrolment.REMOVED)


def beyond_reach(session: Session, actor: Actor, names: Collection[str]) -> set[str]:
    """Those of the logins to whose accounts the actor may not hand out access."""
    query = select(StoredAccount.login).where(StoredAccount.login.in_(names), _opens_more(session, actor))
    return set(session.scalars(query, execution_options=ALL_COURSES))


def rename(session: Session, old: str, new: str) -> None:
    """The database carries the change to the account's row in each course."""
    try:
        session.execute(update(StoredAccount).filter_by(login=old).values(login=new))
    except IntegrityError:
        raise Conflict(f"{new} is another account's login.") from None


def course_ids(session: Session, login: str) -> frozenset[int]:
    return frozenset(each.course_id for each in memberships(session, login))


def closed_to(session: Session, login: str, only_courses: OnlyCourses) -> frozenset[int]:
    """The ids of the account's courses that such a sign-in does not open."""
    return frozenset() if only_courses is None else course_ids(session, login) - only_courses


def confine(session: Session, login: str) -> None:
    """Keep every way into the account to the courses that it has now. Its university identity is found by login."""
    account, now_in = lock(session, login), course_ids(session, login)
    tokens = session.scalars(select(ApiToken).filter_by(account_id=account.id)).all()
    browsers = session.scalars(select(BrowserSession).filter_by(account_id=account.id)).all()
    credentials: list[StoredAccount | ApiToken | BrowserSession] = [account, *tokens, *browsers]
    for each in credentials:
        each.only_courses = now_in if each.only_courses is None else each.only_courses & now_in
    account.used_staff_link = True
    session.execute(update(PasswordLink).filter_by(account_id=account.id).values(by_staff=True))
    session.execute(delete(_LINK_CODES).where(_LINK_CODES.c.account_id == account.id))
    user_ids = session.scalars(select(User.id).filter_by(login=account.login), execution_options=ALL_COURSES).all()
    session.execute(update(_LMS_USERS).where(_LMS_USERS.c.user_id.in_(user_ids)).values(is_confined=True))


def void_course_links(session: Session, login: str) -> None:
    linked = update(User).where(User.login == login, User.link_digest.is_not(None))
    session.execute(linked.values(link_digest=None, link_expires_at=None), execution_options=ALL_COURSES)


def revoke(session: Session, login: str) -> None:
    """Sign the account out everywhere, and delete its password, links, tokens, university identity and LMS users."""
    account = lock(session, login)
    account.password_hash, account.session_key, account.used_staff_link = None, new_session_key(), False
    for credential in (ApiToken, PasswordLink, Identity):
        session.execute(delete(credential).filter_by(account_id=account.id))
    void_course_links(session, account.login)
    session.execute(delete(_LINK_CODES).where(_LINK_CODES.c.account_id == account.id))
    # A course from which they were removed must still know them, or a launch would give them a new account.
    query = select(User.id, _HAS_ACCESS).where(User.login == account.login)
    for user_id, has_access in session.execute(query, execution_options=ALL_COURSES).all():
        links = delete(_LMS_USERS).where(_LMS_USERS.c.user_id == user_id)
        session.execute(links if has_access else links.where(_LMS_USERS.c.proof == "staff"))


def release(session: Session, login: str) -> None:
    """Call it after the login loses a course or a right. An account that opens nothing any more is revoked.

    One that no course has a row for is deleted.
    """
    account = lock(session, login)
    if account.is_administrator or memberships(session, login):
        return
    if session.scalar(select(User.id).filter_by(login=login).limit(1), execution_options=ALL_COURSES):
        revoke(session, login)
    else:
        session.execute(delete(StoredAccount).filter_by(id=account.id))
