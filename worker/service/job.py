"""The unit of grading: everything a worker needs, and nothing about who sent it."""

from worker.exercise.revision import Revision
from worker.judge.wording import worded
from worker.model.raw_findings import RawFinding
from worker.model.report import Report, Verdict
from worker.model.source import SourceTree
from worker.model.value import Value


class Job(Value):
    sources: SourceTree
    revision: Revision
    seed: int
    """The exercise's secret."""
    practice: bool = False
    """Try the visible cases alone, and give no score."""
    timing: bool = False
    """It has passed already. Only time it."""
    final: bool = False
    """It leads a leaderboard whose deadline has passed, so time it at greater length."""


def our_failure(revision: Revision, cause: str, for_staff: str | None = None) -> Report:
    """The report for work that we could not grade. It has no score."""
    finding = worded(RawFinding.of("grader-error.failure", text=cause))
    return Report(
        exercise=revision.slug,
        revision=revision.hash,
        verdict=Verdict.ERROR,
        score=None,
        max_score=revision.settings.rubric.total,
        findings=(finding.model_copy(update={"for_staff": for_staff}),),
    )
