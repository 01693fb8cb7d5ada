"""Bringing the class into line with the tied courses of the LMS. It enrols and drops students, and changes no role."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from grader import audit
from grader.accounts import people
from grader.accounts.models import Enrolment, Role, User
from grader.audit import Actor, Topic
from grader.errors import Refused
from grader.exercises import rulebook
from grader.lms.roster import RowMessage
from grader.lti import class_list, contexts, linking, members
from grader.lti.client import PlatformClient
from grader.lti.messages import LmsUser
from grader.lti.models import Context, Member, Proof
from grader.roster import matching
from grader.roster.enrolling import ImportPlan, RosterChange
from grader.storage.database import Database
from worker.model.value import Value


class LmsRoster(Value):
    users: dict[int, tuple[LmsUser, ...]]
    """By context."""


@dataclass(frozen=True)
class Options:
    drop_missing: bool
    link: bool
    """The staff vouch for each user who clearly is a student that the course has already."""


@dataclass
class _Steps:
    plan: ImportPlan = field(default_factory=lambda: ImportPlan("Names and Roles", [], []))
    enrol: list[tuple[Context, LmsUser]] = field(default_factory=list)
    link: list[tuple[Context, LmsUser, User]] = field(default_factory=list)
    ask: list[tuple[Context, LmsUser, User]] = field(default_factory=list)
    keep: list[tuple[Member, LmsUser]] = field(default_factory=list)
    drop: list[User] = field(default_factory=list)


def fetch(database: Database) -> LmsRoster:
    """All the tied courses at once, so that a student who moves between two of them is not dropped."""
    with database.reading() as session:
        sources = [
            (each.id, each.platform, each.members_url) for each in contexts.of_course(session) if each.members_url
        ]
    if not sources:
        raise Refused("No course of an LMS shares its members. Allow that in the LMS's settings, and launch again.")
    return LmsRoster(
        users={
            number: tuple(class_list.fetch(PlatformClient(database, platform), url))
            for number, platform, url in sources
        }
    )


def plan(session: Session, actor: Actor, roster: LmsRoster, options: Options) -> ImportPlan:
    return _steps(session, actor, roster, options).plan


def apply(session: Session, actor: Actor, roster: LmsRoster, options: Options) -> ImportPlan:
    rulebook.lock_course(session)
    steps = _steps(session, actor, roster, options)
    for context, lms_user, user in steps.link:
        steps.keep.append((members.link(session, actor, context, lms_user, user, Proof.STAFF), lms_user))
    for context, lms_user in steps.enrol:
        known = members.known_elsewhere(session, context.platform_id, lms_user.subject)
        steps.keep.append((members.enrol(session, actor, context, lms_user, known), lms_user))
    for member, lms_user in steps.keep:
        members.enrol_again(session, actor, member.user)
        members.update_details(session, member, lms_user)
        member.user.enrolment = Enrolment.LISTED
    for context, lms_user, user in steps.ask:
        linking.ask_staff(session, context, lms_user, user)
    for user in steps.drop:
        user.enrolment = Enrolment.DROPPED
        audit.record(session, actor, Topic.ENROLMENT, "Dropped a student", subject=user.account)
    if steps.plan.added or steps.plan.changed or steps.plan.dropped:
        audit.record(session, actor, Topic.ROSTER, "Imported the LMS's roster", steps.plan.summary)
    return steps.plan


def _steps(session: Session, actor: Actor, roster: LmsRoster, options: Options) -> _Steps:
    if not any(each.role is Role.STUDENT for listed in roster.users.values() for each in listed):
        raise Refused("The LMS lists no student. Canvas lists none until its course is published.")
    steps, stored = _Steps(), session.scalars(select(Member).options(joinedload(Member.user))).all()
    for context_id, listed in roster.users.items():
        linked = {each.subject: each for each in stored if each.context_id == context_id}
        _match(session, steps, contexts.with_id(session, context_id), listed, linked, actor if options.link else None)
    present = {(context_id, each.subject) for context_id, listed in roster.users.items() for each in listed}
    staying = {
        each.user
        for each in stored
        if each.context_id not in roster.users or (each.context_id, each.subject) in present
    }
    arriving = {each.login for each in steps.plan.changed} | {user.login for _, _, user in steps.ask}
    students = [user for user in session.scalars(select(User).order_by(User.login)) if _is_listed_student(user)]
    absent = [user for user in students if user not in staying and user.login not in arriving]
    ever_linked = {each.user for each in stored}
    steps.drop = [user for user in absent if user in ever_linked] if options.drop_missing else []
    steps.plan.dropped = [RosterChange(user.login, user.name) for user in steps.drop]
    if strangers := [user.login for user in absent if user not in ever_linked]:
        names = ", ".join(strangers[:20]) + ", …" * (len(strangers) > 20)
        steps.plan.warnings.append(f"These students fit nobody in the LMS, and stay, but get no grades there: {names}.")
    return steps


def _is_listed_student(user: User) -> bool:
    return user.role is Role.STUDENT and user.enrolment is Enrolment.LISTED


def _match(
    session: Session,
    steps: _Steps,
    context: Context,
    listed: tuple[LmsUser, ...],
    linked: dict[str, Member],
    voucher: Actor | None,
) -> None:
    directory = matching.Directory(members.unlinked(session, context))
    alike = {each.subject: members.resembling(directory, each) for each in listed if each.subject not in linked}
    claims = Counter(user for found in alike.values() for user in found)
    planned = {(other.platform_id, each.subject) for other, each, *_ in (*steps.enrol, *steps.link)}
    for row, lms_user in enumerate(listed, 1):
        member, found = linked.get(lms_user.subject), alike.get(lms_user.subject, [])
        known = None if member else members.known_elsewhere(session, context.platform_id, lms_user.subject)
        user = member.user if member else known and people.user_named(session, known[0])
        if reason := _reason_to_skip(lms_user, user):
            steps.plan.skipped.append(RowMessage(row, f"{lms_user.label} {reason}."))
        elif member:
            steps.keep.append((member, lms_user))
            _note(steps.plan, member.user, list(_differences(session, member, lms_user)))
        elif (context.platform_id, lms_user.subject) in planned:
            steps.enrol.append((context, lms_user))
        elif user:
            steps.enrol.append((context, lms_user))
            _note(steps.plan, user, [f"also in {context.title}"])
        elif not found:
            steps.enrol.append((context, lms_user))
            login = known[0] if known else members.new_login(session, context, lms_user)
            steps.plan.added.append(RosterChange(login, lms_user.name, lms_user.email))
        elif voucher and len(found) == claims[found[0]] == 1 and _may_vouch(session, voucher, lms_user, found[0]):
            steps.link.append((context, lms_user, found[0]))
            _note(steps.plan, found[0], [f"linked to {lms_user.label}"])
        else:
            steps.ask.append((context, lms_user, found[0]))
            message = f"{lms_user.label} may be {found[0].login}, and will wait on the LMS page to be confirmed."
            steps.plan.skipped.append(RowMessage(row, message))


def _reason_to_skip(lms_user: LmsUser, user: User | None) -> str | None:
    if lms_user.role is None:
        return "is neither a student nor on the staff"
    if lms_user.role is not Role.STUDENT:
        return "is on the staff there, and joins by launching"
    if user and user.enrolment is Enrolment.REMOVED:
        return "was removed from this course"
    return "is on the staff here" if user and user.account.is_staff else None


def _may_vouch(session: Session, actor: Actor, lms_user: LmsUser, user: User) -> bool:
    """A whole class is confirmed with one click, so two things must agree. An email alone is asked about singly."""
    agreeing = (
        bool(lms_user.student_id) and lms_user.student_id == user.student_id,
        bool(lms_user.username) and lms_user.username in (user.login, user.canvas_login.lower()),
        bool(lms_user.email) and lms_user.email in (user.email, user.login),
        matching.has_much_the_same_name(lms_user.person, user),
    )
    return sum(agreeing) > 1 and user.enrolment is not Enrolment.REMOVED and not linking.obstacle(session, actor, user)


def _differences(session: Session, member: Member, lms_user: LmsUser) -> Iterator[str]:
    for name, value in members.new_details(session, member, lms_user).items():
        yield f"{name.replace('_', ' ')}: {getattr(member.user, name) or '(none)'} → {value}"


def _note(planned: ImportPlan, user: User, details: list[str]) -> None:
    details += ["enrolled again"] * user.account.is_dropped
    if details:
        planned.changed.append(RosterChange(user.login, user.name, "; ".join(details)))
    else:
        planned.unchanged += 1
