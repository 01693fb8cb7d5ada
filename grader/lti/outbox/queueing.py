"""Putting a score in the outbox for each grade that differs from the last one that was put there."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import User
from grader.accounts.students import ENROLLED
from grader.changes import feed
from grader.changes.models import Reader
from grader.exercises.models import Exercise, StoredRevision
from grader.grades import bulk
from grader.lti.models import Link, Member
from grader.lti.outbox.models import Score, State, lock_outboxes
from grader.storage.database import Database


@dataclass(frozen=True)
class Points:
    points: float
    maximum: float
    submitted_at: datetime | None


@dataclass(frozen=True)
class Withheld:
    reason: str
    is_expected: bool = False
    """A grade is to come, so staff may wonder where it is. Other reasons matter only after a score."""
    keeps_earlier: bool = False
    """Earlier scores that still wait were right, and go out. Otherwise they must not: none can be taken back."""


_NOT_COUNTED = Withheld("The exercise is practice or a draft.")
_UNMARKED = Withheld("It waits for its marks to be released.", is_expected=True, keeps_earlier=True)
_UNTIMED = Withheld("It waits to be timed on a GPU.", is_expected=True, keeps_earlier=True)
_UNDECIDED = Withheld("The grader gave no score, and staff have yet to decide.", is_expected=True)
_NO_GRADE = Withheld("The student has no grade here any more.")


def queue_changes(database: Database, now: datetime, stopping: Callable[[], bool] = bool) -> None:
    """Of one course. Two processes may run it at once."""
    for batch in feed.batches(database, Reader.LMS, now):
        with database.reading() as session:
            grades = _grades(session, batch.user_ids, now)
        with database.writing() as session:
            if feed.settle(session, batch) and grades:
                _store(session, grades, now)
        if stopping():
            return


def _grades(session: Session, user_ids: Sequence[int], now: datetime) -> dict[tuple[int, int], Points | Withheld]:
    """By the ids of the user and the exercise, for what is linked."""
    exercises = select(Exercise.id, StoredRevision.content).join(Exercise.revision)
    linked = session.execute(exercises.where(Exercise.id.in_(select(Link.exercise_id)))).all()
    if not linked:
        return {}
    whose = ENROLLED.where(User.id.in_(user_ids), User.id.in_(select(Member.user_id)))
    return {
        (record.student.id, exercise_id): grade
        for record in bulk.records(session, whose)
        for exercise_id, revision in linked
        if (grade := _grade(record, revision.slug, revision.settings.rubric.total, now))
    }


def _grade(record: bulk.StudentRecord, slug: str, total: float, now: datetime) -> Points | Withheld | None:
    """What an export for the LMS would hold. None for the moment in which the grader works on it."""
    grade, points = record.grades[slug], record.points(slug, now)
    if not record.terms[slug].rules.is_in_total:
        return _NOT_COUNTED
    if grade.has_pending_lines:
        return _UNMARKED if grade.unmarked else _UNTIMED
    if points is not None:
        attempt = grade.counted.attempt if grade.counted else None
        # An attempt that an earlier revision graded is out of that revision's points, as the student sees it.
        return Points(points, (attempt and attempt.max_score) or total, attempt.received_at if attempt else None)
    if any(each.verdict for each in grade.undecided):
        return _UNDECIDED
    return None if grade.undecided else _NO_GRADE


def _store(session: Session, grades: dict[tuple[int, int], Points | Withheld], now: datetime) -> None:
    lock_outboxes(session)
    theirs = Member.user_id.in_({user_id for user_id, _ in grades})
    earlier = defaultdict(list)
    for score in session.scalars(select(Score).join(Member).where(theirs).order_by(Score.id)):
        earlier[score.member_id, score.link_id].append(score)
    cells = select(Member, Link).join(Link, Link.context_id == Member.context_id).where(theirs)
    for member, link in session.execute(cells.order_by(Member.id, Link.id)).all():
        grade = grades.get((member.user_id, link.exercise_id))
        if grade and link.line_item_url:
            _follow(session, earlier[member.id, link.id], _score(grade, member, link, now), grade)


def _score(grade: Points | Withheld, member: Member, link: Link, now: datetime) -> Score:
    # Without the host, as an LMS with two names gives the one by which it was opened.
    column = urlsplit(link.line_item_url or "")._replace(scheme="", netloc="").geturl()
    target = hashlib.sha256(f"{link.exercise.slug} {column} {member.subject}".encode()).hexdigest()
    score = Score(context_id=link.context_id, link_id=link.id, member_id=member.id, target=target, changed_at=now)
    if isinstance(grade, Withheld):
        score.state, score.reason = State.WITHHELD, grade.reason
    else:
        score.state, score.next_try_at = State.WAITING, now
        score.points, score.maximum, score.submitted_at = grade.points, grade.maximum, grade.submitted_at
    return score


def _follow(session: Session, earlier: Sequence[Score], score: Score, grade: Points | Withheld) -> None:
    """Adds `score` if it says something new, and takes out of line what it makes wrong or needless."""
    is_withdrawn = isinstance(grade, Withheld) and not grade.keeps_earlier
    if earlier and _content(earlier[-1]) == _content(score):
        *earlier, last = earlier
        if isinstance(grade, Withheld):
            last.reason = grade.reason
    elif earlier or isinstance(grade, Points) or grade.is_expected:
        session.add(score)
    kept = (State.SENT,) if is_withdrawn else (State.SENT, State.WAITING)
    for each in earlier:
        if each.target == score.target and each.state in kept:
            continue
        if each.timestamp:
            each.state, each.next_try_at = State.REPLACED, None
        else:
            session.delete(each)


def _content(score: Score) -> tuple[object, ...]:
    return score.target, score.points, score.maximum
