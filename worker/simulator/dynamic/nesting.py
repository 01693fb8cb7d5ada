"""Runs a grid that the host launched, with all that it launches in turn. To the host they are one launch."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from worker.engine import DeviceSettings, Ending, Launch, Outcome
from worker.model.raw_findings import AFTERWARDS, RawFinding
from worker.simulator.checkers.base import variable
from worker.simulator.core.device import Device, Kernel
from worker.simulator.core.names import Names
from worker.simulator.dynamic.races import ChildRaces, Finished, History
from worker.simulator.dynamic.ranges import NO_RANGES, Way, footprints, ranges_of, united
from worker.simulator.dynamic.runtime import Runtime
from worker.simulator.dynamic.work import TAIL, Child, Grid, Transfer
from worker.simulator.machine.stops import TooBig
from worker.simulator.program.addresses import Space, address_of, slot_of
from worker.simulator.program.shape import Shape
from worker.simulator.program.types import Array

_CHILD_WORK = 3_000_000
_ROW_WORK = 100_000
"""Python's time for a child, and for each row of a transfer."""


class GridRun(NamedTuple):
    outcome: Outcome
    time: int = 0
    ranges: Array = NO_RANGES
    history: History | None = None


RunGrid = Callable[[Kernel, Launch, bool], GridRun]
"""The last says whether it is a child, whose parameters are in place."""


@dataclass
class _Parent:
    """A grid that has run, and whose children have not all ended."""

    child: Child | None
    """What it is to its own parent."""
    run: GridRun
    start: int
    pending: int
    buffers: Iterable[int]
    waiting: deque[Child]
    tails: int
    finished: list[Finished] = field(default_factory=list)


