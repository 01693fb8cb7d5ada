"""What an administrator does: making and naming courses, naming their instructors, and naming administrators."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from grader import audit
from grader.accounts import directory, passwords, people, roles
from grader.accounts.models import Role, StoredAccount, User
from grader.accounts.students import IS_ENROLLED
from grader.audit import Actor, Topic
from grader.course import SLUG, no_such_course
from grader.errors import Conflict, Refused
from grader.exercises import catalogue
from grader.exercises.models import StoredCourseRules
from grader.rules.terms import CourseRules
from grader.storage.columns import StoredCourse
from grader.storage.scoping import in_course

MAX_TITLE = 100


@dataclass(frozen=True)
class CourseSummary:
    slug: str
    title: str
    archived_at: datetime | None
    instructors: list[str]
    students: int


def summaries(session: Session) -> list[CourseSummary]:
    """In the order in which the courses were made."""
    instructors = defaultdict(list)
    for course_id, login in session.execute(select(User.course_id, User.login).filter_by(role=Role.INSTRUCTOR)):
        instructors[course_id].append(login)
    sizes = dict(
        session.execute(select(User.course_id, func.count()).where(IS_ENROLLED).group_by(User.course_id)).all()
    )
    return [
        CourseSummary(each.slug, each.title, each.archived_at, sorted(instructors[each.id]), sizes.get(each.id, 0))
        for each in session.scalars(select(StoredCourse).order_by(StoredCourse.id))
    ]


def named(session: Session, slug: str) -> StoredCourse:
    if found := SLUG.fullmatch(slug) and session.scalar(select(StoredCourse).filter_by(slug=slug)):
        return found
    raise no_such_course(slug)


def add_bare_course(session: Session, slug: str, title: str | None) -> StoredCourse:
    """Its row alone: it has no rules yet, which every course needs. Without a title, it goes by its slug."""
    course = StoredCourse()
    _give_names(session, course, slug, title or slug)
    return course


def create_course(session: Session, actor: Actor, slug: str, title: str | None = None) -> StoredCourse:
    """Like a new installation's, it has the default rules and the built-in exercises."""
    course = add_bare_course(session, slug, title)
    with in_course(session, course.id):
        session.add(StoredCourseRules(rules=CourseRules()))
        catalogue.add_built_in(session, actor.at)
        audit.record(session, actor, Topic.COURSE, "Made the course")
    return course


def rename_course(session: Session, actor: Actor, course: StoredCourse, slug: str | None, title: str | None) -> None:
    before = f"{course.title} ({course.slug})"
    _give_names(session, course, course.slug if slug is None else slug, course.title if title is None else title)
    with in_course(session, course.id):
        audit.record(session, actor, Topic.COURSE, "Renamed the course", f"{before} → {course.title} ({course.slug})")


def check_slug(slug: str) -> None:
    if not SLUG.fullmatch(slug):
        raise Refused(
            f"{slug[:70]!r} cannot be a course's slug. Use up to 64 lower-case letters, digits, - and _, "
            "starting with a letter or a digit, as in gpu-2027-spring."
        )


def _give_names(session: Session, course: StoredCourse, slug: str, title: str) -> None:
    check_slug(slug)
    title = " ".join(title.split())
    if not (0 < len(title) <= MAX_TITLE and title.isprintable()):
        raise Refused(f"A course's title has from 1 to {MAX_TITLE} characters, all of them visible.")
    course.slug, course.title = slug, title
    session.add(course)
    try:
        session.flush()
    except IntegrityError:
        raise Conflict(f"There is a course {slug} already.") from None


def name_instructor(session: Session, actor: Actor, course: StoredCourse, login: str) -> str | None:
    """Returns the secret of a password link, if they need one."""
    with in_course(session, course.id):
        if user := people.user_named(session, login):
            roles.change(session, actor, member := user.account, Role.INSTRUCTOR)
        else:
            member = roles.add(session, actor, login, Role.INSTRUCTOR)
    return _trusted_link(session, member.login, actor.at)


def password_link(session: Session, actor: Actor, login: str) -> str:
    """For any account. Each of its courses has it in the audit log."""
    account = directory.lock(session, login)
    memberships = directory.memberships(session, account.login)
    if not (memberships or account.is_administrator):
        raise Refused(f"{account.login} is in no course. To let them in again, first give them a role in one.")
    for each in memberships:
        with in_course(session, each.course_id):
            audit.record(session, actor, Topic.ACCESS, "Made a password link", subject=each.account)
    return passwords.new_link(session, account.login, actor.at)


def administrators(session: Session) -> list[str]:
    return sorted(session.scalars(select(StoredAccount.login).where(StoredAccount.is_administrator)))


def add_administrator(session: Session, login: str, now: datetime) -> str | None:
    """Returns the secret of a password link, if they need one."""
    name = directory.valid_login(login)
    directory.admit(session, [name])
    account = directory.lock(session, name)
    if account.demo:
        raise Refused(f"{name} is an account of the demo, whose password `serve --demo` prints. Choose another login.")
    account.is_administrator = True
    return _trusted_link(session, name, now)


def remove_administrator(session: Session, login: str) -> None:
    account = directory.lock(session, login)
    if not account.is_administrator:
        raise Refused(f"{account.login} is not an administrator.")
    account.is_administrator = False
    directory.release(session, account.login)


def _trusted_link(session: Session, login: str, now: datetime) -> str | None:
    """Any TA can add a login and set its password, ahead of its owner. Such an account starts afresh."""
    if directory.lock(session, login).used_staff_link:
        directory.revoke(session, login)
    return passwords.first_link(session, login, None, now)
