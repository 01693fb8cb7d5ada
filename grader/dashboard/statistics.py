"""How each exercise is going, tallied from the class's records in one pass."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import median
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from grader.grades import book
from grader.grades.book import Record
from grader.roster.students import ENROLLED, Student
from grader.rules.grades import Grade
from grader.rules.terms import Terms
from worker.exercise.revision import Revision
from worker.report.model import Verdict

STUCK_AFTER = 3
_BANDS = 10
_FEWEST_DAYS, _MOST_DAYS = 7, 60


@dataclass(frozen=True)
class Stuck:
    student: Student
    submissions: int
    last_id: int


@dataclass
class Figures:
    max_points: float
    submitted: int = 0
    passed: int = 0
    points: list[float] = field(default_factory=list)
    days: Counter[date] = field(default_factory=Counter)
    stuck: list[Stuck] = field(default_factory=list)
    not_started: list[Student] = field(default_factory=list)
    extended: list[tuple[Student, Terms]] = field(default_factory=list)
    conflicts: list[tuple[Student, Grade]] = field(default_factory=list)

    @property
    def enrolled(self) -> int:
        return self.submitted + len(self.not_started)

    @property
    def pass_rate(self) -> float | None:
        """Of those who have submitted."""
        return self.passed / self.submitted if self.submitted else None

    @property
    def median(self) -> float | None:
        return median(self.points) if self.points else None

    @property
    def histogram(self) -> list[int]:
        """Graded students in each tenth of the points. Full marks are in the last."""
        bands = Counter(min(_BANDS - 1, int(each * _BANDS / self.max_points)) for each in self.points)
        return [bands[band] for band in range(_BANDS)]

    @property
    def by_day(self) -> list[tuple[date, int]]:
        """Submissions on each of the course's days, up to the last that had one."""
        if not self.days:
            return []
        last = max(self.days)
        span = max(_FEWEST_DAYS, min(_MOST_DAYS, (last - min(self.days)).days + 1))
        return [(day, self.days[day]) for day in (last - timedelta(days=back) for back in reversed(range(span)))]

    def count(self, record: Record, slug: str, zone: ZoneInfo) -> None:
        student, sent, grade = record.student, record.attempts[slug], record.grades[slug]
        if grade.points is not None:
            self.points.append(grade.points)
        if grade.conflict:
            self.conflicts.append((student, grade))
        if record.terms[slug].extension:
            self.extended.append((student, record.terms[slug]))
        if not sent:
            self.not_started.append(student)
            return
        self.submitted += 1
        self.days.update(each.received_at.astimezone(zone).date() for each in sent)
        verdicts = Counter(each.verdict for each in sent)
        failures = verdicts[Verdict.FAILED] + verdicts[Verdict.COMPILE_ERROR]
        if verdicts[Verdict.PASSED]:
            self.passed += 1
        elif failures >= STUCK_AFTER or (failures and record.attempts_left(slug) == 0):
            self.stuck.append(Stuck(student, len(sent), sent[-1].id))


def tally(session: Session, revisions: list[Revision], zone: ZoneInfo) -> dict[str, Figures]:
    """By slug."""
    figures = {revision.slug: Figures(revision.settings.rubric.total) for revision in revisions}
    for record in book.records(session, ENROLLED):
        for slug, each in figures.items():
            each.count(record, slug, zone)
    return figures
