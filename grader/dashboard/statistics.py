"""How each exercise is going, tallied from the class's records in one pass."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from statistics import median
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from grader.accounts.students import ENROLLED, Student
from grader.grades import bulk
from grader.grades.bulk import StudentRecord
from grader.rules.attempts import Attempt
from grader.rules.grades import Grade
from grader.rules.terms import Terms
from worker.exercise.revision import Revision
from worker.model.report import Verdict

STUCK_AFTER = 3
_BANDS = 10
_FEWEST_DAYS, _MOST_DAYS = 7, 60


@dataclass(frozen=True)
class StuckStudent:
    student: Student
    submissions: int
    last_id: int


@dataclass
class ExerciseStats:
    max_points: float
    enrolled: int = 0
    submitted: int = 0
    scored: int = 0
    """Of those who have submitted, the students with a result. The others wait for the grader or for staff."""
    passed: int = 0
    points: list[float] = field(default_factory=list)
    """As in the gradebook, with its zeros."""
    by_hand: set[int] = field(default_factory=set)
    """The ids of students whose grade, or whose latest score, is the staff's."""
    days: Counter[date] = field(default_factory=Counter)
    stuck: list[StuckStudent] = field(default_factory=list)
    not_started: list[Student] = field(default_factory=list)
    extended: list[tuple[Student, Terms]] = field(default_factory=list)
    conflicts: list[tuple[Student, Grade]] = field(default_factory=list)
    unmarked: int = 0
    """Students whose marks have yet to be given or released."""
    untimed: int = 0

    @property
    def pass_rate(self) -> float | None:
        return self.passed / self.scored if self.scored else None

    @property
    def median(self) -> float | None:
        return median(self.points) if self.points else None

    @property
    def histogram(self) -> list[int]:
        """Graded students in each tenth of the points. Full marks are in the last."""
        bands = Counter(min(_BANDS - 1, int(round(each * _BANDS / self.max_points, 6))) for each in self.points)
        return [bands[band] for band in range(_BANDS)]

    @property
    def by_day(self) -> list[tuple[date, int]]:
        """Submissions on each of the course's days, up to the last that had one."""
        if not self.days:
            return []
        last = max(self.days)
        span = max(_FEWEST_DAYS, min(_MOST_DAYS, (last - min(self.days)).days + 1))
        return [(day, self.days[day]) for day in (last - timedelta(days=back) for back in reversed(range(span)))]

    def count(self, record: StudentRecord, slug: str, zone: ZoneInfo, now: datetime) -> None:
        student, sent, grade = record.student, record.attempts[slug], record.grades[slug]
        self.enrolled += 1
        if (points := record.points(slug, now)) is not None:
            self.points.append(points)
        self.unmarked += bool(grade.unmarked)
        self.untimed += bool(grade.untimed)
        if grade.conflict:
            self.conflicts.append((student, grade))
        if record.terms[slug].extension:
            self.extended.append((student, record.terms[slug]))
        scored = [each for each in sent if each.score is not None]
        if is_by_hand := grade.is_by_hand or bool(scored and scored[-1].is_decided):
            self.by_hand.add(student.id)
        if not sent:
            if not is_by_hand:
                self.not_started.append(student)
            return
        self.submitted += 1
        self.days.update(each.received_at.astimezone(zone).date() for each in sent)
        self.scored += bool(scored or grade.override)
        if any(map(_is_pass, scored)) or (grade.override and grade.override.points >= self.max_points):
            self.passed += 1
        elif scored and not is_by_hand and _is_stuck(sent, record.attempts_left(slug)):
            self.stuck.append(StuckStudent(student, len(sent), sent[-1].id))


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


def tally(session: Session, revisions: list[Revision], zone: ZoneInfo, now: datetime) -> dict[str, ExerciseStats]:
    """By slug."""
    figures = {revision.slug: ExerciseStats(revision.settings.rubric.total) for revision in revisions}
    for record in bulk.records(session, ENROLLED):
        for slug, each in figures.items():
            each.count(record, slug, zone, now)
    return figures
