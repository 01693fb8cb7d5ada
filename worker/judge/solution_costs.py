"""Measures the exercise's own solution on each case, and finds the cases that are beyond the simulator."""

from collections.abc import Callable

from worker.engine import POISON, Buffer, Contents, Ending, Footprint, Launch, Outcome
from worker.exercise.settings import Case, ExerciseSettings
from worker.judge import budgets
from worker.judge.harness_runner import HarnessRunner
from worker.model import limits
from worker.model.raw_findings import RawFinding
from worker.model.results import SolutionCosts
from worker.model.textures import Texture
from worker.simulator.options import Budget, Options
from worker.simulator.remote import SimulatorEngine

AskCosts = Callable[[], SolutionCosts]


def measure(settings: ExerciseSettings, harness: HarnessRunner, optimised: SimulatorEngine) -> SolutionCosts:
    work, beyond_simulator, beyond_every_engine = {}, [], []
    work_left = budgets.for_the_solution()
    for case, name in zip(settings.cases, settings.case_names(), strict=True):
        budget = budgets.SMALL if case.size == "small" else max(work_left, budgets.RACE_CHECK)
        optimised.configure(Options(checks_ordering=False, budget=Budget(budget)))
        run = harness.run_case(case, optimised)
        ending, spent = run.ending, run.work
        del run  # Its arrays would count against the next run.
        if ending is Ending.FINISHED:
            work[name] = spent
            work_left -= spent if case.size != "small" else 0
        elif ending is Ending.TOO_BIG:
            beyond_simulator.append(name)
            beyond_every_engine += [] if _fits_a_card(case, harness) else [name]
    return SolutionCosts(
        work=work, beyond_simulator=tuple(beyond_simulator), beyond_every_engine=tuple(beyond_every_engine)
    )


def _fits_a_card(case: Case, harness: HarnessRunner) -> bool:
    """Whichever engine runs a case, its data passes through the judge, and host code has the same limits."""
    run = harness.run_case(case, _IdleEngine())
    return run.ending is not Ending.TOO_BIG and all(seen.kind != "api-error.device-memory" for seen in run.noticed)


class _IdleEngine:
    """Keeps no data and runs no kernel, so that a run on it meets only the limits that a card has too."""

    def __init__(self) -> None:
        self._next = limits.MAPPED.stop
        self._symbols: dict[str, int] = {}

    def reset(self) -> None:
        pass

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        return self._reserve(buffer.size)

    def bind(self, texture: Texture) -> int:
        return self._reserve(0)

    def unbind(self, handle: int) -> None:
        pass

    def free(self, address: int) -> None:
        pass

    def locate(self, symbol: str) -> int:
        return self._symbols.setdefault(symbol, self._reserve(limits.DEVICE_BYTES))

    def write(self, address: int, data: bytes) -> None:
        pass

    def scatter(self, where: Footprint, data: bytes, error: RawFinding | None = None) -> None:
        pass

    def copy(self, target: int, source: int, size: int) -> None:
        pass

    def read(self, address: int, size: int) -> Contents:
        return Contents(bytes([POISON]) * size)

    def launch(self, launch: Launch) -> Outcome:
        fits = all(extent <= most for extent, most in zip(launch.grid, limits.MAX_GRID, strict=True))
        return Outcome(Ending.FINISHED if fits else Ending.TOO_BIG)

    def _reserve(self, size: int) -> int:
        address, self._next = self._next, self._next + (size // limits.MIB + 2) * limits.MIB
        return address
