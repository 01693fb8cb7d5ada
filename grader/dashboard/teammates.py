"""The one figure that depends on another student's work: a member who was moved brings their used attempts along."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import User
from grader.exercises import teams
from grader.exercises.teams import Membership, StoredTeam, Team
from grader.grades import bulk
from grader.submissions import authors


def with_moved_members(session: Session, user_ids: Collection[int]) -> dict[Team, set[int]]:
    """Those of the students' teams that have such members, and who these are."""
    moved = authors.moved_members(session, select(Membership.team_id).where(Membership.user_id.in_(user_ids)))
    return {team: moved[team.id] for team in teams.find(session, StoredTeam.id.in_(moved))} if moved else {}


def without_attempts(session: Session, user_ids: Collection[int]) -> set[tuple[int, str]]:
    """By user and slug: the members of those teams in which one who was moved has no attempt left."""
    if not (found := with_moved_members(session, user_ids)):
        return set()
    moved = select(User.id).where(User.id.in_(set[int]().union(*found.values())))
    records = {each.student.id: each for each in bulk.records(session, moved)}
    spent = (team for team, ids in found.items() if any(records[each].attempts_left(team.slug) == 0 for each in ids))
    return {(member.id, team.slug) for team in spent for member in team.members}
