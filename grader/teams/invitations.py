"""How students form teams. Nobody joins one unasked, and nobody leaves one whose work they could have read."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from grader import audit, logins
from grader.accounts import students
from grader.accounts.models import Account, User
from grader.accounts.students import IS_ENROLLED, Student
from grader.audit import Actor, Topic
from grader.errors import Conflict, Forbidden, NotFound, Refused
from grader.exercises import catalogue, rulebook, teams
from grader.exercises.models import Exercise
from grader.exercises.teams import StoredInvitation, Team
from grader.rules.terms import Phase
from grader.teams import membership
from grader.teams.work import Work
from grader.user_text import counted

_GONE = "That invitation is no longer open."


@dataclass(frozen=True)
class Invitation:
    id: int
    sender: Student
    invitee: Student


@dataclass(frozen=True)
class Offer:
    """What accepting an invitation would mean."""

    invitation: Invitation
    members: list[Student]
    """The others."""
    submissions: int
    attempts_used: int
    obstacle: str | None


@dataclass(frozen=True)
class Overview:
    """A student's team, and what they can do about it."""

    team: Team | None
    sent: list[Invitation]
    """By the student or a teammate."""
    offers: list[Offer]
    cannot_invite: str | None
    cannot_leave: str | None


def overview(session: Session, account: Account, slug: str, now: datetime) -> Overview:
    exercise, team = _exercise(session, account, slug, now), _team(session, account, slug)
    sent = _sent_by(session, exercise, account, team)
    received = _find(session, exercise, StoredInvitation.invitee_id == account.id)
    return Overview(
        team,
        sent,
        [_offer(session, exercise, each, now) for each in received],
        _cannot_grow(session, exercise, account, team, now) or _no_place(exercise, team, len(sent)),
        _cannot_leave(session, exercise, account, team),
    )


def waiting_for(session: Session, account: Account) -> set[str]:
    """The exercises in which the account is invited."""
    query = select(Exercise.slug).join_from(StoredInvitation, Exercise, StoredInvitation.exercise_id == Exercise.id)
    is_open = (StoredInvitation.invitee_id == account.id) & StoredInvitation.sender_id.in_(students.ENROLLED)
    return set(session.scalars(query.where(is_open)))


def invite(session: Session, account: Account, slug: str, whom: str, now: datetime) -> Student:
    """`whom` is a login or an email address."""
    exercise, invitee = _lock(session, account, slug, now), _classmate(session, whom)
    membership.lock(session, exercise, [account, invitee])
    team = _team(session, account, slug)
    sent = _sent_by(session, exercise, account, team)
    if cause := _cannot_grow(session, exercise, account, team, now):
        raise Conflict(cause)
    if invitee.id == account.id:
        raise Refused("That is you. Name the classmate whom you want to work with.")
    if theirs := _team(session, invitee, slug):
        raise Conflict(f"{invitee.login} is in {'your' if theirs == team else 'another'} team already.")
    if any(each.invitee.id == invitee.id for each in sent):
        raise Conflict(f"{invitee.login} is invited already.")
    if cause := _no_place(exercise, team, len(sent)):
        raise Conflict(cause)
    session.add(StoredInvitation(exercise_id=exercise.id, sender_id=account.id, invitee_id=invitee.id))
    return invitee


def cancel(session: Session, account: Account, slug: str, invitation_id: int, now: datetime) -> Invitation:
    """The invitee declines, or any member of the team withdraws it."""
    exercise = _lock(session, account, slug, now)
    received = _find(session, exercise, StoredInvitation.invitee_id == account.id)
    for each in (*received, *_sent_by(session, exercise, account, _team(session, account, slug))):
        if each.id == invitation_id:
            session.delete(session.get_one(StoredInvitation, each.id))
            return each
    raise NotFound(_GONE)


def lock_offer(session: Session, account: Account, slug: str, invitation_id: int, now: datetime) -> Offer:
    exercise = _lock(session, account, slug, now)
    is_theirs = (StoredInvitation.id == invitation_id) & (StoredInvitation.invitee_id == account.id)
    for invitation in _find(session, exercise, is_theirs):
        membership.lock(session, exercise, [account, invitation.sender])
        return _offer(session, exercise, invitation, now)
    raise NotFound(_GONE)


def accept(session: Session, slug: str, locked: Offer, now: datetime) -> None:
    if locked.obstacle:
        raise Conflict(locked.obstacle)
    exercise, sender, invitee = catalogue.named(session, slug), locked.invitation.sender, locked.invitation.invitee
    actor = Actor(invitee.login, now)
    if team := _team(session, sender, slug):
        team_id, name = team.id, team.name
    else:
        name = next(membership.unused_names(each.name for each in teams.of_exercise(session, slug)))
        team_id = membership.create(session, exercise, name, is_set_by_staff=False)
        membership.place(session, exercise, {sender.id: team_id})
        for other in _find(session, exercise, StoredInvitation.invitee_id == sender.id):
            session.delete(session.get_one(StoredInvitation, other.id))
        audit.record(session, Actor(sender.login, now), Topic.TEAM, f"Formed a team in {slug}", name, sender, slug)
    membership.place(session, exercise, {invitee.id: team_id})
    membership.cancel_invitations(session, exercise, [invitee.id])
    membership.share_work(session, exercise, [team_id])
    audit.record(session, actor, Topic.TEAM, f"Joined a team in {slug}", name, invitee, slug)


