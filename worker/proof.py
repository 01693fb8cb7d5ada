"""A station proves itself on a known kernel, so that its own fault is never taken for a student's."""

from worker.exercise.revision import find
from worker.grading import Examiner
from worker.job import Job
from worker.report.model import CaseStatus, EngineName, Report, Verdict
from worker.station import Station

_EXERCISE = "vecadd"


def fault_of(station: Station) -> str | None:
    """With no cache, which would answer for a compiler that has since broken."""
    with Examiner(station.model_copy(update={"cache": None})) as examiner:
        report, card = examiner.grade(solution_of(_EXERCISE)), station.card
    if report.verdict is Verdict.PASSED:
        return None
    where = f"{card.name} (card {card.index})" if card else "the simulator"
    cause = "".join(f" {finding.message}" for finding in report.findings[:1])
    return f"On {where}, the solution of `{_EXERCISE}` gets the verdict {report.verdict}.{cause}"


def solution_of(slug: str) -> Job:
    revision = find(slug)
    return Job(source=revision.solution.encode(), revision=revision, seed=1)


def casts_doubt(report: Report) -> bool:
    """Whether a failing card could be behind this report: we failed, a kernel faulted, or only the card disagrees."""
    return report.verdict is Verdict.ERROR or any(
        (case.status is CaseStatus.STOPPED and EngineName.GPU in case.engines)
        or (case.status is CaseStatus.WRONG and case.engines == (EngineName.GPU,))
        for case in report.cases
    )
