"""Managed memory: a block on the device, and pages at the same addresses in the program.

The pages are closed whenever the device gets the block. So the host's first touch comes to us as a signal, with its
line, and we then bring back what the device has written. Pages that unfinished work uses are opened one at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from worker.cudart.blocks import MemoryBlock
from worker.cudart.pages import CLOSED, OPEN, READ_ONLY, Opened, free_pages_around, pages_of
from worker.cudart.process import HostProcess
from worker.cudart.stream_races import Operation, StreamRaces
from worker.cudart.waits import Clock
from worker.engine import Footprint, Touch
from worker.model import limits


@dataclass
class _State:
    stale: range = range(0)
    """The addresses that the device may have written since the host last had it."""
    is_fresh: bool = True
    is_changed: bool = False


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
                self._process.protect(block.address, block.size, CLOSED)
                if self._states[block].is_changed:
                    self._upload(block, self._process.read(block.address, block.size, is_closed=True))
                self._states[block] = _State(is_fresh=False)

    def written(self, block: MemoryBlock, address: int, size: int) -> None:
        if state := self._states.get(block):
            stale = state.stale or range(address, address)
            state.stale = range(min(address, stale.start), max(address + size, stale.stop))

    def all_written(self) -> None:
        self.is_counted = False
        for block in self._states:
            self.written(block, block.address, block.size)

    def is_unwritten(self, block: MemoryBlock, address: int) -> bool:
        """Where that is certain: the host has yet to touch the block, and the device has written elsewhere at most."""
        state = self._states.get(block)
        is_untouched = state is not None and state.is_fresh and block not in self._on_host
        return bool(state and is_untouched and block.holds(address) and address not in state.stale)

    def is_from_device(self, block: MemoryBlock, address: int) -> bool:
        """Whether the device may have written this byte since the host last touched the block."""
        return block in self._states and block not in self._on_host and address in self._states[block].stale

    def on_touch(self, block: MemoryBlock, address: int, kind: Touch, clock: Clock, host: Operation) -> Opened:
        """The host has met a closed page."""
        state, pages = self._states.get(block), pages_of(block.address, block.size)
        if not state or address not in pages:
            return Opened.NOT_OURS
        if block not in self._on_host:
            self._to_host(block, state)
        state.is_changed |= kind != "read"
        is_free, is_shared = partial(self._races.is_free, block, kind, clock), False
        if not self._races.check(host, clock, block, Footprint(kind=kind, address=address, size=1)):
            pages = free_pages_around(address, pages, is_free)
            is_shared = not is_free(pages)
        self._process.protect(pages.start, len(pages), READ_ONLY if kind == "read" else OPEN)
        return Opened.SHARED if is_shared else Opened.SETTLED

    def _to_host(self, block: MemoryBlock, state: _State) -> None:
        self._on_host[block] = None
        if state.is_fresh and len(state.stale) < block.size:
            self._process.write(block.address, bytes([limits.STALE]) * block.size, is_closed=True)
        if stale := state.stale:
            self._process.write(stale.start, self._fetch(block, stale.start, len(stale)), is_closed=True)
