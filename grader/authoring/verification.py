"""Testing an exercise's tests: the solution must pass, and the starter, the mistakes and mutants must not."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from grader.authoring.forgeries import forgeries_of
from grader.authoring.mutants import Mutant, mutants_of
from grader.pool import run_all
from worker.exercise.revision import Revision
from worker.exercise.settings import Mistake
from worker.model.findings import Severity
from worker.model.report import CaseStatus, Report, Verdict
from worker.model.results import JudgeResult, SolutionCosts
from worker.model.source import MAIN_FILE, SourceTree
from worker.model.value import Value
from worker.service.environment import WorkerEnvironment, cores
from worker.service.job import Job
from worker.service.job_runner import report_on

_LISTED = 20
_SEED = 1
_OTHER_SEEDS = (2, 3)
"""A course has a secret seed of its own, so a solution must not depend on luck with one."""


class Check(Value):
    outcome: Literal["ok", "warning", "fault"]
    told: str
    """The message. The name is part of the JSON that `exercise verify` prints."""


class Survivor(Value):
    file: str
    """Its path in the folder."""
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


class _Grading:
    """Grades hand-ins side by side, and each only once."""

    def __init__(self, revision: Revision, environment: WorkerEnvironment) -> None:
        self._revision, self._environment = revision, environment
        self._judged: dict[str, JudgeResult] = {}

    def job(self, files: dict[str, str], seed: int = _SEED) -> Job:
        sources = SourceTree(files={name: text.encode() for name, text in files.items()})
        return Job(sources=sources, revision=self._revision, seed=seed)

    def run(self, jobs: Iterable[Job]) -> None:
        finished = run_all(jobs, self._environment, simulate=True, processes=cores())
        self._judged |= {self._key(job): result for job, result in finished}

    def judged(self, job: Job) -> JudgeResult:
        return self._judged[self._key(job)]

    def report(self, files: dict[str, str], seed: int = _SEED) -> Report:
        return report_on(job := self.job(files, seed), self._environment, self.judged(job))

    @staticmethod
    def _key(job: Job) -> str:
        return repr((job.seed, job.sources.files))


def verify(
    revision: Revision, environment: WorkerEnvironment, *, thorough: bool, unused: Sequence[str] = ()
) -> Verification:
    """With `thorough`, mutants and other seeds are tried too. `unused` are files that lie idle in its folder."""
    grading, solution, label = _Grading(revision, environment), revision.solution_files, revision.path_of
    mistakes = {f"mistakes/{name}": mistake for name, mistake in revision.settings.mistakes.items()}
    grading.run(grading.job(revision.handed_in(name)) for name in ("solution", "starter", *mistakes))
    solved, of_solution = grading.report(solution), grading.judged(grading.job(solution))
    if (first := _solution(label("solution"), solved)).outcome == "fault":
        return Verification(exercise=revision.slug, checks=(first, *_unused(unused)))
    costs = of_solution.costs or SolutionCosts()
    gpu_cases = tuple(name for name in costs.beyond_simulator if name not in costs.beyond_every_engine)
    checks = [
        first,
        *_sizes(solved, gpu_cases, costs.beyond_every_engine),
        _zeros(solved, of_solution.lax_cases),
        _starter(label("starter"), grading.report(revision.starter_files)),
        *(_mistake(label(name), each, grading.report(revision.handed_in(name))) for name, each in mistakes.items()),
        *(_forgeries(revision, grading, solved) if revision.settings.program else ()),
        *_unused([*unused, *(f"data/{name}" for name in revision.data if name not in of_solution.data_read)]),
    ]
    if not thorough:
        return Verification(exercise=revision.slug, checks=tuple(checks), gpu_cases=gpu_cases)

    mutants = [(name, each) for name, text in solution.items() for each in mutants_of(text)]
    mutated = [solution | {name: each.source} for name, each in mutants]
    grading.run([*(grading.job(solution, seed) for seed in _OTHER_SEEDS), *map(grading.job, mutated)])
    checks += [_solution(label("solution"), grading.report(solution, n), f" with seed {n}") for n in _OTHER_SEEDS]
    graded = [
        (label("solution", name), each, report)
        for (name, each), report in zip(mutants, map(grading.report, mutated), strict=True)
        if report.verdict is not Verdict.COMPILE_ERROR
    ]
    return Verification(
        exercise=revision.slug,
        checks=(*checks, *_broken_by(graded)),
        gpu_cases=gpu_cases,
        mutants=len(graded),
        survivors=tuple(
            Survivor(file=file, line=each.line, change=each.change, verdict=got.verdict)
            for file, each, got in graded
            if got.verdict is not Verdict.FAILED
        ),
    )


def _solution(name: str, report: Report, how: str = "") -> Check:
    if report.has_lost_no_points:
        return Check(outcome="ok", told=f"{name} gets full marks{how}.")
    score = f", with {report.score:g} of {report.max_score:g}" if report.verdict is Verdict.PASSED else ""
    text = f"{name} must get full marks{how}, and the verdict is {report.verdict}{score}. {_cause(report)}"
    return Check(outcome="fault", told=text)


def _forgeries(revision: Revision, grading: _Grading, solved: Report) -> Iterator[Check]:
    forgeries = list(forgeries_of(revision, solved.cases[0].printed))
    grading.run(grading.job(each.files) for each in forgeries)
    advice = "Have the program give its results, from random inputs, and compare all of them in the harness."
    for does, files in forgeries:
        match (report := grading.report(files)).verdict:
            case Verdict.PASSED:
                yield Check(outcome="fault", told=f"A file that {does} passes. {advice}")
            case Verdict.NEEDS_REVIEW:
                text = f"A file that {does} is left to staff, and with busier kernels would pass. {advice}"
                yield Check(outcome="warning", told=text)
            case Verdict.ERROR:
                yield Check(outcome="warning", told=f"A file that {does} gets no grade. {_cause(report)}")
            case Verdict.COMPILE_ERROR:
                yield Check(outcome="warning", told=f"A file that {does} could not be tried. {_cause(report)}")
            case _:
                yield Check(outcome="ok", told=f"A file that {does} does not pass.")


def _unused(names: Sequence[str]) -> Iterator[Check]:
    if names:
        yield Check(outcome="warning", told=unused_notice(names))


def unused_notice(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return (
        f"Nothing uses {', '.join(names[:_LISTED])}{more}. Files that are built belong in provided/ or private/, "
        "and those that the harness reads with trial.data() in data/."
    )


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


def _starter(name: str, report: Report) -> Check:
    if report.verdict is Verdict.PASSED:
        return Check(outcome="fault", told=f"{name} passes, and it must not.")
    if report.verdict is Verdict.FAILED:
        return Check(outcome="ok", told=f"{name} does not pass.")
    text = f"{name} gets the verdict {report.verdict}. {_cause(report)}"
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


def _broken_by(graded: list[tuple[str, Mutant, Report]]) -> Iterator[Check]:
    """A harness that breaks on a wrong answer would leave that student with no result."""
    for file, mutant, report in graded:
        if report.verdict is Verdict.ERROR:
            text = f"Grading fails for {file} with {mutant.change} on line {mutant.line}. {_cause(report)}"
            yield Check(outcome="fault", told=text)


def _cause(report: Report) -> str:
    errors = [finding for finding in report.findings if finding.severity is Severity.ERROR]
    first = next(iter(errors or report.findings), None)
    if not first:
        return ""
    place = f" on line {first.line}" * bool(first.line) + f" of {first.file}" * (first.file not in (None, MAIN_FILE))
    return f"{first.code}{place}: {first.for_staff or first.message}"