def lock_team(session: Session, account: Account, slug: str, now: datetime) -> Team | None:
    exercise, team = _lock(session, account, slug, now), _team(session, account, slug)
    membership.lock(session, exercise, team.members if team else [account])
    return _team(session, account, slug)


def leave(session: Session, account: Account, slug: str, now: datetime) -> None:
    team, exercise = lock_team(session, account, slug, now), catalogue.named(session, slug)
    if (cause := _cannot_leave(session, exercise, account, team)) or team is None:
        raise Conflict(cause)
    # The last member is then free to accept another invitation, and those that they have sent stay open.
    leaving = team.members if len(team.members) == 2 else (account,)
    membership.place(session, exercise, {each.id: None for each in leaving})
    membership.cancel_invitations(session, exercise, [account.id])
    membership.delete_empty(session, exercise.id)
    audit.record(session, Actor(account.login, now), Topic.TEAM, f"Left a team in {slug}", team.name, account, slug)


def _exercise(session: Session, account: Account, slug: str, now: datetime) -> Exercise:
    if rulebook.admit(session, account, slug, now).rules.team_size == 1:
        raise NotFound("This exercise is done alone.")
    return catalogue.named(session, slug)


def _lock(session: Session, account: Account, slug: str, now: datetime) -> Exercise:
    _exercise(session, account, slug, now)
    if not teams.is_enrolled(account):
        raise Forbidden("Only the course's students can be in a team.")
    catalogue.lock(session, slug)
    return _exercise(session, account, slug, now)


def _team(session: Session, account: Account, slug: str) -> Team | None:
    return teams.of_student(session, account).get(slug)


def _classmate(session: Session, whom: str) -> Student:
    if name := logins.canonical(whom.strip()):
        for is_named in (User.login == name, func.lower(User.email) == name):
            if len(found := students.students(session, IS_ENROLLED & is_named)) == 1:
                return found[0]
    raise Refused(f"No student of this course has the login or email {whom.strip()[:140]!r}.")


def _find(session: Session, exercise: Exercise, condition: ColumnElement[bool]) -> list[Invitation]:
    """Oldest first. One to or from a student who has been dropped is left out."""
    query = select(StoredInvitation).where(StoredInvitation.exercise_id == exercise.id, condition)
    stored = session.scalars(query.order_by(StoredInvitation.id)).all()
    named = {user_id for each in stored for user_id in (each.sender_id, each.invitee_id)}
    known = {each.id: each for each in students.students(session, IS_ENROLLED & User.id.in_(named))}
    return [
        Invitation(each.id, known[each.sender_id], known[each.invitee_id])
        for each in stored
        if each.sender_id in known and each.invitee_id in known
    ]


def _sent_by(session: Session, exercise: Exercise, account: Account, team: Team | None) -> list[Invitation]:
    senders = team.members if team else (account,)
    return _find(session, exercise, StoredInvitation.sender_id.in_([each.id for each in senders]))


def _offer(session: Session, exercise: Exercise, invitation: Invitation, now: datetime) -> Offer:
    sender, invitee = invitation.sender, invitation.invitee
    team, limit = _team(session, sender, exercise.slug), exercise.rules.attempts
    member_ids = [invitee.id, *(each.id for each in (team.members if team else (sender,)))]
    history = Work(session, exercise, member_ids).together(team.id if team else None, member_ids)
    obstacle = _cannot_grow(session, exercise, invitee, None, now) or _no_place(exercise, team, 0)
    if not obstacle and _cannot_grow(session, exercise, sender, team, now):
        obstacle = f"{sender.login} can no longer take anyone into a team. Ask the course staff."
    if not obstacle and limit and history.attempts_used > limit:
        obstacle = f"Together you have used {history.attempts_used} attempts, and a team has {limit}."
    members = team.enrolled if team else [sender]
    return Offer(invitation, members, len(history.shared), history.attempts_used, obstacle)


def _cannot_grow(
    session: Session, exercise: Exercise, account: Account, team: Team | None, now: datetime
) -> str | None:
    """Why a student, with their team if they have one, can come together with nobody else."""
    if not teams.is_enrolled(account):
        return "Only the course's students can be in a team."
    if exercise.rules.assigned_teams or (team and team.is_set_by_staff):
        return "The course staff choose the teams." if team is None else "The course staff chose this team."
    member_ids = [each.id for each in team.enrolled] if team else [account.id]
    terms = rulebook.terms_of(session, member_ids)
    if any(each[exercise.slug].phase(now) is not Phase.OPEN for each in terms.values()):
        return "After the deadline, only the course staff can change teams."
    own = Work(session, exercise, [account.id]).of(account.id)
    if team is None and any(each.team_id for each in own):
        return "You have submitted with another team, so only the course staff can put you in a new one."
    return None


def _no_place(exercise: Exercise, team: Team | None, invited: int) -> str | None:
    size, members = exercise.rules.team_size, len(team.enrolled) if team else 1
    if members >= size:
        return f"The team is full: this exercise allows {counted(size, 'member')}."
    if members + invited >= size:
        return "Every free place has an invitation. Withdraw one to invite somebody else."
    return None


def _cannot_leave(session: Session, exercise: Exercise, account: Account, team: Team | None) -> str | None:
    if team is None:
        return "You are in no team."
    if team.is_set_by_staff or exercise.rules.assigned_teams:
        return "Only the course staff can take you out of this team."
    if Work(session, exercise, [account.id]).of(account.id):
        return "The team has submissions, so only the course staff can take you out of it."
    return None
