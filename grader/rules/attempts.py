"""Which submissions use an attempt, and whether another may be made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from grader.rules import times
from grader.rules.terms import Phase, Terms
from worker.model.report import Verdict

REFUNDED = frozenset({Verdict.COMPILE_ERROR, Verdict.ERROR})


@dataclass(frozen=True, slots=True)
class Attempt:
    """A graded submission, as the rules see it."""

    id: int
    received_at: datetime
    verdict: Verdict | None
    """None while it waits."""
    score: float | None
    max_score: float | None
    refunded: bool
    """It uses no attempt, because of its verdict now or before a regrade."""
    is_decided: bool
    """Staff gave the score. If there is none, they set the submission aside."""
    untimed: float = 0
    """The most that its speed lines may still earn."""
    markable: float = 0
    """The most that staff can give it on the lines that they mark."""
    marks: float | None = None
    """What they have given, once that is released."""
    after_closing: bool = False
    """A teammate sent it when the exercise had closed for this student."""

    def with_lines(self, untimed: float, markable: float, marks: float | None) -> Self:
        """For an attempt whose score has no marks in it yet."""
        marked = replace(self, untimed=0 if self.is_decided else untimed, markable=markable, marks=marks)
        if self.score is None or self.max_score is None:
            return marked
        return replace(marked, score=round(min(self.score + marked.marked, self.max_score), 2))

    @property
    def marked(self) -> float:
        """The part of its score that comes from marks."""
        return min(self.marks or 0, self.markable)

    @property
    def unmarked_score(self) -> float | None:
        return self.score and round(self.score - self.marked, 2)

    @property
    def unmarked(self) -> float:
        return self.markable if self.marks is None else 0

    @property
    def is_provisional(self) -> bool:
        return self.score is not None and bool(self.untimed or self.unmarked)


def may_count(terms: Terms, attempt: Attempt) -> bool:
    """One member's extension is not the others'. If they get one too, the work counts for them after all."""
    return not (attempt.after_closing and terms.closes and times.is_past(terms.closes, attempt.received_at))


def used(attempts: Iterable[Attempt]) -> int:
    """Work that waits holds an attempt until its verdict is known."""
    return sum(not attempt.refunded for attempt in attempts)


def left(terms: Terms, attempts: Iterable[Attempt]) -> int | None:
    limit = terms.rules.attempts
    return None if limit is None else max(0, limit - used(attempts))


def obstacle(terms: Terms, attempts: Sequence[Attempt], now: datetime, *, in_team: bool = False) -> str | None:
    """Why a student who can see the exercise cannot submit to it."""
    if terms.closes and terms.phase(now) is Phase.CLOSED:
        return f"This exercise closed on {times.written(terms.closes, terms.course.zone)}."
    if left(terms, attempts) != 0:
        return None
    limit = terms.rules.attempts
    who, whose = ("Your team has", "its") if in_team else ("You have", "your")
    spent = f"{who} used {whose} one attempt." if limit == 1 else f"{who} used all {limit} attempts."
    if any(attempt.verdict is None and not attempt.refunded for attempt in attempts):
        return f"{spent} Work that is still being graded gives its attempt back if it does not compile."
    return spent
