"""Grades a known kernel, so that a fault of this machine's is never taken for a student's."""

from worker.exercise.revision import find
from worker.model.report import EngineName, Report, Verdict
from worker.service.environment import WorkerEnvironment
from worker.service.job import Job
from worker.service.job_runner import JobRunner

_EXERCISE = "vecadd"


def fault_of(environment: WorkerEnvironment) -> str | None:
    """With no cache, which would answer for a compiler that has since broken."""
    with JobRunner(environment.model_copy(update={"cache": None})) as job_runner:
        report, card = job_runner.grade(solution_of(_EXERCISE)), environment.card
    if report.verdict is Verdict.PASSED:
        return None
    where = f"{card.name} (card {card.index})" if card else "the simulator"
    cause = "".join(f" {finding.message}" for finding in report.findings[:1])
    return f"On {where}, the solution of `{_EXERCISE}` gets the verdict {report.verdict}.{cause}"


def solution_of(slug: str) -> Job:
    revision = find(slug)
    return Job(sources=revision.sources("solution"), revision=revision, seed=1)


def casts_doubt(report: Report) -> bool:
    """Whether a failing card could be behind this report: we failed, or a case went wrong only on the card."""
    return report.verdict is Verdict.ERROR or any(case.failed_on is EngineName.GPU for case in report.cases)
