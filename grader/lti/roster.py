"""Bringing the class into line with the tied courses of the LMS: all of it, or nothing."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import audit
from grader.accounts import directory
from grader.accounts.models import Enrolment, Role, User
from grader.audit import Actor, Topic
from grader.errors import Refused
from grader.exercises import rulebook
from grader.lti import class_list, contexts, linking, members
from grader.lti.client import PlatformClient
from grader.lti.models import LinkRequest
from grader.lti.roster_plan import LmsRoster, Options, RosterPlan
from grader.roster.enrolling import ImportPlan
from grader.storage.database import Database


def fetch(database: Database) -> LmsRoster:
    """All the tied courses at once, so that a student who moves between two of them is not dropped."""
    with database.reading() as session:
        tied = [(each.id, each.platform, each.members_url) for each in contexts.of_course(session)]
    listed = {
        context_id: tuple(class_list.fetch(PlatformClient(database, platform), url))
        for context_id, platform, url in tied
        if url
    }
    if not listed:
        raise Refused("No course of an LMS shares its members. Allow that in the LMS's settings, and launch again.")
    return LmsRoster(users=listed)


def plan(session: Session, roster: LmsRoster, options: Options) -> ImportPlan:
    return RosterPlan(session, roster, options).preview


def apply(session: Session, actor: Actor, roster: LmsRoster, options: Options) -> ImportPlan:
    rulebook.lock_course(session)
    planned = RosterPlan(session, roster, options)
    linking.note_vouching(session, actor, planned.vouched)
    _place(session, actor, planned)
    _forget_settled_requests(session, roster, planned)
    for context, lms_user, user in planned.asked:
        linking.ask_staff(session, context, lms_user, user)
    for user in planned.dropped:
        user.enrolment = Enrolment.DROPPED
        audit.record(session, actor, Topic.ENROLMENT, "Dropped a student", subject=user.account)
    preview = planned.preview
    if preview.added or preview.changed or preview.dropped:
        audit.record(session, actor, Topic.ROSTER, "Imported the LMS's roster", preview.summary)
    return preview


def _place(session: Session, actor: Actor, planned: RosterPlan) -> None:
    users, held = dict(planned.users), members.holders(planned.users.values())
    newcomers = dict.fromkeys(each.account.login for each in planned.placed if each.account.login not in users)
    if planned.new_logins:
        directory.create(session, planned.new_logins)
    directory.admit(session, newcomers.keys() - planned.new_logins)
    users |= {login: User(login=login, role=Role.STUDENT, created_at=actor.at) for login in newcomers}
    session.add_all(users[login] for login in newcomers)
    for each in planned.placed:
        (login, proof, _), lms_user = each.account, each.lms_user
        user = users[login]
        members.enrol_again(session, actor, user)
        user.enrolment = Enrolment.LISTED
        for name, value in members.new_details(user, proof, lms_user, held).items():
            setattr(user, name, value)
        held |= members.holders([user])
        if not each.is_linked:
            session.add(member := members.new_member(each.context, lms_user, user, each.account))
            member.lms_role = Role.STUDENT if login in newcomers else None
            if login not in newcomers:
                members.record_link(session, actor, each.context, lms_user, user, proof)


def _forget_settled_requests(session: Session, roster: LmsRoster, planned: RosterPlan) -> None:
    """Of those who are linked now, or have left."""
    unlinked = {(context_id, each.subject) for context_id, listed in roster.users.items() for each in listed}
    unlinked -= {(each.context.id, each.lms_user.subject) for each in planned.placed}
    for request in session.scalars(select(LinkRequest).where(LinkRequest.context_id.in_(roster.users))):
        if (request.context_id, request.subject) not in unlinked:
            session.delete(request)
