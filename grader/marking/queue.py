"""Which submissions are to be marked, and handing them out so that no two people get the same one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from grader.accounts.students import ENROLLED, Student
from grader.audit import Actor
from grader.exercises import catalogue
from grader.grades import bulk
from grader.marking.models import Claim
from grader.submissions.marks import StoredMarks
from grader.submissions.models import Submission

CLAIM_LASTS = timedelta(minutes=45)


@dataclass(frozen=True)
class Entry:
    """One submission to mark, however many students it counts for."""

    students: list[Student]
    """By login."""
    submission_id: int
    marks: StoredMarks | None
    claimed_by: str | None
    is_resubmitted: bool
    """Another submission of theirs has marks."""


def entries(session: Session, slug: str, now: datetime) -> list[Entry]:
    """Oldest first, in a fixed number of queries."""
    of_exercise = Submission.exercise_id == catalogue.named(session, slug).id
    marks = {row.submission_id: row for row in session.scalars(select(StoredMarks).join(Submission).where(of_exercise))}
    claims = _claims(session, of_exercise, now)
    whose, resubmitted = defaultdict[int, list[Student]](list), set[int]()
    for record in bulk.records(session, ENROLLED):
        if chosen := record.grades[slug].to_mark:
            whose[chosen.id].append(record.student)
            if any(each.id in marks for each in record.attempts[slug] if each.id != chosen.id):
                resubmitted.add(chosen.id)
    return [
        Entry(sorted(students, key=attrgetter("login")), n, marks.get(n), claims.get(n), n in resubmitted)
        for n, students in sorted(whose.items())
    ]


def unmarked(session: Session, slug: str, now: datetime) -> list[int]:
    return [entry.submission_id for entry in entries(session, slug, now) if not entry.marks]


def take_next(session: Session, actor: Actor, slug: str, waiting: Sequence[int], *, after: int = 0) -> int | None:
    """Claims one of `waiting` that nobody has marked or claimed since. It is the actor's own, if they have one.

    `waiting` comes from `unmarked`, which reads the whole class, so call that before the transaction begins.
    `after` is a submission that the actor leaves.
    """
    of_exercise = Submission.exercise_id == catalogue.lock(session, slug).id
    session.execute(delete(Claim).filter_by(submission_id=after, claimed_by=actor.by))
    claims = _claims(session, of_exercise, actor.at)
    still_unmarked = set(session.scalars(select(Submission.id).where(of_exercise, ~Submission.marks.has()))) - {after}
    free = [each for each in waiting if each in still_unmarked and claims.get(each, actor.by) == actor.by]
    chosen = min(free, key=lambda each: (each not in claims, each < after, each), default=None)
    if chosen:
        session.merge(Claim(submission_id=chosen, claimed_by=actor.by, claimed_at=actor.at))
    return chosen


def claimed_by(session: Session, submission_id: int, now: datetime) -> str | None:
    return _claims(session, Submission.id == submission_id, now).get(submission_id)


def _claims(session: Session, condition: ColumnElement[bool], now: datetime) -> dict[int, str]:
    is_live = Claim.claimed_at.between(now - CLAIM_LASTS, now + CLAIM_LASTS)  # The clock may have been set back.
    query = select(Claim.submission_id, Claim.claimed_by).join(Submission).where(condition, is_live)
    return dict(session.execute(query).all())
