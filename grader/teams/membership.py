"""Putting students into teams and taking them out. The callers decide who may, and hold the locks."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count

from sqlalchemy import delete, exists, insert, select, update
from sqlalchemy.orm import Session

from grader.accounts.models import Account, User
from grader.accounts.students import ENROLLED
from grader.errors import NotFound
from grader.exercises import teams
from grader.exercises.models import Exercise
from grader.exercises.teams import Membership, StoredInvitation, StoredTeam
from grader.submissions import authors
from grader.submissions.models import Author, Submission
from grader.teams.work import Work


def lock(session: Session, exercise: Exercise, students: Iterable[Account], team_ids: Collection[int] = ()) -> None:
    """The students, their teams and some other teams. The caller has locked the exercise."""
    chosen = {each.id for each in students}
    in_order = select(User.id).where(User.id.in_(chosen)).order_by(User.id)
    if chosen != set(session.scalars(in_order.with_for_update(key_share=True))):
        raise NotFound("One of these students is no longer in this course.")
    theirs = select(Membership.team_id).where(Membership.exercise_id == exercise.id, Membership.user_id.in_(chosen))
    teams.lock(session, {*session.scalars(theirs), *team_ids})


def unused_names(taken: Iterable[str]) -> Iterator[str]:
    folded = {name.casefold() for name in taken}
    return (name for number in count(1) if (name := f"Team {number}").casefold() not in folded)


def create(session: Session, exercise: Exercise, name: str, *, is_set_by_staff: bool) -> int:
    session.add(stored := StoredTeam(exercise_id=exercise.id, name=name, is_set_by_staff=is_set_by_staff))
    session.flush()
    return stored.id


def place(session: Session, exercise: Exercise, team_ids: Mapping[int, int | None]) -> None:
    """By user id: in a team, or with None in no team. What a student has sent or shared stays theirs."""
    session.execute(delete(Membership).where(Membership.exercise_id == exercise.id, Membership.user_id.in_(team_ids)))
    if rows := [
        {"exercise_id": exercise.id, "user_id": user, "team_id": team} for user, team in team_ids.items() if team
    ]:
        session.execute(insert(Membership), rows)


def cancel_invitations(session: Session, exercise: Exercise, user_ids: Collection[int]) -> None:
    is_theirs = StoredInvitation.sender_id.in_(user_ids) | StoredInvitation.invitee_id.in_(user_ids)
    session.execute(delete(StoredInvitation).where(StoredInvitation.exercise_id == exercise.id, is_theirs))


def share_work(session: Session, exercise: Exercise, team_ids: Collection[int]) -> None:
    """Give each of the teams one history."""
    found = teams.find(session, StoredTeam.id.in_(team_ids))
    work = Work(session, exercise, [member.id for team in found for member in team.members])
    for team in found:
        if shared := work.together(team.id, [each.id for each in team.members]).shared:
            chosen = select(Submission).where(Submission.id.in_([each.id for each in shared]))
            authors.share(session, team, session.scalars(chosen))


def separate_work(session: Session, user_id: int, team_id: int) -> None:
    """As if the student had never joined: they get back what they sent alone, and the rest is the team's."""
    of_team = select(Submission.id).where(Submission.team_id == team_id)
    theirs = select(Author).where(Author.user_id == user_id, Author.submission_id.in_(of_team))
    for own in session.scalars(theirs).all():
        others = _other_authors(session, own)
        if own.sent_alone:
            session.get_one(Submission, own.submission_id).team_id = None
            for each in (own, *others):
                session.delete(each)
        elif _keep_for(session, others):
            session.delete(own)
    session.flush()


def delete_empty(session: Session, exercise_id: int) -> None:
    has_members = exists().where(Membership.team_id == StoredTeam.id)
    has_work = exists().where(Submission.team_id == StoredTeam.id)
    session.execute(delete(StoredTeam).where(StoredTeam.exercise_id == exercise_id, ~has_members, ~has_work))


def erase(session: Session, student: Account) -> None:
    """For a locked student. Afterwards their `user_id` is on just the submissions that are nobody else's."""
    shared = select(Author.submission_id).where(Author.user_id == student.id)
    team_ids = {
        *session.scalars(select(Membership.team_id).where(Membership.user_id == student.id)),
        *filter(None, session.scalars(select(Submission.team_id).where(Submission.id.in_(shared)))),
    }
    teams.lock(session, team_ids)
    session.execute(delete(Membership).where(Membership.user_id == student.id))
    is_theirs = (StoredInvitation.sender_id == student.id) | (StoredInvitation.invitee_id == student.id)
    session.execute(delete(StoredInvitation).where(is_theirs))
    sent = (Submission.user_id == student.id) & Submission.team_id.is_not(None)
    session.execute(update(Submission).where(sent).values(user_id=None))
    for own in session.scalars(select(Author).where(Author.user_id == student.id)).all():
        if not _keep_for(session, others := _other_authors(session, own)):
            alone = update(Submission).where(Submission.id == own.submission_id)
            session.execute(alone.values(user_id=student.id, team_id=None))
            for each in others:
                session.delete(each)
        session.delete(own)
    session.flush()
    is_empty = ~exists().where(Membership.team_id == StoredTeam.id)
    has_work = exists().where(Submission.team_id == StoredTeam.id)
    session.execute(delete(StoredTeam).where(StoredTeam.id.in_(team_ids), is_empty, ~has_work))


def _other_authors(session: Session, own: Author) -> list[Author]:
    others = select(Author).where(Author.submission_id == own.submission_id, Author.user_id != own.user_id)
    return list(session.scalars(others))


def _keep_for(session: Session, others: list[Author]) -> bool:
    """Whether a submission has an author among these. Who is back in the class by now keeps it for good."""
    for each in others:
        if each.while_dropped and each.user_id in session.scalars(ENROLLED):
            each.while_dropped = False
    return any(not each.while_dropped for each in others)
