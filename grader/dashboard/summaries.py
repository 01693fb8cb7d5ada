"""All that the staff's figures need of one student's work, exercise by exercise. None of it depends on the clock."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import Role, User
from grader.dashboard import gradebook, teammates
from grader.dashboard.gradebook import TOTAL, Cell
from grader.exercises import catalogue
from grader.grades import bulk
from grader.grades.bulk import StudentRecord
from grader.rules.attempts import Attempt, may_count
from grader.rules.terms import Phase
from grader.submissions.models import Run, Submission
from worker.model.findings import Code
from worker.model.report import Verdict
from worker.model.value import Value

STUCK_AFTER = 3
_NOT_THEIRS = {Code.GRADER_ERROR, Code.NOT_SIMULATED}


class Group(StrEnum):
    """The students of an exercise who are counted together."""

    ENROLLED = "enrolled"
    SUBMITTED = "submitted"
    SCORED = "scored"
    """They have submitted, and have a result. The others wait for the grader or for staff."""
    PASSED = "passed"
    UNMARKED = "unmarked"
    """Their marks have yet to be given or released."""
    UNTIMED = "untimed"
    STUCK = "stuck"
    SPENT_BY_TEAM = "spent-by-team"
    """A member who was moved to their team had used its last attempt."""
    NOT_STARTED = "not-started"
    EXTENDED = "extended"
    CONFLICT = "conflict"
    """An attempt has passed their override."""


class Conflict(NamedTuple):
    submission: int
    points: float


class Extended(NamedTuple):
    due: datetime
    has_effect: bool


class Summary(Value):
    """One student in one exercise, or in the total. For someone who has been dropped, it holds the grade alone."""

    cell: Cell
    """As it is until the exercise closes."""
    zero_after: datetime | None = None
    """For missing work, the close."""
    groups: tuple[Group, ...] = ()
    days: dict[date, int] | None = None
    """Their submissions on each of the course's days."""
    last_submission: int | None = None
    last_graded: int | None = None
    causes: tuple[str, ...] = ()
    """The root causes in `last_graded`. A student who was graded by hand has none."""
    conflict: Conflict | None = None
    extension: Extended | None = None

    @property
    def submissions(self) -> int:
        return sum((self.days or {}).values())


def summaries(session: Session, user_ids: Sequence[int]) -> dict[tuple[int, str], Summary]:
    """By user and by slug or `TOTAL`, from the submissions themselves. Staff have none."""
    records = list(bulk.records(session, select(User.id).where(User.id.in_(user_ids), User.role == Role.STUDENT)))
    if not records:
        return {}
    max_points = {each.slug: each.settings.rubric.total for each in catalogue.all_current(session)}
    latest = {each for record in records for slug in max_points if (each := _last_graded(record, slug))}
    current = select(Submission.id, Run.causes).join(Run, Submission.current_run_id == Run.id)
    causes = dict(session.execute(current.where(Submission.id.in_(latest))).all())
    found: dict[tuple[int, str], Summary] = {}
    spent = teammates.without_attempts(session, user_ids)
    for record in records:
        own = {
            slug: _summary(record, slug, most, causes, is_spent=(record.student.id, slug) in spent)
            for slug, most in max_points.items()
        }
        own[TOTAL] = _total(record, [each for slug, each in own.items() if record.terms[slug].rules.is_in_total])
        found |= {(record.student.id, key): each for key, each in own.items()}
    return found


def _summary(
    record: StudentRecord, slug: str, max_points: float, causes: Mapping[int, str], *, is_spent: bool
) -> Summary:
    terms, sent, grade = record.terms[slug], record.attempts[slug], record.grades[slug]
    cell = gradebook.cell(grade, grade.points)
    is_missing = grade.points is None and grade.final(Phase.CLOSED) is not None
    zero_after = terms.closes if is_missing and terms.will_close and not terms.rules.draft else None
    if record.student.is_dropped:
        return Summary(cell=cell, zero_after=zero_after)
    last_graded, zone = _last_graded(record, slug), terms.course.zone
    return Summary(
        cell=cell,
        zero_after=zero_after,
        groups=tuple(_groups(record, slug, max_points, is_spent=is_spent)),
        days=Counter(each.received_at.astimezone(zone).date() for each in sent) or None,
        last_submission=sent[-1].id if sent else None,
        last_graded=last_graded,
        causes=tuple(sorted(set(causes[last_graded].split()) - _NOT_THEIRS)) if last_graded else (),
        conflict=Conflict(grade.conflict.attempt.id, grade.conflict.points) if grade.conflict else None,
        extension=Extended(terms.extension, terms.is_extended) if terms.extension else None,
    )


def _total(record: StudentRecord, parts: list[Summary]) -> Summary:
    cell = gradebook.total([each.cell for each in parts])
    closes = [each.zero_after for each in parts if each.zero_after and cell.points is None]
    groups = () if record.student.is_dropped else (Group.ENROLLED,)
    return Summary(cell=cell, zero_after=min(closes, default=None), groups=groups)


def _groups(record: StudentRecord, slug: str, max_points: float, *, is_spent: bool) -> Iterator[Group]:
    sent, grade = record.attempts[slug], record.grades[slug]
    yield Group.ENROLLED
    if grade.unmarked:
        yield Group.UNMARKED
    if grade.untimed:
        yield Group.UNTIMED
    if grade.conflict:
        yield Group.CONFLICT
    if record.terms[slug].extension:
        yield Group.EXTENDED
    if not sent:
        if not grade.is_by_hand:
            yield Group.NOT_STARTED
        return
    yield Group.SUBMITTED
    if is_spent:
        yield Group.SPENT_BY_TEAM
    scored = [each for each in sent if each.score is not None]
    if scored or grade.override:
        yield Group.SCORED
    has_passed = any(_is_pass(each) and may_count(record.terms[slug], each) for each in scored)
    if has_passed or (grade.override and grade.override.points >= max_points):
        yield Group.PASSED
    elif scored and not _is_by_hand(record, slug) and _is_stuck(sent, 0 if is_spent else record.attempts_left(slug)):
        yield Group.STUCK


def _is_by_hand(record: StudentRecord, slug: str) -> bool:
    """Their grade, or their latest score, is the staff's."""
    scored = (each.is_decided for each in reversed(record.attempts[slug]) if each.score is not None)
    return record.grades[slug].is_by_hand or next(scored, False)


def _last_graded(record: StudentRecord, slug: str) -> int | None:
    graded = [each.id for each in record.attempts[slug] if each.score is not None and not each.is_decided]
    return max(graded) if graded and not _is_by_hand(record, slug) else None


def _is_pass(attempt: Attempt) -> bool:
    if attempt.is_decided:
        return round((attempt.unmarked_score or 0) + attempt.markable, 2) == attempt.max_score
    return attempt.verdict is Verdict.PASSED


def _is_stuck(sent: list[Attempt], attempts_left: int | None) -> bool:
    """For a student who has not passed. Work that waits for a score may still pass."""
    waiting = [each for each in sent if each.score is None and not each.is_decided and not each.refunded]
    if sent[-1] in waiting:
        return False
    return sum(each.score is not None for each in sent) >= STUCK_AFTER or (attempts_left == 0 and not waiting)
