"""Whose submissions count for whom. Every grade, history and right to read one starts here.

A submission with no team is its sender's. A team's has a row of `Author` for each student, which stays when they leave.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

from sqlalchemy import BindParameter, ColumnElement, Integer, Select, Subquery, bindparam, false, select, union_all
from sqlalchemy.orm import Session

from grader.accounts.models import Account, User
from grader.accounts.students import IS_ENROLLED
from grader.exercises import rulebook
from grader.exercises.teams import Membership, Team, is_enrolled
from grader.rules.terms import Phase
from grader.submissions.models import Author, Submission

_Whose = Collection[int | BindParameter[int]] | Select[Any]
# Adding 0 steers SQLite from the index of teams, where nearly every submission of every course has NULL.
_IS_ALONE = (Submission.team_id + 0).is_(None)
_IS_IN_FORCE = ~Author.while_dropped | IS_ENROLLED


def of(whose: _Whose) -> Subquery:
    """`submission_id`, `user_id` and `after_closing`, for all the work of the users with these ids."""
    alone = select(Submission.id.label("submission_id"), Submission.user_id, false().label("after_closing"))
    shared = select(Author.submission_id, Author.user_id, Author.after_closing).join(User, Author.user_id == User.id)
    return union_all(
        alone.where(Submission.user_id.in_(whose), _IS_ALONE), shared.where(Author.user_id.in_(whose), _IS_IN_FORCE)
    ).subquery()


def is_by(whose: _Whose) -> ColumnElement[bool]:
    """A condition on submissions."""
    return Submission.id.in_(select(of(whose).c.submission_id))


@cache
def is_by_one() -> ColumnElement[bool]:
    """As `is_by`, for the parameter `author_id`. Building it costs more than running it, so it is built once.

    Run it with ALL_COURSES, since the author settles the course. PostgreSQL takes a course that is newer than its
    statistics to have one row, and would loop over all its submissions for each of its runs.
    """
    return is_by([bindparam("author_id", type_=Integer)])


def by_submission(session: Session, *conditions: ColumnElement[bool]) -> dict[int, list[Account]]:
    """The authors of the submissions that meet the conditions: the sender, and then the others by login."""
    pairs = select(Submission.id, Submission.user_id, User).select_from(Submission).where(*conditions)
    alone = pairs.join(User, Submission.user_id == User.id).where(_IS_ALONE)
    shared = pairs.join(Author, Author.submission_id == Submission.id).join(User, Author.user_id == User.id)
    rows = [*session.execute(alone), *session.execute(shared.where(_IS_IN_FORCE))]
    found = defaultdict[int, list[Account]](list)
    for number, _, user in sorted(rows, key=lambda row: (row[1] != row[2].id, row[2].login)):
        found[number].append(user.account)
    return dict(found)


def teammates(session: Session, exercise_id: int) -> dict[int, set[int]]:
    """By user id: the others who are in their team for the exercise, or who share a submission with them."""
    of_exercise = select(Submission.id).where(Submission.exercise_id == exercise_id)
    found = defaultdict[int, set[int]](set)
    for query in (
        select(Membership.team_id, Membership.user_id).where(Membership.exercise_id == exercise_id),
        select(Author.submission_id, Author.user_id).where(Author.submission_id.in_(of_exercise)),
    ):
        groups = defaultdict[int, set[int]](set)
        for key, user_id in session.execute(query):
            groups[key].add(user_id)
        for group in groups.values():
            for user_id in group:
                found[user_id] |= group - {user_id}
    return {user_id: others for user_id, others in found.items() if others}


def moved_members(session: Session, team_ids: _Whose) -> dict[int, set[int]]:
    """By team, for those that have any: the enrolled members who have work of another team. It uses attempts here."""
    query = (
        select(Membership.team_id, Membership.user_id)
        .join(User, Membership.user_id == User.id)
        .join(Author, Author.user_id == Membership.user_id)
        .join(Submission, (Submission.id == Author.submission_id) & (Submission.team_id != Membership.team_id))
        .where(Membership.team_id.in_(team_ids), Submission.exercise_id == Membership.exercise_id, IS_ENROLLED)
    )
    found = defaultdict[int, set[int]](set)
    for team_id, user_id in session.execute(query):
        found[team_id].add(user_id)
    return dict(found)


def share(session: Session, team: Team, submissions: Iterable[Submission]) -> None:
    """Make stored submissions the work of a locked team, and of each of its members."""
    chosen = {each.id: each for each in submissions}
    if not chosen:
        return
    terms = rulebook.terms_of(session, [each.id for each in team.members])
    known = set(session.execute(select(Author.submission_id, Author.user_id).where(Author.submission_id.in_(chosen))))
    for submission in chosen.values():
        for member in team.members:
            if (submission.id, member.id) not in known:
                is_sender = member.id == submission.user_id
                is_closed = terms[member.id][team.slug].phase(submission.received_at) is Phase.CLOSED
                session.add(
                    Author(
                        submission_id=submission.id,
                        user_id=member.id,
                        sent_alone=is_sender and submission.team_id is None,
                        after_closing=is_closed and not is_sender,
                        while_dropped=not (is_sender or is_enrolled(member)),
                    )
                )
        submission.team_id = team.id
    session.flush()
