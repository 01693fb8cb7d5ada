"""From a student's attempts to their grades. Nothing here is stored, so a changed rule needs no regrade."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from grader.rules.attempts import Attempt, may_count
from grader.rules.terms import Counting, Override, Phase, Terms
from worker.model.report import Verdict

_NEVER = datetime.max.replace(tzinfo=UTC)


class ScoredAttempt(NamedTuple):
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
    counted: ScoredAttempt | None
    undecided: tuple[Attempt, ...]
    """Attempts with no score, which could change the grade once they have one."""
    top_score: float | None = None
    override: Override | None = None
    conflict: ScoredAttempt | None = None
    """An attempt that is worth more than the override, and that staff had not seen when they set it."""
    scored: tuple[ScoredAttempt, ...] = ()
    """What each attempt with a score is worth if it is the one that counts."""
    to_mark: Attempt | None = None
    """The one attempt that staff mark, whether or not they have."""
    untimed: tuple[Attempt, ...] = ()
    """Attempts whose points for speed could change the grade."""

    @property
    def unmarked(self) -> Attempt | None:
        """The attempt whose marks have yet to be given or released."""
        return self.to_mark if self.to_mark and self.to_mark.unmarked else None

    @property
    def has_pending_lines(self) -> bool:
        return bool(self.untimed or self.unmarked)

    @property
    def is_provisional(self) -> bool:
        return bool(self.undecided) or self.has_pending_lines

    @property
    def points(self) -> float | None:
        """None, not 0, if the student has no points yet but may still get some."""
        if self.override:
            return self.override.points
        if self.counted is None or (self.is_provisional and not self.counted.points):
            return None
        return self.counted.points

    @property
    def is_by_attempt(self) -> bool:
        return self.points is not None and not self.override

    @property
    def is_by_hand(self) -> bool:
        """Staff set it, by an override or by scoring the attempt that counts."""
        return bool(self.override or (self.is_by_attempt and self.counted and self.counted.attempt.is_decided))

    @property
    def grace_days(self) -> int:
        return self.counted.grace_days if self.counted and not self.override else 0

    def final(self, phase: Phase) -> float | None:
        """For a total or an export, in which an exercise that closed with nothing to judge is 0."""
        return 0 if self.points is None and phase is Phase.CLOSED and not self.is_provisional else self.points


def grades(work: Iterable[tuple[Terms, Sequence[Attempt]]]) -> dict[str, Grade]:
    """One student's grades by slug. Grace days go to the exercises in the order of the student's deadlines."""
    found, spent = {}, 0
    for terms, attempts in sorted(work, key=lambda pair: (pair[0].due or _NEVER, pair[0].slug)):
        # An exercise that is not in the total must not take grace days from one that is.
        grace_days = terms.course.grace_days - spent if terms.rules.is_in_total else 0
        found[terms.slug] = _grade(terms, [each for each in attempts if may_count(terms, each)], grace_days)
        spent += found[terms.slug].grace_days
    return found


def _grade(terms: Terms, attempts: Sequence[Attempt], grace_days: int) -> Grade:
    scored = [_score(terms, each, each.score, grace_days) for each in attempts if each.score is not None]
    unscored = [each for each in attempts if each.score is None and not each.is_decided]
    counted, undecided = _choose(terms.rules.counts, scored, unscored)
    top_score = max((each.score for each in scored), default=None)
    if (override := terms.override) is None:
        to_mark, untimed = _pending(terms, scored, counted, grace_days)
        return Grade(counted, tuple(undecided), top_score, scored=tuple(scored), to_mark=to_mark, untimed=untimed)
    unseen = (
        each for each in scored if each.attempt.received_at > override.at or each.score > (override.score_then or 0)
    )
    better = max((each for each in unseen if each.points > override.points), key=lambda each: each.points, default=None)
    return Grade(counted, (), top_score, override, better, tuple(scored))


def _choose(
    counts: Counting, scored: list[ScoredAttempt], unscored: list[Attempt]
) -> tuple[ScoredAttempt | None, list[Attempt]]:
    """The attempt that counts, and those that still might."""
    compiled = _compiled(scored)
    if not scored:
        return None, unscored
    if counts is Counting.LAST:
        last = max(compiled or scored, key=lambda each: each.attempt.id)
        return last, [each for each in unscored if each.id > last.attempt.id or not compiled]
    best = max(compiled or scored, key=lambda each: (each.points, -each.grace_days, -each.days_late, -each.attempt.id))
    return best, [] if best.points == best.attempt.max_score else unscored


def _compiled(scored: list[ScoredAttempt]) -> list[ScoredAttempt]:
    """Code that does not compile uses no attempt, so it displaces none."""
    return [each for each in scored if each.attempt.verdict is not Verdict.COMPILE_ERROR or each.attempt.is_decided]


def _pending(
    terms: Terms, scored: list[ScoredAttempt], counted: ScoredAttempt | None, grace_days: int
) -> tuple[Attempt | None, tuple[Attempt, ...]]:
    """The attempt to mark, and those whose timing could change the grade.

    Staff mark the one that would count if every attempt got all its marks, and of equals the latest. So the choice
    does not depend on any marks, and nobody is marked twice unless they submit again.
    """
    if counted is None or not any(each.attempt.untimed or each.attempt.markable for each in scored):
        return None, ()
    rivals = [counted] if terms.rules.counts is Counting.LAST else _compiled(scored) or scored

    def worth(each: ScoredAttempt, more: float) -> float:
        return _score(terms, each.attempt, each.score + each.attempt.untimed + more, grace_days).points

    chosen = max(rivals, key=lambda each: (worth(each, each.attempt.markable - each.attempt.marked), each.attempt.id))
    untimed = (
        each.attempt
        for each in rivals
        if each.attempt.untimed and worth(each, each.attempt.unmarked * (each is chosen)) > counted.points
    )
    return chosen.attempt if chosen.attempt.markable else None, tuple(untimed)


def _score(terms: Terms, attempt: Attempt, score: float, grace_days: int) -> ScoredAttempt:
    days = terms.days_late(attempt.received_at)
    if not days:
        return ScoredAttempt(attempt, score, 0, 0, 0)

    def spending(grace: int) -> ScoredAttempt:
        return ScoredAttempt(attempt, score, days, grace, min(100, (days - grace) * terms.rules.late_penalty))

    # A grace day that would earn nothing stays in the pool.
    return max(map(spending, range(min(days, grace_days) + 1)), key=lambda each: each.points)
