"""Linking a user of the LMS to an account that exists: by its owner's code, or by the word of the course's staff."""

import base64
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, joinedload

from grader import audit
from grader.accounts import directory, sessions
from grader.accounts.models import Account, OnlyCourses, Principal, StoredAccount, User, new_session_key
from grader.accounts.tokens import digest
from grader.audit import Actor, Topic
from grader.errors import Forbidden, NotFound, Refused
from grader.exercises import rulebook
from grader.lti import members
from grader.lti.messages import LmsUser
from grader.lti.models import Context, LinkCode, LinkRequest, Member

CODE_LIFE = timedelta(minutes=10)


@dataclass(frozen=True)
class Waiting:
    id: int
    lms_user: LmsUser
    context: Context
    user: User
    obstacle: str | None


def new_code(session: Session, login: str, now: datetime, only_courses: OnlyCourses = None) -> str:
    """It replaces the account's last one."""
    account = directory.lock(session, login)
    letters = base64.b32encode(secrets.token_bytes(10)).decode()
    session.merge(
        LinkCode(account_id=account.id, digest=digest(letters), expires_at=now + CODE_LIFE, only_courses=only_courses)
    )
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))


def code_owner(session: Session, code: str, now: datetime) -> Principal:
    query = select(StoredAccount, LinkCode.only_courses).join(LinkCode)
    if found := session.execute(query.where(LinkCode.digest == _digest_of(code), LinkCode.expires_at > now)).first():
        return found[0].principal(found[1])
    raise Refused("This code is wrong, has been used or has expired. Make a new one.")


def use_code(session: Session, code: str, now: datetime) -> Principal:
    owner = code_owner(session, code, now)
    used = delete(LinkCode).filter_by(digest=_digest_of(code)).returning(LinkCode.account_id)
    if not session.scalar(used):
        raise Refused("This code has been used. Make a new one.")
    return owner


def _digest_of(code: str) -> str:
    return digest("".join(filter(str.isalnum, code.upper())))


def ask_staff(session: Session, context: Context, lms_user: LmsUser, user: User) -> None:
    key = {"context_id": context.id, "subject": lms_user.subject}
    request = session.scalar(select(LinkRequest).filter_by(**key)) or LinkRequest(**key)
    request.user_id, request.lms_user = user.id, lms_user.model_dump_json()
    session.add(request)


def waiting(session: Session) -> list[Waiting]:
    requests = session.scalars(select(LinkRequest).options(joinedload(LinkRequest.user)).order_by(LinkRequest.id)).all()
    reasons = obstacles(session, [each.user for each in requests])
    return [Waiting(each.id, _asker(each), each.context, each.user, reasons.get(each.user)) for each in requests]


def obstacles(session: Session, users: Collection[User]) -> dict[User, str]:
    """Why the staff cannot vouch for a link to some of these."""
    theirs = select(StoredAccount.login).where(StoredAccount.login.in_([user.login for user in users]))
    administrators = set(session.scalars(theirs.where(StoredAccount.is_administrator)))
    return {user: "is an administrator" for user in users if user.login in administrators} | {
        user: "is on the staff" for user in users if user.account.is_staff
    }


def note_vouching(session: Session, actor: Actor, logins: Collection[str]) -> None:
    """Staff could link a user of their own. As after their password link, a promotion revokes the account."""
    if logins and not directory.has_every_right(session, actor):
        accounts = select(StoredAccount).where(StoredAccount.login.in_(logins)).order_by(StoredAccount.id)
        for account in session.scalars(accounts.with_for_update(key_share=True)):
            account.used_staff_link = True


def confirm(session: Session, actor: Actor, request_id: int) -> Member:
    request = _request(session, request_id)
    note_vouching(session, actor, [request.user.login])
    if reason := obstacles(session, [request.user]).get(request.user):
        raise Forbidden(f"{request.user.login} {reason}, so only its owner can link it, with a code.")
    known = members.vouched_for(request.user)
    return _settled(
        session, request, members.link(session, actor, request.context, _asker(request), request.user, known)
    )


def keep_apart(session: Session, actor: Actor, request_id: int) -> Member:
    """They are someone else, and get a place of their own."""
    request = _request(session, request_id)
    known, asker = members.known_elsewhere(session, request.context.platform_id, request.subject), _asker(request)
    member = members.enrol(session, actor, request.context, asker, known)
    return _settled(session, request, member)


def _settled(session: Session, request: LinkRequest, member: Member) -> Member:
    members.update_details(session, member, _asker(request))
    return member


def _asker(request: LinkRequest) -> LmsUser:
    return LmsUser.model_validate_json(request.lms_user)


def _request(session: Session, request_id: int) -> LinkRequest:
    rulebook.lock_course(session)
    if request := session.scalar(select(LinkRequest).filter_by(id=request_id)):
        return request
    raise NotFound("This has been settled already.")


def linked(session: Session) -> Sequence[Member]:
    found = session.scalars(select(Member).options(joinedload(Member.user)))
    return sorted(found, key=lambda member: (member.user.login, member.id))


def unlink(session: Session, actor: Actor, member_id: int, *, may_unlink_staff: bool) -> Account:
    """It also signs out every browser that the link may have let in, since that may be the wrong person's."""
    member = session.scalar(select(Member).filter_by(id=member_id))
    if member is None:
        raise NotFound("There is no such link. It may have been removed already.")
    account = member.user.account
    if account.is_staff and not may_unlink_staff:
        raise Forbidden("Only an instructor can unlink a member of the staff.")
    audit.record(session, actor, Topic.ACCESS, "Unlinked a user of an LMS", member.context.title, account)
    if member.is_confined:
        sessions.end_confined(session, account.login, member.course_id)
    else:
        directory.lock(session, account.login).session_key = new_session_key()
    session.delete(member)
    return account
