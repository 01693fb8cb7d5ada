"""Times a submission and the solution in turn, in one context on one card.

Host code reaches the card through the judge, so its wall time would mostly be ours. The card's time is added up step by
step instead, whichever stream a step is in, and what the host does is measured beside it.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing.connection import Connection

from worker.cudart.experiment import Experiment
from worker.cudart.launcher import ProgramLauncher
from worker.drivers.base import Driver
from worker.drivers.choice import choose_driver
from worker.engine import Ending, Engine
from worker.exercise.settings import Case
from worker.gpu.messages import TIMED_LAUNCH_SECONDS
from worker.gpu.meter import MeteredEngine, Usage
from worker.judge.harness_runner import HarnessRunner
from worker.judge.request import JudgeRequest
from worker.model.builds import Builds
from worker.model.errors import StudentError
from worker.model.findings import Severity
from worker.model.results import JudgeResult
from worker.model.timing import Compared, Measured
from worker.ptx.outline import Outline

_RUNS_TO_SHOW, _RUNS_FOR_POINTS, _FINAL_RUNS = 7, 15, 45
_FEWEST_RUNS = 5
_ENOUGH_SECONDS = 90
"""For all the cases. Past it, a case that has had its fewest runs has no more."""


@dataclass(frozen=True)
class TimingServices:
    runner: Callable[[], Connection]
    launcher: ProgramLauncher
    use_program: Callable[..., None]
    """Chooses whose host code the launcher starts, by `is_reference`."""
    host_seconds: Callable[[], float]
    """The processor time of that host code since it was chosen."""


@dataclass
class _Runs:
    """Of one case, by one of the two."""

    usages: list[Usage] = field(default_factory=list)
    host_seconds: list[float] = field(default_factory=list)
    bytes_placed: int = 0

    def measured(self, copy_gb_per_second: float) -> Measured:
        """The first run only warms up."""
        usages = self.usages[1:]
        return Measured(
            milliseconds=tuple(each.milliseconds + each.card_bytes / copy_gb_per_second / 1e6 for each in usages),
            bytes_moved=self.bytes_placed,
            copy_gb_per_second=copy_gb_per_second,
            kernels=tuple(self.usages[0].kernels),
            launches=max(each.launches for each in usages),
            transferred_bytes=sum(each.transferred_bytes for each in usages) // len(usages),
            host_milliseconds=1000 * min(self.host_seconds),
        )


class _Timed:
    """The submission or the solution."""

    def __init__(
        self, request: JudgeRequest, builds: Builds, runner: Connection, services: TimingServices, *, is_reference: bool
    ) -> None:
        assert builds.cubin
        outlines = (Outline(ptx, builds.files) for ptx in (builds.checked, builds.optimised))
        start, unsigned = choose_driver(builds, next(outlines), next(outlines), request.settings, services.launcher)
        self.engine = MeteredEngine(runner, builds.cubin)

        def start_metered(engine: Engine, experiment: Experiment) -> Driver:
            """What the harness reads through the driver is no transfer of the timed code's."""
            driver = start(engine, experiment)
            driver.read = self.engine.not_counting()(driver.read)  # type: ignore[method-assign]
            return driver

        self._harness = HarnessRunner(request, start_metered, unsigned)
        self._services, self._is_reference, self._severities = services, is_reference, request.settings.severity

    def run(self, case: Case, variant: int, runs: _Runs) -> Ending | None:
        """How it ended, if it failed."""
        self._services.use_program(is_reference=self._is_reference)
        self.engine.usage = Usage()
        result = self._harness.run_case(case, self.engine, variant=variant)
        runs.usages.append(self.engine.usage)
        runs.host_seconds.append(self._services.host_seconds())
        runs.bytes_placed = result.bytes_placed
        has_error = any(self._severities.get(seen.code, seen.severity) is Severity.ERROR for seen in result.noticed)
        return result.ending if has_error or result.ending is not Ending.FINISHED else None


