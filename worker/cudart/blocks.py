"""Which allocation an address belongs to."""

from bisect import bisect_right, insort
from dataclasses import dataclass, field
from enum import Enum, auto
from operator import attrgetter

from worker.cudart.pools import Pool
from worker.model.raw_findings import Variable
from worker.model.source import Location

_ADDRESS = attrgetter("address")
_NEAR = 1 << 16
"""No two blocks lie closer, symbols on a card aside."""


class MemoryKind(Enum):
    DEVICE = auto()
    SYMBOL = auto()
    HOST = auto()
    """The harness's. The program's own ordinary memory is not followed."""
    PINNED = auto()
    REGISTERED = auto()
    MANAGED = auto()


@dataclass
class Flow:
    """The copies and memsets in one direction."""

    size: int = 0
    location: Location | None = None
    other_end: "MemoryBlock | None" = None
    """Of the last one."""

    def add(self, size: int, location: Location | None, other_end: "MemoryBlock | None" = None) -> None:
        self.size, self.location, self.other_end = self.size + size, location, other_end


@dataclass(eq=False)
class MemoryBlock:
    address: int
    size: int
    kind: MemoryKind
    name: str = ""
    location: Location | None = None
    is_callers: bool = False
    is_static: bool = False
    """It is a variable, which nothing allocates or frees."""
    pool: Pool | None = None
    """Where it comes from `cudaMallocAsync` or a graph."""
    is_dormant: bool = False
    """It is a graph's, and keeps its address while the graph has not allocated it."""
    flags: int = 0
    """Those of `cudaHostAlloc`."""
    own_pages: range = range(0)
    """Of pinned or registered memory: those that hold none of the program's other data, and so can be closed."""
    freer: str = "cudaFree"
    is_freed: bool = False
    freed_on: Location | None = None
    inflow: Flow = field(default_factory=Flow)
    outflow: Flow = field(default_factory=Flow)

    @property
    def variable(self) -> Variable:
        return Variable.allocated(self.name, self.location)

    @property
    def is_on_device(self) -> bool:
        return self.kind in (MemoryKind.DEVICE, MemoryKind.SYMBOL, MemoryKind.MANAGED)

    @property
    def is_pinned(self) -> bool:
        return self.kind in (MemoryKind.PINNED, MemoryKind.REGISTERED)

    def holds(self, address: int, size: int = 1) -> bool:
        return self.address <= address <= self.address + self.size - size


class MemoryBlocks:
    """Freed blocks stay until their addresses are given out again."""

    def __init__(self) -> None:
        self._sorted: list[MemoryBlock] = []
        self.registered: list[MemoryBlock] = []
        """These lie in ordinary host memory, perhaps inside a block of the harness's."""

    def all(self, *kinds: MemoryKind) -> list[MemoryBlock]:
        return [block for block in self._sorted if block.kind in kinds]

    def add(self, block: MemoryBlock) -> MemoryBlock:
        first, last = (self._after(at) for at in (block.address - _NEAR, block.address + block.size + _NEAR))
        near = slice(max(0, first - 1), last)
        start = block.address - _NEAR
        self._sorted[near] = [b for b in self._sorted[near] if not b.is_freed or b.address + b.size <= start]
        insort(self._sorted, block, key=_ADDRESS)
        return block

    def find(self, address: int) -> MemoryBlock | None:
        """The block that holds the address, or else one that it has just strayed from."""
        after = self._after(address)
        if after and not self.registered and (block := self._sorted[after - 1]).holds(address):
            return block
        neighbours = self._sorted[max(0, after - 1) : after + 1]
        inside = (block for block in (*self.registered, *neighbours) if block.holds(address))
        near = (block for block in neighbours if -_NEAR < address - block.address < block.size + _NEAR)
        return next(inside, None) or next(near, None)

    def _after(self, address: int) -> int:
        return bisect_right(self._sorted, address, key=_ADDRESS)
