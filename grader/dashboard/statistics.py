"""How one exercise is going, worked out from the class's records."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from statistics import median
from zoneinfo import ZoneInfo

from grader.grades.book import Record
from worker.report.model import Verdict

STUCK_AFTER = 3
_BANDS = 10
_DAYS_SHOWN = 60


@dataclass(frozen=True)
class Statistics:
    enrolled: int
    passed: int
    median: float | None
    histogram: list[int]
    """Graded students in each tenth of the points. Full marks are in the last."""
    stuck: list[Record]
    not_started: list[Record]

    @property
    def submitted(self) -> int:
        return self.enrolled - len(self.not_started)

    @property
    def pass_rate(self) -> float | None:
        """Of those who have submitted."""
        return self.passed / self.submitted if self.submitted else None


def statistics(records: list[Record], slug: str, max_points: float) -> Statistics:
    points = [each for record in records if (each := record.grades[slug].points) is not None]
    bands = Counter(min(_BANDS - 1, int(each * _BANDS / max_points)) for each in points)
    not_passed = [each for each in records if all(sent.verdict is not Verdict.PASSED for sent in each.attempts[slug])]
    return Statistics(
        enrolled=len(records),
        passed=len(records) - len(not_passed),
        median=median(points) if points else None,
        histogram=[bands[band] for band in range(_BANDS)],
        stuck=sorted(
            (each for each in not_passed if _is_stuck(each, slug)), key=lambda each: -len(each.attempts[slug])
        ),
        not_started=[record for record in records if not record.attempts[slug]],
    )


def by_day(records: list[Record], slug: str, zone: ZoneInfo) -> list[tuple[date, int]]:
    """Submissions on each of the course's days, for up to two months before the last."""
    moments: list[datetime] = [sent.received_at for record in records for sent in record.attempts[slug]]
    days = Counter(moment.astimezone(zone).date() for moment in moments)
    if not days:
        return []
    span = max(7, min(_DAYS_SHOWN, (max(days) - min(days)).days + 1))
    return [(day, days[day]) for day in (max(days) - timedelta(days=back) for back in reversed(range(span)))]


def _is_stuck(record: Record, slug: str) -> bool:
    failures = sum(sent.verdict in (Verdict.FAILED, Verdict.COMPILE_ERROR) for sent in record.attempts[slug])
    return failures >= STUCK_AFTER or (failures > 0 and record.attempts_left(slug) == 0)
