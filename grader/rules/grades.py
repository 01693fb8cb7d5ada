"""From a student's attempts to their grades. Nothing here is stored, so a changed rule needs no regrade."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from grader.rules.attempts import Attempt
from grader.rules.terms import Counting, Terms
from worker.report.model import Verdict

_NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Reckoning:
    """What one attempt is worth if it is the one that counts."""

    attempt: Attempt
    score: float
    days_late: int
    grace_days: int
    penalty: float
    """Per cent of the score."""

    @property
    def points(self) -> float:
        return round(self.score * (100 - self.penalty) / 100, 2)


@dataclass(frozen=True)
class Grade:
    counted: Reckoning | None
    undecided: tuple[Attempt, ...]
    """Attempts with no score, which could change the grade once they have one."""

    @property
    def points(self) -> float | None:
        """None, and never 0, where all that stands between the student and points is a verdict of ours."""
        if self.counted is None or (self.undecided and not self.counted.points):
            return None
        return self.counted.points


def grades(work: Iterable[tuple[Terms, Sequence[Attempt]]]) -> dict[str, Grade]:
    """One student's grades by slug. Grace days go to the exercises in the order of the student's deadlines."""
    found, spent = {}, 0
    for terms, attempts in sorted(work, key=lambda pair: (pair[0].due or _NEVER, pair[0].slug)):
        grade = found[terms.slug] = _grade(terms, attempts, terms.course.grace_days - spent)
        spent += grade.counted.grace_days if grade.counted else 0
    return found


def _grade(terms: Terms, attempts: Sequence[Attempt], grace_days: int) -> Grade:
    scored = [_reckon(terms, each, each.score, grace_days) for each in attempts if each.score is not None]
    # Code that does not compile uses no attempt, so it displaces none.
    scored = [each for each in scored if each.attempt.verdict is not Verdict.COMPILE_ERROR] or scored
    unscored = [each for each in attempts if each.score is None]
    if not scored:
        return Grade(None, tuple(unscored))
    if terms.rules.counts is Counting.LAST:
        last = max(scored, key=lambda each: each.attempt.id)
        displaces = last.attempt.verdict is not Verdict.COMPILE_ERROR
        return Grade(last, tuple(each for each in unscored if each.id > last.attempt.id or not displaces))
    best = max(scored, key=lambda each: (each.points, -each.grace_days, -each.days_late, -each.attempt.id))
    return Grade(best, () if best.points == best.attempt.max_score else tuple(unscored))


def _reckon(terms: Terms, attempt: Attempt, score: float, grace_days: int) -> Reckoning:
    days = terms.days_late(attempt.received_at)

    def spending(grace: int) -> Reckoning:
        return Reckoning(attempt, score, days, grace, min(100, (days - grace) * terms.rules.late_penalty))

    # A grace day that would earn nothing stays in the pool.
    return max(map(spending, range(min(days, grace_days) + 1)), key=lambda each: each.points)
