"""What becomes of a verified launch: its course is tied, its user is recognised, or one of them is asked about."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import Session

from grader.accounts import directory, people
from grader.accounts.directory import Membership
from grader.accounts.models import Account, Enrolment, OnlyCourses, Principal, Role, User, opens
from grader.audit import Actor
from grader.course import Course
from grader.errors import Forbidden
from grader.exercises import rulebook
from grader.lti import contexts, linking, links, members
from grader.lti.launches import Verified
from grader.lti.members import Known
from grader.lti.messages import LmsUser
from grader.lti.models import Context, Member, Proof
from grader.roster.matching import Directory
from grader.storage.scoping import in_course


@dataclass(frozen=True)
class Doubt:
    """An account may be this user's, and only its owner or the staff can say."""

    is_in_course: bool


@dataclass(frozen=True)
class Admitted:
    account: Account
    slug: str
    """Of the exercise to open, if the launch names one."""
    only_courses: OnlyCourses


def admit(course: Course, context_id: int, launch: Verified, now: datetime, *, start_anew: bool) -> Admitted | Doubt:
    """With `start_anew`, the user has said that no account outside the course is theirs."""
    message = launch.message
    members.role_of(launch.user)
    if course.archived_at:
        with course.database.reading() as session:
            member = members.find(session, contexts.with_id(session, context_id), message.sub)
            if member is None or member.user.enrolment is Enrolment.REMOVED or message.is_picking:
                raise Forbidden("This course is archived. Only those who were in it can open it, and nothing changes.")
            return _admitted(member, message.slug)
    with course.database.writing() as session:
        rulebook.lock_course(session)
        context = contexts.with_id(session, context_id)
        contexts.note_launch(context, message)
        slug = links.note_launch(session, context, message)
        found = _recognise(session, context, launch.user, now, start_anew=start_anew)
        return found if isinstance(found, Doubt) else _admitted(found, slug)


def _admitted(member: Member, slug: str) -> Admitted:
    return Admitted(member.user.account, slug, frozenset({member.user.course_id}) if member.is_confined else None)


def _recognise(
    session: Session, context: Context, lms_user: LmsUser, now: datetime, *, start_anew: bool
) -> Member | Doubt:
    member = members.find(session, context, lms_user.subject)
    if member is None:
        known = members.known_elsewhere(session, context.platform_id, lms_user.subject)
        is_enrolled = known and people.user_named(session, known.login)
        if not is_enrolled and (alike := _resembling(session, context, lms_user)):
            linking.ask_staff(session, context, lms_user, alike[0])
            return Doubt(is_in_course=True)
        names = filter(None, (lms_user.username, lms_user.email, lms_user.email.partition("@")[0]))
        elsewhere = (each for each in names if not people.user_named(session, each))
        if not (known or start_anew) and any(directory.named(session, each) for each in elsewhere):
            return Doubt(is_in_course=False)
        member = members.enrol(session, Actor(members.THE_LMS, now), context, lms_user, known)
    members.follow_launch(session, member, lms_user, now)
    return member


def link_by_code(session: Session, context_id: int, lms_user: LmsUser, code: str, now: datetime) -> None:
    members.role_of(lms_user)
    rulebook.lock_course(session)
    context = contexts.with_id(session, context_id)
    if members.find(session, context, lms_user.subject):
        return  # A second click.
    owner = linking.use_code(session, code, now)
    if not opens(owner.only_courses, context.course_id):
        raise Forbidden(
            "This code is from a sign-in that another course's staff gave, which does not open this one. "
            f"To keep that account, ask this course's staff to add {owner.login} and to link you to it."
        )
    login = owner.login
    if not people.user_named(session, login) and _resembling(session, context, lms_user):
        raise Forbidden(f"This code is of {login}, who is not in this course. Ask the course staff.")
    members.enrol(session, Actor(login, now), context, lms_user, _by_code(owner))


def _by_code(owner: Principal) -> Known:
    return Known(owner.login, Proof.OWNER, is_confined=owner.only_courses is not None)


def _resembling(session: Session, context: Context, lms_user: LmsUser) -> list[User]:
    return members.resembling(Directory(members.unlinked(session, context)), lms_user)


def require_teacher(launch: Verified) -> None:
    if not (launch.user.role is Role.INSTRUCTOR or launch.user.may_be_instructor):
        raise Forbidden("This course is not connected to Warpgrade yet. A teacher connects it by opening this link.")


def teacher(session: Session, launch: Verified, code: str, now: datetime) -> tuple[Known, list[Membership]] | None:
    """Who is tying a course, by their code or as linked in an earlier one, and the courses that they may tie."""
    owner = linking.code_owner(session, code, now) if code else None
    known = _by_code(owner) if owner else members.known_elsewhere(session, launch.platform.id, launch.message.sub)
    if known is None:
        return None
    courses = directory.memberships(session, known.login, owner.only_courses if owner else None)
    return known, [each for each in courses if each.account.is_instructor and not each.is_archived]


def tie(session: Session, launch: Verified, code: str, slug: str, now: datetime) -> None:
    """It takes a teacher there who is an instructor here. `session` is the installation's."""
    require_teacher(launch)
    known, taught = teacher(session, launch, code, now) or (None, [])
    course = next((each for each in taught if each.slug == slug), None)
    if not (known and course):
        raise Forbidden("Only an instructor of a course in Warpgrade can connect it.")
    if code:
        linking.use_code(session, code, now)
    with in_course(session, course.course_id):
        context = contexts.tie(session, actor := Actor(known.login, now), launch)
        members.enrol(session, actor, context, launch.user, known)
