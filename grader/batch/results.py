"""Which of a student's files counts, and when its score would be a guess."""

from collections.abc import Mapping
from dataclasses import dataclass

from grader.batch.work import Answer, StudentWork
from worker.model.report import Report, Verdict


@dataclass(frozen=True)
class GradedFile:
    source: Answer
    report: Report


@dataclass(frozen=True)
class StudentResult:
    handin: StudentWork
    graded: tuple[GradedFile, ...]
    """The one that counts is first."""

    @property
    def counted(self) -> GradedFile | None:
        return self.graded[0] if self.graded else None

    @property
    def doubt(self) -> str | None:
        """Why the work may be worth more than the best of its files earned alone."""
        if not self.counted or self.counted.report.score is None or self.counted.report.has_lost_no_points:
            return None
        broken = [each.source for each in self.graded if each.report.verdict is Verdict.COMPILE_ERROR]
        for source in broken:
            if source.includes:
                return f"{source.path.name} includes {source.includes[0]}, which was not graded with it."
        if broken and len({each.source.contents for each in self.graded}) > 1:
            return f"{broken[0].path.name} does not compile alone, and may be part of a program of several files."
        if self.handin.ungraded:
            return f"The work may be in {self.handin.ungraded[0].name}, which was not graded."
        return None

    @property
    def verdict(self) -> Verdict:
        """With no source there may still be good work, in a PDF, say, so staff decide."""
        return self.counted.report.verdict if self.counted and not self.doubt else Verdict.NEEDS_REVIEW


def result_of(handin: StudentWork, reports: Mapping[Answer, Report]) -> StudentResult:
    graded = (GradedFile(source, reports[source]) for source in handin.sources)
    return StudentResult(handin, tuple(sorted(graded, key=_merit, reverse=True)))


def _merit(graded: GradedFile) -> tuple[float, int, bool]:
    report = graded.report
    # A file with no score might be worth full marks, so only full marks outrank it.
    points = report.max_score if report.score is None else report.score + report.pending_points()
    order = (Verdict.COMPILE_ERROR, Verdict.FAILED, Verdict.NEEDS_REVIEW, Verdict.ERROR, Verdict.PASSED)
    return points, order.index(report.verdict), not graded.source.late
