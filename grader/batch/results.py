"""Which of a student's files counts."""

from collections.abc import Mapping
from dataclasses import dataclass

from grader.batch.handins import HandIn, Source
from worker.report.model import Report, Verdict


@dataclass(frozen=True)
class Graded:
    source: Source
    report: Report


@dataclass(frozen=True)
class Result:
    handin: HandIn
    graded: tuple[Graded, ...]
    """The one that counts is first."""

    @property
    def counted(self) -> Graded | None:
        return self.graded[0] if self.graded else None

    @property
    def verdict(self) -> Verdict:
        """With no source there may still be good work, in a PDF or a zip, so staff decide."""
        return self.counted.report.verdict if self.counted else Verdict.NEEDS_REVIEW


def result_of(handin: HandIn, reports: Mapping[bytes, Report]) -> Result:
    graded = (Graded(source, reports[source.data]) for source in handin.sources)
    return Result(handin, tuple(sorted(graded, key=_merit, reverse=True)))


def _merit(graded: Graded) -> tuple[float, int, bool]:
    report = graded.report
    # A file with no score might be worth full marks, so only full marks outrank it.
    points = report.max_score if report.score is None else report.score
    order = (Verdict.COMPILE_ERROR, Verdict.FAILED, Verdict.NEEDS_REVIEW, Verdict.ERROR, Verdict.PASSED)
    return points, order.index(report.verdict), not graded.source.late
