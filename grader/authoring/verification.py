"""Testing an exercise's tests: the solution must pass, and the starter, the mistakes and mutants must not."""

from collections.abc import Iterable, Iterator
from typing import Literal

from grader.authoring.mutants import Mutant, mutants_of
from grader.pool import run_all
from worker.exercise.revision import Revision
from worker.exercise.settings import Mistake
from worker.model.findings import Severity
from worker.model.report import CaseStatus, Report, Verdict
from worker.model.results import JudgeResult, SolutionCosts
from worker.model.source import SourceTree
from worker.model.value import Value
from worker.service.environment import WorkerEnvironment, cores
from worker.service.job import Job
from worker.service.job_runner import report_on

_SEED = 1
_OTHER_SEEDS = (2, 3)
"""A course has a secret seed of its own, so a solution must not depend on luck with one."""


class Check(Value):
    outcome: Literal["ok", "warning", "fault"]
    told: str
    """The message. The name is part of the JSON that `exercise verify` prints."""


class Survivor(Value):
    line: int
    change: str
    verdict: Verdict


class Verification(Value):
    exercise: str
    checks: tuple[Check, ...]
    mutants: int = 0
    """Of those that compile."""
    survivors: tuple[Survivor, ...] = ()
    gpu_cases: tuple[str, ...] = ()
    """Those on which the solution is beyond the simulator."""

    @property
    def faults(self) -> list[str]:
        return [check.told for check in self.checks if check.outcome == "fault"]


def verify(revision: Revision, environment: WorkerEnvironment, *, thorough: bool) -> Verification:
    """With `thorough`, mutants and other seeds are tried too."""

    def job(source: str, seed: int = _SEED) -> Job:
        return Job(sources=SourceTree.of(source.encode()), revision=revision, seed=seed)

    def judge_all(jobs: Iterable[Job]) -> dict[tuple[bytes, int], JudgeResult]:
        finished = run_all(jobs, environment, simulate=True, processes=cores())
        return {(each.sources.main, each.seed): result for each, result in finished}

    def report(source: str, seed: int = _SEED) -> Report:
        return report_on(job(source, seed), environment, judged[source.encode(), seed])

    mistakes = {f"mistakes/{name}.cu": mistake for name, mistake in revision.settings.mistakes.items()}
    judged = judge_all(job(revision.files[name]) for name in ("solution.cu", "starter.cu", *mistakes))
    solved = report(revision.solution)
    if (solution := _solution(solved)).outcome == "fault":
        return Verification(exercise=revision.slug, checks=(solution,))
    of_solution = judged[revision.solution.encode(), _SEED]
    costs = of_solution.costs or SolutionCosts()
    gpu_cases = tuple(name for name in costs.beyond_simulator if name not in costs.beyond_every_engine)
    checks = [
        solution,
        *_sizes(solved, gpu_cases, costs.beyond_every_engine),
        _zeros(solved, of_solution.lax_cases),
        _starter(report(revision.starter)),
        *(_mistake(name, mistake, report(revision.files[name])) for name, mistake in mistakes.items()),
    ]
    if not thorough:
        return Verification(exercise=revision.slug, checks=tuple(checks), gpu_cases=gpu_cases)

    mutants = mutants_of(revision.solution)
    judged |= judge_all([*(job(revision.solution, s) for s in _OTHER_SEEDS), *(job(each.source) for each in mutants)])
    checks += [_solution(report(revision.solution, seed), f" with seed {seed}") for seed in _OTHER_SEEDS]
    graded = [(each, got) for each in mutants if (got := report(each.source)).verdict is not Verdict.COMPILE_ERROR]
    return Verification(
        exercise=revision.slug,
        checks=(*checks, *_broken_by(graded)),
        gpu_cases=gpu_cases,
        mutants=len(graded),
        survivors=tuple(
            Survivor(line=each.line, change=each.change, verdict=got.verdict)
            for each, got in graded
            if got.verdict is not Verdict.FAILED
        ),
    )


def _solution(report: Report, how: str = "") -> Check:
    if report.has_lost_no_points:
        return Check(outcome="ok", told=f"solution.cu gets full marks{how}.")
    score = f", with {report.score:g} of {report.max_score:g}" if report.verdict is Verdict.PASSED else ""
    text = f"solution.cu must get full marks{how}, and the verdict is {report.verdict}{score}. {_cause(report)}"
    return Check(outcome="fault", told=text)


def gpu_notice(cases: Iterable[str]) -> str:
    return (
        f"The solution is too big for the simulator, so a GPU is needed for: {'; '.join(cases)}. In a course with GPU "
        "workers, submissions wait for one. Elsewhere they are graded on the other cases, and each report says so."
    )


def _sizes(solved: Report, gpu_cases: tuple[str, ...], too_big: tuple[str, ...]) -> Iterator[Check]:
    if too_big:
        text = f"No engine can hold these cases, not even a GPU: {'; '.join(too_big)}. Make them smaller."
        yield Check(outcome="fault", told=text)
    if gpu_cases:
        untried = " The solution has not been tried there: verify it on a machine with a GPU." * solved.needs_gpu
        yield Check(outcome="warning", told=gpu_notice(gpu_cases) + untried)


def _zeros(report: Report, lax: tuple[str, ...]) -> Check:
    if not lax:
        return Check(outcome="ok", told="Outputs of all zeros are wrong in every case.")
    if len(lax) == sum(case.status is CaseStatus.RIGHT for case in report.cases):
        return Check(outcome="fault", told="Outputs of all zeros would pass. Check the inputs and the tolerance.")
    return Check(outcome="warning", told=f"Outputs of all zeros would earn points, in: {'; '.join(lax)}.")


def _starter(report: Report) -> Check:
    if report.verdict is Verdict.PASSED:
        return Check(outcome="fault", told="starter.cu passes, and it must not.")
    if report.verdict is Verdict.FAILED:
        return Check(outcome="ok", told="starter.cu does not pass.")
    text = f"starter.cu gets the verdict {report.verdict}. {_cause(report)}"
    return Check(outcome="fault" if report.verdict is Verdict.ERROR else "warning", told=text)


def _mistake(name: str, mistake: Mistake, report: Report) -> Check:
    drawn = [finding for finding in report.findings if finding.code is mistake.finding]
    if any(mistake.hint in (finding.hint or "") for finding in drawn):
        return Check(outcome="ok", told=f"{name} draws {mistake.finding}.")
    if drawn:
        text = f'{name} draws {mistake.finding}, but without "{mistake.hint}" in its hint: {drawn[0].hint}'
    else:
        text = f"{name} must draw {mistake.finding}, and the verdict is {report.verdict}. {_cause(report)}"
    return Check(outcome="fault", told=text.strip())


def _broken_by(graded: list[tuple[Mutant, Report]]) -> Iterator[Check]:
    """A harness that breaks on a wrong answer would leave that student with no result."""
    for mutant, report in graded:
        if report.verdict is Verdict.ERROR:
            text = f"Grading fails for solution.cu with {mutant.change} on line {mutant.line}. {_cause(report)}"
            yield Check(outcome="fault", told=text)


def _cause(report: Report) -> str:
    errors = [finding for finding in report.findings if finding.severity is Severity.ERROR]
    first = next(iter(errors or report.findings), None)
    return f"{first.code}{f' on line {first.line}' if first.line else ''}: {first.message}" if first else ""
