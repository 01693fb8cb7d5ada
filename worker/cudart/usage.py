"""How host code uses the device: what it copies, what overlaps, and what it launches through graphs."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple

from worker.cudart.streams import Step
from worker.cudart.waits import Clock
from worker.model import limits
from worker.model.profile import HostCost


class Unit(Enum):
    """The parts of a GPU that can work at the same time."""

    UPLOAD = auto()
    KERNELS = auto()
    DOWNLOAD = auto()


class _Queued(NamedTuple):
    unit: Unit
    amount: int
    step: Step


class Usage:
    def __init__(self) -> None:
        self.bytes_copied = self.graph_instantiations = self._work_in_graphs = 0
        self._totals: Counter[Unit] = Counter()
        self._history: list[_Queued | Clock] = []
        """The queued work and the host's waits, in the order of the calls."""

    def copied(self, step: Step, size: int, *, to_device: bool, is_pinned: bool) -> None:
        self.bytes_copied += size
        self._queue(_Queued(Unit.UPLOAD if to_device else Unit.DOWNLOAD, size, step))
        if not is_pinned:  # The host itself moves ordinary memory, through a buffer of the driver's.
            self.waited(step.clock)

    def launched(self, step: Step, work: int) -> None:
        self._queue(_Queued(Unit.KERNELS, work, step))
        if step.queue.is_in_graph:
            self._work_in_graphs += work

    def waited(self, clock: Clock) -> None:
        self._record(clock)

    def cost(self) -> HostCost:
        work = self._totals[Unit.KERNELS]
        return HostCost(
            bytes_copied=self.bytes_copied,
            time_to_serial=self._time_to_serial(),
            work_outside_graphs=round(100 - 100 * self._work_in_graphs / work) if work else 100,
            graph_instantiations=self.graph_instantiations,
        )

    def _queue(self, queued: _Queued) -> None:
        self._totals[queued.unit] += queued.amount
        self._record(queued)

    def _record(self, entry: _Queued | Clock) -> None:
        if len(self._history) < limits.CALLS:  # Only a program that is not being graded gets further.
            self._history.append(entry)

    def _time_to_serial(self) -> int:
        """Each unit takes its work in the order of the calls, and needs a time of 1 for all of it."""
        ends: defaultdict[Hashable, list[tuple[int, float]]] = defaultdict(lambda: [(0, 0.0)])

        def end_of(clock: Clock) -> float:
            return max(
                (ends[q][bisect_right(ends[q], step, key=lambda end: end[0]) - 1][1] for q, step in clock.items()),
                default=0,
            )

        host, serial, free = 0.0, 0.0, dict.fromkeys(Unit, 0.0)
        for entry in self._history:
            if isinstance(entry, _Queued):
                duration = entry.amount / max(1, self._totals[entry.unit])
                free[entry.unit] = max(host, free[entry.unit], end_of(entry.step.clock)) + duration
                ends[entry.step.queue].append((entry.step.number, free[entry.unit]))
                serial += duration
            else:
                host = max(host, end_of(entry))
        return round(100 * max(free.values()) / serial) if serial else 100
