"""What a grid queues, and the order of its streams."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from worker.engine import Dim3
from worker.ptx.demangle import bare_name
from worker.simulator.core.device import Kernel
from worker.simulator.machine.frames import Site

TAIL = "tail"
"""The stream that starts once the grid and all its other work have ended."""


class Caller(NamedTuple):
    site: Site
    thread: int
    time: int


class Grid(NamedTuple):
    kernel: Kernel
    grid: Dim3
    block: Dim3
    shared_bytes: int
    parameters: int
    """The slot of the buffer that holds them."""


class Transfer(NamedTuple):
    """A copy or a memset, row by row."""

    targets: range
    sources: range | None
    width: int
    value: int = 0


@dataclass(frozen=True, eq=False)
class Child:
    work: Grid | Transfer
    caller: Caller
    number: int
    """In the order of the calls."""
    stream: Hashable
    after: Mapping[Hashable, int]
    """For other streams, the last child that it waits for through events."""

    @property
    def name(self) -> str:
        if isinstance(self.work, Grid):
            return f"`{bare_name(self.work.kernel.function.name)}`"
        return "the memset" if self.work.sources is None else "the copy"

    def follows(self, earlier: "Child") -> bool:
        return self.stream == earlier.stream or self.after.get(earlier.stream, -1) >= earlier.number


class Queue:
    """The streams and events of one grid."""

    def __init__(self) -> None:
        self.children: list[Child] = []
        self.tails: list[Child] = []
        self._last: dict[Hashable, int] = {}
        self._after: dict[Hashable, Mapping[Hashable, int]] = {}
        self._recorded: dict[int, Mapping[Hashable, int]] = {}

    def add(self, work: Grid | Transfer, caller: Caller, stream: Hashable) -> None:
        listed = self.tails if stream == TAIL else self.children
        self._last[stream] = len(listed)
        listed.append(Child(work, caller, len(listed), stream, self._after.get(stream, {})))

    def record(self, event: int, stream: Hashable) -> None:
        self._recorded[event] = {**self._after.get(stream, {}), stream: self._last.get(stream, -1)}

    def wait(self, stream: Hashable, event: int) -> None:
        own, recorded = self._after.get(stream, {}), self._recorded.get(event, {})
        self._after[stream] = {**own, **{other: max(last, own.get(other, -1)) for other, last in recorded.items()}}
