"""The simulator behind the judge's engine interface."""

from dataclasses import dataclass

import numpy as np

from worker.exercise.settings import Count
from worker.judge.engine import MAX_PRINTED, Buffer, Contents, Ending, Launch, Outcome
from worker.report.causes import Noticed
from worker.report.findings import Code, Finding, Severity
from worker.simulate.checkers.barriers import Barriers
from worker.simulate.checkers.base import Checker
from worker.simulate.checkers.bounds import Bounds
from worker.simulate.checkers.masks import Masks
from worker.simulate.checkers.races.checker import Races
from worker.simulate.checkers.termination import Termination
from worker.simulate.checkers.traffic import Traffic
from worker.simulate.checkers.undefined import UndefinedValues
from worker.simulate.machine.allocation import Allocation
from worker.simulate.machine.calls import Routines
from worker.simulate.machine.grid import Grid
from worker.simulate.machine.memory import Memory
from worker.simulate.machine.progress import Budget
from worker.simulate.machine.scheduler import Scheduler
from worker.simulate.machine.shape import Shape
from worker.simulate.machine.stops import Endless, Stop, TooBig, Unsupported
from worker.simulate.program.addresses import SLOT_BITS, address_of
from worker.simulate.program.program import Program
from worker.simulate.ptx.debug_info import Declared, Type

WORK = 12_000_000_000
"""For a case that has to be simulated; see `progress.OVERHEAD` for the unit."""
WORK_IF_OPTIONAL = 4_000_000_000
THREAD_LIMIT = 250_000
"""Instructions of the optimised build, for one thread."""


@dataclass
class Options:
    checks_ordering: bool
    """Races and barriers. The optimiser moves accesses and copies barriers, so normally only under -G."""
    backwards: bool = False
    budget: Budget = Budget(WORK, THREAD_LIMIT)  # noqa: RUF009


class Simulator:
    def __init__(self, program: Program, kernel: str) -> None:
        self.options = Options(checks_ordering=program.module.is_debug)
        self._program, self._kernel = program, program.module.functions[kernel]
        self._routines = Routines(program)
        self.reset()

    def reset(self) -> None:
        self._memory = Memory(self._program, tracks_undefined=self._program.module.is_debug)
        self._store_lines: dict[Allocation, int | None] = {}

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        element = Type(buffer.element, buffer.element_size, is_scalar=True)
        allocation = self._memory.add_buffer(Declared(buffer.name, element.array(buffer.count)), data)
        allocation.is_input = buffer.is_input
        return address_of(allocation.slot)

    def read(self, address: int) -> Contents:
        buffer = self._memory.at(address >> SLOT_BITS)
        written = None
        if buffer.known is not None:
            written = (buffer.known != 0) if buffer.origins is None else (buffer.known != 0) | (buffer.origins != 0)
            written = written[: buffer.size]
        return Contents(buffer.data[: buffer.size].tobytes(), written, self._store_lines.get(buffer))

    def launch(self, launch: Launch) -> Outcome:
        shape, options = Shape(launch.grid, launch.block, launch.shared_bytes), self.options
        if shape.block_size > (self._kernel.max_threads or shape.block_size):
            return Outcome(Ending.FAULTED, (Noticed(finding=_over_launch_bounds(self._kernel.max_threads, shape)),))
        traffic = Traffic(shape)
        checkers: list[Checker] = [traffic, Bounds(shape), Masks(shape), Termination(shape), UndefinedValues(shape)]
        if options.checks_ordering:
            checkers += [Barriers(shape), Races(shape, backwards=options.backwards)]
        grid = Grid(shape, self._memory, checkers, budget=options.budget, backwards=options.backwards)
        stop = self._run(grid, launch)
        self._store_lines |= {buffer: site.line for buffer, site in traffic.last_stores.items()}
        if stop is None:
            self._tell_undefined_outputs(grid)

        noticed: list[Noticed] = []
        for checker in checkers:
            try:
                for each in checker.conclude(grid.tick(), stop):
                    noticed.append(each)
            except (TooBig, MemoryError):
                stop = stop or TooBig("memory accesses")
        if isinstance(stop, Unsupported):
            noticed.append(Noticed(finding=_unsupported(stop)))
        printed = bytes(grid.printed[:MAX_PRINTED]).decode(errors="replace")
        counts = {
            Count.GLOBAL_ATOMICS: traffic.global_atomics,
            Count.LONGEST_THREAD: int(grid.progress.instructions.max()),
        }
        return Outcome(_ending(stop), tuple(noticed), printed, counts)

    def _run(self, grid: Grid, launch: Launch) -> Stop | None:
        try:
            with np.errstate(all="ignore"):
                self._memory.begin_launch(grid.shape)
                for parameter, value in zip(self._kernel.parameters, launch.arguments, strict=True):
                    self._memory.at(self._program.slot(parameter)).data[: len(value)] = np.frombuffer(value, np.uint8)
                Scheduler(grid, self._routines).run(self._kernel.name)
        except Stop as stop:
            return stop.with_traceback(None)
        except MemoryError:
            return TooBig("memory")
        return None

    def _tell_undefined_outputs(self, grid: Grid) -> None:
        for buffer in self._memory.buffers:
            if buffer.origins is not None:
                for origin in np.unique(buffer.origins[buffer.origins != 0]).tolist():
                    grid.tell_undefined(origin, "output", self._store_lines.get(buffer), None)


def _ending(stop: Stop | None) -> Ending:
    match stop:
        case None:
            return Ending.FINISHED
        case Endless():
            return Ending.OVER_BUDGET if stop.limit else Ending.ENDLESS
        case TooBig():
            return Ending.TOO_BIG
        case Unsupported():
            return Ending.UNSUPPORTED
    return Ending.FAULTED


def _over_launch_bounds(bound: int | None, shape: Shape) -> Finding:
    return Finding(
        code=Code.API_ERROR,
        title="the kernel cannot be launched",
        message=f"Its `__launch_bounds__` allows {bound} threads in a block, and this case launches "
        f"{shape.block_size}.",
        hint="The statement lists the block sizes. Raise the bound, or remove it.",
    )


def _unsupported(stop: Unsupported) -> Finding:
    return Finding(
        code=Code.UNSUPPORTED,
        severity=Severity.NOTE,
        line=stop.line,
        title="the simulator cannot run this",
        message=f"Your kernel uses {stop.what}, which the simulator lacks, so it cannot be checked for races "
        "and memory errors.",
        hint="This is not a mistake, and not a zero. Staff will grade it, or you can send a version that does without.",
    )