def time_in_turn(request: JudgeRequest, services: TimingServices) -> JudgeResult:
    """A case that is left out of the result could not be timed, because one before it spoilt the context."""
    settings, runner = request.settings, services.runner()
    assert request.reference
    assert settings.timed_case
    cases = [settings.timed_case, *(settings.case_with(line.case) for line in settings.rubric.speed)]
    count = _FINAL_RUNS if request.final else _RUNS_FOR_POINTS if settings.rubric.speed else _RUNS_TO_SHOW
    deadline, times = time.monotonic() + _ENOUGH_SECONDS, dict[int, Compared]()
    own_calls = _library_calls(request.builds)
    if own_calls != _library_calls(request.reference) or (own_calls and "cublas" in settings.allow):
        note = "The grader stands in for cuBLAS and for cuRAND's host functions, so it cannot time them."
        return JudgeResult(times=dict.fromkeys(map(settings.cases.index, cases), Compared(note=note)))
    try:
        own = _Timed(request, request.builds, runner, services, is_reference=False)
        reference = _Timed(request, request.reference, runner, services, is_reference=True)
        for position in dict.fromkeys(map(settings.cases.index, cases)):
            times[position], is_usable = _compare(settings.cases[position], own, reference, count, deadline)
            if not is_usable:
                break
    except StudentError:
        return JudgeResult(times=times, failure="Code that had passed could not be run.")
    return JudgeResult(times=times)


def _library_calls(builds: Builds) -> set[str]:
    """Where the exercise's own code makes them, they cost both the same."""
    return {name for name in (builds.host.calls if builds.host else ()) if name.startswith(("cublas", "curand"))}


def _compare(case: Case, own: _Timed, reference: _Timed, count: int, deadline: float) -> tuple[Compared, bool]:
    """With whether the context can still be used.

    Each run has new inputs and its outputs checked. The solution meets them second, so no answer to them lies in the
    card's memory when the submission runs. Only the warm-up, on inputs of its own, is the other way round: it shows
    that the case can be timed at all, before the submission is blamed for anything.
    """
    ours, theirs = _Runs(), _Runs()
    if ending := reference.run(case, -1, theirs):
        return _failure_of_solution(ending), ending is Ending.FINISHED
    if not theirs.usages[0].launches:
        return Compared(note="The exercise's own solution launches no kernel at this size."), True
    for number in range(1 + count):
        if ending := own.run(case, 1 + number, ours):
            return _failure_of_submission(ending, theirs.usages[0]), ending is Ending.FINISHED
        if not ours.usages[-1].launches:
            return Compared(note="It launches no kernel at this size.", failure="wrong"), True
        if number and (ending := reference.run(case, 1 + number, theirs)):
            return _failure_of_solution(ending), ending is Ending.FINISHED
        if number >= _FEWEST_RUNS and time.monotonic() > deadline:
            break
    rate = own.engine.copy_gb_per_second()
    return Compared(own=ours.measured(rate), reference=theirs.measured(rate)), True


def _failure_of_solution(ending: Ending) -> Compared:
    what = {Ending.ENDLESS: "is too slow to time", Ending.UNSUPPORTED: "runs only on the simulator"}
    return Compared(note=f"The exercise's own solution {what.get(ending, 'went wrong in a timed run')}.")


def _failure_of_submission(ending: Ending, reference: Usage) -> Compared:
    if ending is Ending.ENDLESS:
        note = "It is too slow to time without holding up other work on the card."
        return Compared(note=note, failure="slow", at_least=1000 * TIMED_LAUNCH_SECONDS / reference.milliseconds)
    if ending is Ending.UNSUPPORTED:
        return Compared(note="It uses what runs only on the simulator.")
    if ending is Ending.TOO_BIG:
        return Compared(note="The grader ran out of memory while it was timed.")
    return Compared(note="It went wrong in a timed run, with other inputs than it was graded on.", failure="wrong")
