"""What the core tells its observers. Of accesses, it tells only those that may race, unless it profiles."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple

from worker.model.source import Location
from worker.simulator.machine.allocation import Allocation
from worker.simulator.machine.frames import Frame, Site
from worker.simulator.program.steps import AccessKind
from worker.simulator.program.types import Array

Use = Literal["branch", "address", "output", "printf", "host"]


class Access(NamedTuple):
    time: int
    site: Site
    kind: AccessKind
    allocation: Allocation
    threads: Array
    positions: Array
    """Of each thread's first byte in the allocation's storage."""
    width: int
    values: tuple[Array, ...] = ()
    """What a store writes, element by element."""
    was_undefined: Array | None = None
    """For an atomic that writes, whether each thread met garbage."""


class RowOverrun(NamedTuple):
    """An index leaves its row, and the access lands elsewhere in the same array."""

    time: int
    site: Site
    allocation: Allocation
    thread: int
    writes: bool
    column: int
    length: int
    offset: int


class Arrival(NamedTuple):
    site: Site
    blocks: Array


class Waiters(NamedTuple):
    site: Site
    size: int
    first_thread: int


class UnevenBarrier(NamedTuple):
    """One block passes a barrier from several sites, or without some of its threads."""

    time: int
    waiting: list[Waiters]
    absentee: int | None
    absent: int
    went_on: bool
    """The absentee stored something after the others had begun to wait."""
    parted_at: Location | None


class Visits(NamedTuple):
    """How often a block of code ran, summed over the groups of threads that ran it."""

    frame: Frame
    block: int
    warps: int
    lanes: int
    by_longest_thread: int
    divergent: int
    """Warps that parted at its end."""


class OriginKind(Enum):
    VARIABLE = auto()
    LOCAL_ARRAY = auto()
    ENDED_VARIABLE = auto()
    """Its function has returned."""
    MEMORY = auto()
    ABSENT_LANE = auto()
    RESET = auto()
    """An atomic reset it while others updated it, in no order. Or a library computed it from garbage."""


@dataclass(frozen=True)
class Origin:
    """Where an undefined value came from."""

    source: OriginKind
    location: Location | None
    name: str = ""
    declared_on: Location | None = None


class Observer:
    """Time counts events, and never goes back."""

    def on_access(self, access: Access) -> None:
        """Of shared or global memory."""

    def on_swap(self, access: Access, old: Array, new: Array) -> None:
        """After an exchange or a compare-and-swap: what each thread found, and what it left."""

    def on_barrier(self, time: int, arrivals: list[Arrival], everyone: bool) -> None:
        """Some blocks pass a barrier: all that still have threads, if `everyone`."""

    def on_named_barrier(self, time: int, threads: Array, meetings: Array, leaves: bool) -> None:
        """Threads arrive, or leave once all have. Those that meet have the same number in `meetings`."""

    def on_warp_meeting(self, time: int, site: Site, threads: Array, masks: Array, orders_memory: bool) -> None:
        pass

    def on_fence(self, time: int, threads: Array, block_scope: bool, releases: bool) -> None:
        pass

    def on_uneven_barrier(self, barrier: UnevenBarrier) -> None:
        """At most one that threads left early, and one that they skipped or reached apart."""

    def on_row_overrun(self, overrun: RowOverrun) -> None:
        pass

    def on_visits(self, visits: Visits) -> None:
        pass

    def on_unwritten_read(
        self, time: int, site: Site, allocation: Allocation, thread: int, offset: int, origin: Origin
    ) -> None:
        pass

    def on_undefined_use(self, time: int, origin: Origin, use: Use, site: Site, threads: Array) -> None:
        pass
