"""Who a user of the LMS is here, and enrolling one who is new.

Only a stored link signs anybody in. An email, a username or an ID that fits an account is only a reason to ask.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import count
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, aliased

from grader import audit
from grader.accounts import directory, people, roles
from grader.accounts.models import Enrolment, Role, User
from grader.audit import Actor, Topic
from grader.errors import Conflict, Forbidden
from grader.lti.messages import LmsUser
from grader.lti.models import Context, LinkRequest, Member, Proof
from grader.roster import matching
from grader.storage.scoping import ALL_COURSES, course_id_of

THE_LMS = "the LMS"
"""In the audit log. No login has a space in it."""
_DETAILS = ("name", "email", "student_id")
_PROOFS = {
    Proof.CREATED: "The account was made for this user",
    Proof.OWNER: "The account's owner gave a code",
    Proof.STAFF: "The staff confirmed it",
}


class Known(NamedTuple):
    """The account of a user of the LMS, and how we know."""

    login: str
    proof: Proof
    is_confined: bool = False


def role_of(lms_user: LmsUser) -> Role:
    if lms_user.role is None:
        raise Forbidden("The LMS names you as neither a student, a TA nor a teacher of this course.")
    return lms_user.role


def find(session: Session, context: Context, subject: str) -> Member | None:
    return session.scalar(select(Member).filter_by(context_id=context.id, subject=subject))


def known_elsewhere(session: Session, platform_id: int, subject: str) -> Known | None:
    return known_among(session, platform_id, [subject]).get(subject)


def known_among(session: Session, platform_id: int, subjects: Collection[str]) -> dict[str, Known]:
    """The accounts that these users are linked to in any course of the same LMS.

    Of several, one that is in this course counts, and then the newest. A link that is confined to its course says
    nothing in another.
    """
    here, course_id = aliased(User), course_id_of(session)
    is_here = User.login.in_(select(here.login).where(here.course_id == course_id))
    query = select(Member.subject, User.login, Member.proof, Member.is_confined).join(Member.user).join(Member.context)
    query = query.where(Context.platform_id == platform_id, Member.subject.in_(subjects))
    # Someone who was removed here stays known, or another section's link would give them a new account.
    query = query.where((User.course_id == course_id) | ((User.enrolment != Enrolment.REMOVED) & ~Member.is_confined))
    rows = session.execute(query.order_by(is_here, ~Member.is_confined, Member.id).execution_options(**ALL_COURSES))
    return {subject: Known(login, proof, is_confined) for subject, login, proof, is_confined in rows}


def unlinked(session: Session, context: Context) -> Sequence[User]:
    return session.scalars(
        select(User).where(User.id.not_in(select(Member.user_id).filter_by(context_id=context.id)))
    ).all()


def resembling(users: matching.Directory, lms_user: LmsUser) -> list[User]:
    """The likeliest first. A roster from Canvas has no emails, so a name may be all that there is in common."""
    person = lms_user.person
    alike = users.resembling(person)
    return users.identified(person) or [user for user in alike if not matching.can_tell_apart(person, user)]


def link(session: Session, actor: Actor, context: Context, lms_user: LmsUser, user: User, known: Known) -> Member:
    """To someone who is in the course. Their role here stays."""
    if user.enrolment is Enrolment.REMOVED:
        raise Forbidden(f"{user.login} was removed from this course. Its instructors can let them in again.")
    if session.scalar(select(Member.id).filter_by(context_id=context.id, user_id=user.id)):
        # Or a student could lend a code, and have their grades sent to a friend's column as well as their own.
        raise Conflict(f"{user.login} is linked to another user of the LMS. The course staff can unlink them.")
    session.execute(delete(LinkRequest).filter_by(context_id=context.id, subject=lms_user.subject))
    record_link(session, actor, context, lms_user, user, known.proof)
    session.add(member := new_member(context, lms_user, user, known))
    session.flush()
    return member


def new_member(context: Context, lms_user: LmsUser, user: User, known: Known) -> Member:
    return Member(
        context=context, user=user, subject=lms_user.subject, proof=known.proof, is_confined=known.is_confined
    )


def vouched_for(user: User) -> Known:
    return Known(user.login, Proof.STAFF, is_confined=True)


def record_link(session: Session, actor: Actor, context: Context, lms_user: LmsUser, user: User, proof: Proof) -> None:
    detail = f"{lms_user.label}, in {context.title}. {_PROOFS[proof]}."
    audit.record(session, actor, Topic.ACCESS, "Linked a user of an LMS", detail, user.account)


def enrol(session: Session, actor: Actor, context: Context, lms_user: LmsUser, known: Known | None) -> Member:
    """Link an account that is known to be theirs, or else a new one, and put it in the course if it is not."""
    free = (each for each in possible_logins(context, lms_user) if not directory.named(session, each))
    account = known or Known(next(free), Proof.CREATED)
    if user := people.user_named(session, account.login):
        return link(session, actor, context, lms_user, user, account)
    role = role_of(lms_user)
    if not known:
        directory.create(session, [account.login])
    user = session.get_one(User, roles.add(session, actor, account.login, role).id)
    if role is Role.STUDENT:
        user.enrolment = Enrolment.LISTED
    member = link(session, actor, context, lms_user, user, account)
    member.lms_role = role
    return member


def possible_logins(context: Context, lms_user: LmsUser) -> Iterator[str]:
    """Such as `ann+3f9a`. A plain `ann` would be the account that a roster or the university later gives to Ann."""
    plain = lms_user.username.partition("@")[0] or lms_user.email.partition("@")[0] or lms_user.name.lower()
    stem = re.sub(r"[^a-z0-9._-]+", ".", plain).strip("._-")[:40] or "user"
    for attempt in count():
        yield f"{stem}+{hashlib.sha256(f'{context.platform_id} {lms_user.subject} {attempt}'.encode()).hexdigest()[:4]}"


def holders(users: Iterable[User]) -> dict[str, User]:
    """Who has each login, email and ID."""
    return {value: user for user in users for value in (user.email, user.student_id, user.login) if value}


def new_details(user: User, proof: Proof, lms_user: LmsUser, held: Mapping[str, User]) -> dict[str, str]:
    """The LMS keeps an account that it made up to date. In any other it only fills in blanks.

    Rosters and downloads find a student by email or ID, so nobody takes over one that another holds.
    """
    changes = {}
    for name in _DETAILS:
        given, stored = getattr(lms_user, name), getattr(user, name)
        may_change = given and given != stored and (proof is Proof.CREATED or not stored)
        if may_change and (name == "name" or held.get(given, user) is user):
            changes[name] = given
    return changes


def update_details(session: Session, member: Member, lms_user: LmsUser) -> None:
    if changes := new_details(member.user, member.proof, lms_user, {}).values():
        rivals = select(User).where(User.login.in_(changes) | User.email.in_(changes) | User.student_id.in_(changes))
        for name, value in new_details(member.user, member.proof, lms_user, holders(session.scalars(rivals))).items():
            setattr(member.user, name, value)


def enrol_again(session: Session, actor: Actor, user: User) -> None:
    if user.enrolment is Enrolment.DROPPED:
        user.enrolment = Enrolment.LISTED
        audit.record(session, actor, Topic.ENROLMENT, "Enrolled a student again", subject=user.account)


def follow_launch(session: Session, member: Member, lms_user: LmsUser, now: datetime) -> None:
    """A role follows the LMS for as long as it is the one that the LMS gave. No account that staff may hold rises."""
    user, role, actor = member.user, role_of(lms_user), Actor(THE_LMS, now)
    if user.enrolment is Enrolment.REMOVED:
        raise Forbidden("You are no longer in this course. Ask the course staff.")
    if member.lms_role is not user.role:
        member.lms_role = None
    elif role is not user.role and not (lms_user.may_be_instructor and user.role is Role.INSTRUCTOR):
        rises = role is Role.INSTRUCTOR or user.role is Role.STUDENT
        if not (rises and _staff_may_hold(session, member)):
            roles.change(session, actor, user.account, role)
            member.lms_role = role
    enrol_again(session, actor, user)
    update_details(session, member, lms_user)


def _staff_may_hold(session: Session, member: Member) -> bool:
    """They made this link, or could have set the password of an account that the LMS made."""
    return member.proof is not Proof.OWNER and directory.lock(session, member.user.login).used_staff_link
