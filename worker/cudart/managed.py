"""Managed memory: a block on the device, and pages at the same addresses in the program.

The pages are closed whenever the device gets the block. So the host's first touch comes to us as a signal, with its
line, and we then bring back what the device has written. Pages that unfinished work uses are opened one at a time.
So are those with bytes that the host must leave alone: the rest of the last page, and a kernel's garbage.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from worker.cudart.blocks import MemoryBlock
from worker.cudart.journal import Journal
from worker.cudart.pages import CLOSED, OPEN, READ_ONLY, Opened, free_pages_around, pages_of, pages_within
from worker.cudart.process import HostProcess
from worker.cudart.stream_races import Operation, StreamRaces
from worker.cudart.unwritten import UnwrittenWords, filler
from worker.cudart.waits import Clock
from worker.engine import Contents, Footprint, Touch
from worker.model.raw_findings import RawFinding

_WATCHED_TOUCHES = 256
"""Each costs a signal to us, so after this many in a run such pages are opened like any others."""


@dataclass
class _State:
    unwritten: UnwrittenWords
    stale: range = range(0)
    """The addresses that the device may have written since the host last had it."""
    garbage: range = range(0)
    """Those of a result that a kernel has made of unwritten memory, until the host reads it or changes the block."""
    is_fresh: bool = True
    is_changed: bool = False


class ManagedMemory:
    def __init__(
        self,
        process: HostProcess,
        races: StreamRaces,
        journal: Journal,
        fetch: Callable[[MemoryBlock, int, int], Contents],
        upload: Callable[[MemoryBlock, bytes, Footprint | None], None],
    ) -> None:
        self._process, self._races, self._journal, self._fetch, self._upload = process, races, journal, fetch, upload
        self._states: dict[MemoryBlock, _State] = {}
        self._on_host: dict[MemoryBlock, None] = {}
        self._watches_left = _WATCHED_TOUCHES
        self.is_counted = True
        """Against the limit of bytes moved. Not on a card, from which we fetch far more than it wrote."""

    def add(self, block: MemoryBlock) -> bool:
        """False if the program may have no more memory."""
        if not self._process.map_at(block.address, block.size):
            return False
        self._states[block] = _State(UnwrittenWords(block.size))
        return True

    def remove(self, block: MemoryBlock) -> None:
        self.check_ends(block)
        self._process.unmap(block.address, block.size)
        self._on_host.pop(block, None)
        del self._states[block]

    def to_device(self, *blocks: MemoryBlock | None) -> None:
        """With none named, all: a kernel may follow a pointer to any."""
        for block in blocks or list(self._on_host):
            if block and block in self._on_host:
                del self._on_host[block]
                state = self._states[block]
                self._process.protect(block.address, block.size, CLOSED)
                if state.is_changed:
                    data = self._process.read(block.address, _past_end(block).stop - block.address, is_closed=True)
                    self._check_end(block, data[block.size :])
                    data = data[: block.size]
                    self._upload(block, data, state.unwritten.to_device(block.address, data))
                self._states[block] = _State(state.unwritten, is_fresh=False)

    def check_ends(self, *blocks: MemoryBlock) -> None:
        """For stores past the end that were not seen as they happened. With no block named, of all."""
        for block in blocks or list(self._on_host):
            if self._states[block].is_changed and (rest := _past_end(block)):
                self._check_end(block, self._process.read(rest.start, len(rest), is_closed=True))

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

    def is_garbage(self, block: MemoryBlock, address: int) -> bool:
        """Whether the host, which is touching the block, finds a kernel's garbage there."""
        return block in self._states and address in self._to_host(block).garbage

    def on_touch(
        self, block: MemoryBlock, address: int, kind: Touch, clock: Clock, host: Operation, *, may_watch: bool
    ) -> Opened | range:
        """The host has met a closed page.

        A range asks for the page to be closed again, and holds the addresses that this instruction may touch meanwhile.
        """
        if block not in self._states or address not in (pages := pages_of(block.address, block.size)):
            return Opened.NOT_OURS
        state = self._to_host(block)
        state.is_changed |= kind != "read"
        if kind != "read" or address in state.garbage:
            state.garbage = range(0)
        watched = [each for each in (state.garbage, _past_end(block)) if each and self._watches_left]
        is_free = partial(self._races.is_free, block, kind, clock)
        opened: Opened | range = Opened.SETTLED
        if not self._races.check(host, clock, block, Footprint(kind=kind, address=address, size=1)):
            unwatched = pages_within(_between(watched, address, pages))
            pages = free_pages_around(address, unwatched if address in unwatched else pages_of(address, 1), is_free)
            if not is_free(pages):
                opened = Opened.SHARED
            elif any(_meet(each, pages) for each in watched):
                self._watches_left -= 1
                opened = _between(watched, address, pages) if may_watch else opened
        self._process.protect(pages.start, len(pages), READ_ONLY if kind == "read" else OPEN)
        return opened

    def _to_host(self, block: MemoryBlock) -> _State:
        state = self._states[block]
        if block in self._on_host:
            return state
        self._on_host[block], rest = None, _past_end(block)
        if state.is_fresh:
            start = block.address if len(state.stale) < block.size else rest.start
            self._process.write(start, filler(rest.start - start) + filler(len(rest)), is_closed=True)
        if stale := state.stale:
            contents = self._fetch(block, stale.start, len(stale))
            data = state.unwritten.to_host(stale.start - block.address, contents.data, contents.written)
            self._process.write(stale.start, data, is_closed=True)
            state.garbage = _garbage(contents, stale.start)
        return state

    def _check_end(self, block: MemoryBlock, found: bytes) -> None:
        if found != filler(len(found)):
            facts = {"subject": block.variable, "size": block.size}
            self._journal.note(RawFinding.of("host-crash.wrote-past-managed", block.location, **facts))


def _past_end(block: MemoryBlock) -> range:
    return range(block.address + block.size, pages_of(block.address, block.size).stop)


def _meet(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop


def _between(watched: list[range], address: int, within: range) -> range:
    """The addresses around this one that are not watched."""
    start = max([within.start, *(each.stop for each in watched if each.stop <= address)])
    return range(start, min([within.stop, *(each.start for each in watched if each.stop > address)]))


def _garbage(contents: Contents, address: int) -> range:
    """Only one unbroken run of it. Scattered bytes may be the unset members of structs, which are copied unseen."""
    if not contents.garbage or contents.known is None or contents.written is None:
        return range(0)
    is_garbage = contents.written & (contents.known == 0)
    first, count = int(is_garbage.argmax()), int(is_garbage.sum())
    return range(address + first, address + first + count * bool(is_garbage[first : first + count].all()))
