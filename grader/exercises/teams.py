"""The tables of teams and invitations, and who is in which. The package `grader.teams` changes them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, ForeignKey, String, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from grader.accounts.models import Account, User
from grader.accounts.students import Student, students
from grader.exercises.models import Exercise
from grader.storage.columns import Base, InCourse

MAX_NAME = 255


class StoredTeam(InCourse, Base):
    """It outlasts its members if it has submissions."""

    __tablename__ = "teams"

    id: Mapped[int] = mapped_column(primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), index=True)
    name: Mapped[str] = mapped_column(String(MAX_NAME))
    is_set_by_staff: Mapped[bool]
    """Then students can neither leave it nor invite to it."""


class Membership(InCourse, Base):
    """A row changes only while its student and its team are locked."""

    __tablename__ = "team_members"

    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), index=True)


class StoredInvitation(InCourse, Base):
    """To whichever team its sender is in, or to a new one. It lapses when either of the two changes teams."""

    __tablename__ = "team_invitations"

    id: Mapped[int] = mapped_column(primary_key=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"))
    sender_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    invitee_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)


@dataclass(frozen=True)
class Team:
    id: int
    slug: str
    name: str
    is_set_by_staff: bool
    members: tuple[Student, ...]
    """By login."""

    @property
    def enrolled(self) -> list[Student]:
        """The others take no place in it, and get none of its new work until they are back."""
        return list(filter(is_enrolled, self.members))

    @property
    def logins(self) -> list[str]:
        return [each.login for each in self.members]

    def without(self, account: Account) -> list[Student]:
        return [each for each in self.enrolled if each.id != account.id]


def is_enrolled(account: Account) -> bool:
    return not (account.is_staff or account.is_dropped)


def of_student(session: Session, account: Account) -> dict[str, Team]:
    """By slug."""
    theirs = select(Membership.team_id).where(Membership.user_id == account.id)
    return {team.slug: team for team in find(session, StoredTeam.id.in_(theirs))}


def of_exercise(session: Session, slug: str) -> list[Team]:
    return find(session, Exercise.slug == slug)


def lock(session: Session, team_ids: Collection[int]) -> None:
    """Until the transaction ends, their members and their attempts stay as they are. Lock any people first."""
    chosen = select(StoredTeam.id).where(StoredTeam.id.in_(team_ids)).order_by(StoredTeam.id)
    session.execute(chosen.with_for_update(key_share=True))


def lock_own(session: Session, account: Account, exercise: Exercise) -> Team | None:
    """The team that an account submits for. The caller has locked the account."""
    number = session.scalar(select(Membership.team_id).filter_by(exercise_id=exercise.id, user_id=account.id))
    if number is None or account.is_staff:
        return None
    lock(session, [number])
    return find(session, StoredTeam.id == number)[0]


def find(session: Session, condition: ColumnElement[bool]) -> list[Team]:
    """Those with a member, oldest first."""
    facts = StoredTeam.id, Exercise.slug, StoredTeam.name, StoredTeam.is_set_by_staff
    query = select(Membership.user_id, *facts).join_from(Membership, StoredTeam)
    rows = session.execute(query.join(Exercise, StoredTeam.exercise_id == Exercise.id).where(condition)).all()
    if not rows:
        return []
    people = {each.id: each for each in students(session, User.id.in_({row.user_id for row in rows}))}
    members = defaultdict[tuple[int, str, str, bool], list[Student]](list)
    for user_id, number, slug, name, is_set_by_staff in rows:
        if user_id in people:  # On PostgreSQL, someone may have been erased since the first query.
            members[number, slug, name, is_set_by_staff].append(people[user_id])
    return [Team(*key, tuple(sorted(members[key], key=lambda each: each.login))) for key in sorted(members)]
