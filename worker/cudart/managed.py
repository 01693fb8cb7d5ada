"""Managed memory: a block on the device, and pages at the same addresses in the program.

The pages are closed whenever the device gets the block. So the host's first touch comes to us as a signal, with its
line, and we then bring back what the device has written. Pages that unfinished work uses are opened one at a time.
"""

import mmap
from collections.abc import Callable
from dataclasses import dataclass, field

from worker.cudart.blocks import MemoryBlock
from worker.cudart.process import CLOSED, OPEN, HostProcess
from worker.cudart.stream_races import Operation, StreamRaces
from worker.cudart.streams import Clock
from worker.engine import Footprint, Touch
from worker.model import limits
from worker.model.source import Location


@dataclass
class _State:
    stale: range = range(0)
    """The addresses that the device may have written since the host last had it."""
    is_fresh: bool = True
    is_changed: bool = False
    last_faults: dict[int, int] = field(default_factory=dict)
    """By thread. A signal does not say whether it is for a write, but a write meets a read-only page once more."""


class ManagedMemory:
    def __init__(
        self,
        process: HostProcess,
        races: StreamRaces,
        fetch: Callable[[MemoryBlock, int, int], bytes],
        upload: Callable[[MemoryBlock, bytes], None],
    ) -> None:
        self._process, self._races, self._fetch, self._upload = process, races, fetch, upload
        self._states: dict[MemoryBlock, _State] = {}
        self._on_host: dict[MemoryBlock, None] = {}
        self.is_counted = True
        """Against the limit of bytes moved. Not on a card, from which we fetch far more than it wrote."""

    def add(self, block: MemoryBlock) -> bool:
        """False if the program may have no more memory."""
        if not self._process.map_at(block.address, block.size):
            return False
        self._process.protect(block.address, block.size, CLOSED)
        self._states[block] = _State()
        return True

    def remove(self, block: MemoryBlock) -> None:
        self._process.unmap(block.address, block.size)
        self._on_host.pop(block, None)
        del self._states[block]

    def to_device(self, *blocks: MemoryBlock | None) -> None:
        """With none named, all: a kernel may follow a pointer to any."""
        for block in blocks or list(self._on_host):
            if block and block in self._on_host:
                del self._on_host[block]
                if self._states[block].is_changed:
                    self._process.protect(block.address, block.size, OPEN)
                    self._upload(block, self._process.read(block.address, block.size))
                self._process.protect(block.address, block.size, CLOSED)
                self._states[block] = _State(is_fresh=False)

    def written(self, block: MemoryBlock, address: int, size: int) -> None:
        if state := self._states.get(block):
            stale = state.stale or range(address, address)
            state.stale = range(min(address, stale.start), max(address + size, stale.stop))

    def all_written(self) -> None:
        self.is_counted = False
        for block in self._states:
            self.written(block, block.address, block.size)

    def on_touch(self, block: MemoryBlock, address: int, thread: int, clock: Clock, location: Location | None) -> bool:
        """The host has met a closed page. Says whether that was ours, and it may go on."""
        state, first, end = self._states.get(block), *_pages(block.address, block.address + block.size)
        if not state or not first <= address < end:
            return False
        if block not in self._on_host:
            self._to_host(block, state)
        kind: Touch = "write" if state.last_faults.get(thread) == address else "read"
        state.last_faults[thread] = address
        state.is_changed |= kind == "write"
        footprint = Footprint(kind=kind, address=address, size=1)
        if not self._races.check(Operation("the host", location, None), clock, block, footprint):
            for _, busy in self._races.unordered(block, kind, clock):
                start, stop = _pages(busy.address, busy.address + busy.size)
                if start <= address < stop:
                    start, stop = reversed(_pages(address, address + 1))
                first, end = max(first, stop if stop <= address else 0), min(end, start if start > address else end)
        self._process.protect(first, end - first, OPEN if kind == "write" else mmap.PROT_READ)
        return True

    def _to_host(self, block: MemoryBlock, state: _State) -> None:
        self._on_host[block] = None
        self._process.protect(block.address, block.size, OPEN)
        if state.is_fresh and len(state.stale) < block.size:
            self._process.write(block.address, bytes([limits.STALE]) * block.size)
        if state.stale:
            self._process.write(state.stale.start, self._fetch(block, state.stale.start, len(state.stale)))
        self._process.protect(block.address, block.size, CLOSED)


def _pages(start: int, stop: int) -> tuple[int, int]:
    return start - start % mmap.PAGESIZE, stop + -stop % mmap.PAGESIZE