class NestedLaunch:
    def __init__(
        self, device: Device, names: Names, run_grid: RunGrid, charge: Callable[[int], None], *, checks_ordering: bool
    ) -> None:
        """`charge` raises TooBig once the budget is spent."""
        self._device, self._names, self._run_grid, self._charge = device, names, run_grid, charge
        self._checks_ordering = checks_ordering
        self._parents: list[_Parent] = []
        self._noticed: dict[Hashable, RawFinding] = {}
        self._bytes_read = Counter[int]()
        self._printed: list[str] = []
        self._last = Outcome(Ending.FINISHED)
        self._time = self._work = self._grids = self._longest_thread = 0

    def run(self, kernel: Kernel, launch: Launch) -> Outcome:
        self._settings = launch.device or DeviceSettings()
        self._start(None, kernel, launch, 0)
        ranges = NO_RANGES
        while self._parents:
            parent = self._parents[-1]
            try:
                if parent.waiting and self._last.ending is Ending.FINISHED:
                    self._perform(parent, parent.waiting.popleft(), launch)
                else:
                    ranges = self._finish(self._parents.pop())
            except (TooBig, MemoryError):
                self._last = Outcome(Ending.TOO_BIG)
        return Outcome(
            self._last.ending,
            tuple(self._noticed.values()),
            "".join(self._printed),
            self._longest_thread,
            dict(self._bytes_read),
            self._last.bad_address,
            self._work,
            tuple(footprints(ranges)) if launch.wants_footprints else (),
        )

    def _start(self, child: Child | None, kernel: Kernel, launch: Launch, pending: int) -> None:
        runtime = Runtime(self._device, self._settings, Shape(launch.grid, launch.block), self._grids, pending)
        self._device.serve, self._grids = runtime.serve, self._grids + 1
        run = self._run_grid(kernel, launch, child is not None)
        outcome, queue = run.outcome, runtime.queue
        self._note([*runtime.noticed.values(), *outcome.noticed], self._time)
        self._printed.append(outcome.printed)
        self._bytes_read.update(outcome.bytes_read or {})
        self._last, self._longest_thread = outcome, max(self._longest_thread, outcome.longest_thread)
        # The last pass of a grid that was stopped may have made no call, and then the buffers are an earlier one's.
        buffers = list(runtime.buffers) if outcome.ending is Ending.FINISHED else []
        waiting = deque([*queue.children, *queue.tails])
        self._parents.append(_Parent(child, run, self._time, pending, buffers, waiting, len(queue.tails)))
        self._time, self._work = self._time + run.time + 1, self._work + outcome.work

    def _perform(self, parent: _Parent, child: Child, first: Launch) -> None:
        work = child.work
        cost = _CHILD_WORK if isinstance(work, Grid) else _CHILD_WORK + len(work.targets) * (_ROW_WORK + work.width)
        self._work += cost
        self._charge(cost)
        if isinstance(work, Transfer):
            parent.finished.append(Finished(child, self._transfer(parent, child, work), has_children=False))
        elif (arguments := self._pass_arguments(parent, child, work)) is not None:
            shape = {"grid": work.grid, "block": work.block, "shared_bytes": work.shared_bytes}
            launch = first.model_copy(update={**shape, "arguments": arguments, "is_cooperative": False})
            # A tail launch takes the place of its parent, which has ended.
            is_tail = child.stream == TAIL
            pending = max(parent.pending, 1) + len(parent.waiting) if is_tail else parent.pending + parent.tails + 1
            self._start(child, work.kernel, launch, pending)

    def _pass_arguments(self, parent: _Parent, child: Child, grid: Grid) -> tuple[bytes, ...] | None:
        """With their undefined bits. None if one points to memory that the child cannot reach."""
        memory, arguments = self._device.memory, []
        for slot, offset, size in grid.kernel.layout:
            memory.copy(slot, 0, grid.parameters, offset, size)
            arguments.append(memory.read(slot, 0, size)[0])
            for address in np.frombuffer(arguments[-1], "<u8", size // 8).tolist():
                target = memory.find(slot_of(address))
                is_near = target and abs(address - address_of(target.slot)) < 1 << 20
                if target and is_near and target.space in (Space.SHARED, Space.LOCAL):
                    facts = {"kernel": child.name, "variable": variable(target), "space": target.space}
                    self._stop(parent, child, "out-of-bounds.private-pointer", **facts)
                    return None
        return tuple(arguments)

    def _transfer(self, parent: _Parent, child: Child, transfer: Transfer) -> Array:
        memory, (targets, sources, width, value) = self._device.memory, transfer
        if not all(memory.holds(rows[-1], width) for rows in (targets, sources) if rows):
            self._stop(parent, child, "out-of-bounds.freed-before-transfer", what=child.name)
            return NO_RANGES
        for row, target in enumerate(targets):
            if sources:
                memory.copy(*_place(target), *_place(sources[row]), width)
            else:
                memory.write(*_place(target), bytes([value]) * width)
        written = [ranges_of(way, targets, width) for way in (Way.WRITE, Way.CHANGE)]
        return united([*written, ranges_of(Way.READ, sources or (), width)])

    def _finish(self, parent: _Parent) -> Array:
        """Gives all that the grid and its children touched."""
        for address in parent.buffers:
            self._device.memory.release_private(address)
        ranges = united([parent.run.ranges, *(each.ranges for each in parent.finished)])
        if parent.child:
            self._parents[-1].finished.append(Finished(parent.child, ranges, bool(parent.finished)))
        if self._checks_ordering and (overlapping := [each for each in parent.finished if each.child.stream != TAIL]):
            races = ChildRaces(overlapping, self._names, self._device.site)
            self._note(races.with_parent(parent.run.history) if parent.run.history else (), parent.start)
            self._note(races.among_children(), parent.start)
        return ranges

    def _stop(self, parent: _Parent, child: Child, kind: str, **facts: object) -> None:
        self._note([RawFinding.of(kind, *child.caller.site.locations, time=child.caller.time, **facts)], parent.start)
        self._last = Outcome(Ending.FAULTED)

    def _note(self, noticed: Iterable[RawFinding], start: int) -> None:
        """Thousands of children may make the same mistake."""
        for seen in noticed:
            time = seen.time if seen.time >= AFTERWARDS else start + seen.time
            key = (seen.kind, seen.severity, seen.location, seen.ends, seen.subject, seen.reach)
            self._noticed.setdefault(key, seen.but(time=time, since=seen.since and start + seen.since))


def _place(address: int) -> tuple[int, int]:
    return slot_of(address), address - address_of(slot_of(address))
