"""Transfers to and from pinned memory that the host has not yet waited for.

One into pinned memory lands only when the host waits; until then its bytes are stale. The block's pages are closed
meanwhile, so that a touch comes to us as a signal, with its line. Of registered memory, only those pages are closed
that hold none of the program's other data.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.journal import Journal
from worker.cudart.pages import CLOSED, OPEN, READ_ONLY, Opened, free_pages_around
from worker.cudart.process import HostProcess
from worker.cudart.stream_races import Operation
from worker.cudart.streams import Step
from worker.engine import Touch
from worker.model import limits
from worker.model.raw_findings import RawFinding
from worker.model.source import Location

_QUEUE_DEPTH = 1024
"""Past this many on one allocation the oldest finishes, as it would have to on a card."""


@dataclass(eq=False, slots=True)
class Transfer:
    operation: Operation
    step: Step
    address: int
    size: int
    arriving: bytes | None
    """None where the bytes leave the host."""
    has_landed: bool = False
    """It has arrived for a host function's sake, though the other threads may not know."""

    @property
    def location(self) -> Location | None:
        return self.operation.entry.location

    def repeats(self, earlier: "Transfer") -> bool:
        """Then it takes the other's place."""
        own, other = ((each.step.queue, each.address, each.size, not each.arriving) for each in (self, earlier))
        return own == other

    def meets(self, addresses: range) -> bool:
        return self.address < addresses.stop and addresses.start < self.address + self.size


class InFlight:
    def __init__(self, process: HostProcess, journal: Journal) -> None:
        self._process, self._journal = process, journal
        self._transfers: dict[MemoryBlock, deque[Transfer]] = {}
        self._arrivals: dict[MemoryBlock, deque[Transfer]] = {}
        """Those of them that come to the host."""
        self._protections: dict[MemoryBlock, int | None] = {}
        """Of the blocks that are not open. None where its pages differ."""
        self._registered: dict[range, MemoryBlock] = {}
        """By their own pages, those that were ever closed."""
        self._unwatched: Transfer | None = None

    @property
    def perhaps_read_early(self) -> Transfer | None:
        """One whose bytes the host could have read too soon without our seeing it."""
        arrivals = (each for queue in self._arrivals.values() for each in queue if not each.has_landed)
        return next(arrivals, self._unwatched)

    def registered_at(self, address: int) -> MemoryBlock | None:
        """The block that this page was closed for, if the page is the program's own."""
        found = [block for pages, block in self._registered.items() if address in pages]
        return max(found, key=self._protections.__contains__, default=None)

    def peek(self, address: int, size: int) -> bytes:
        """What the program's own memory holds now. This is no access of the program's."""
        with self._registered_open(address, size):
            return self._process.read(address, size)

    def read(self, block: MemoryBlock | None, address: int, size: int) -> bytes:
        """As the device would find it, once the work before has finished."""
        with self._reaching(block, address, size) as is_closed:
            data, wanted = self._process.read(address, size, is_closed=is_closed), None
        for each in self._arrivals.get(block, ()) if block else ():
            if each.arriving and not each.has_landed and each.meets(range(address, address + size)):
                start, stop = max(address, each.address), min(address + size, each.address + each.size)
                wanted = wanted or bytearray(data)
                wanted[start - address : stop - address] = each.arriving[start - each.address : stop - each.address]
        return bytes(wanted or data)

    def write(self, block: MemoryBlock | None, address: int, data: bytes) -> None:
        with self._reaching(block, address, len(data)) as is_closed:
            self._process.write(address, data, is_closed=is_closed)

    def start(
        self, step: Step, block: MemoryBlock, address: int, size: int, arriving: bytes | None, what: str = "the copy"
    ) -> None:
        transfers, arrivals = self._transfers.setdefault(block, deque()), self._arrivals.setdefault(block, deque())
        transfer = Transfer(Operation(what, self._journal.entry, step), step, address, size, arriving)
        for queue in (transfers, arrivals) if arriving else (transfers,):
            if queue and transfer.repeats(queue[-1]):
                queue.pop()
            queue.append(transfer)
        if len(transfers) > _QUEUE_DEPTH and transfers.popleft() is next(iter(arrivals), None):
            self._land(block, arrivals.popleft())
        if arriving:
            # An earlier transfer out of these bytes has taken its copy already.
            self.write(block, address, bytes([limits.STALE]) * size)
            if address not in block.own_pages or address + size - 1 not in block.own_pages:
                self._unwatched = transfer
        self._guard(block)

    def land(self, is_done: Callable[[Step], bool]) -> None:
        """A host function comes after these. They stay in flight for the threads that it has not told."""
        for block, arrivals in self._arrivals.items():
            for each in arrivals:
                if not each.has_landed and is_done(each.step):
                    self._land(block, each)

    def finish(self, is_done: Callable[[Step], bool]) -> None:
        for block, transfers in list(self._transfers.items()):
            left = deque(each for each in transfers if not is_done(each.step))
            if len(left) == len(transfers):
                continue
            for each in self._arrivals[block]:
                if is_done(each.step):
                    self._land(block, each)
            self._transfers[block] = left
            self._arrivals[block] = deque(each for each in self._arrivals[block] if not is_done(each.step))
            self._guard(block)
            if not left:
                del self._transfers[block], self._arrivals[block]

    def open_all(self) -> None:
        for block in list(self._protections):
            self._protect(block, OPEN)

    def guard_all(self) -> None:
        for block in self._transfers:
            self._guard(block)

    def on_touch(
        self, block: MemoryBlock, address: int, kind: Touch, is_known: Callable[[Step], bool], host: Operation
    ) -> Opened:
        """The host has met a closed page. `is_known` says whether its thread comes after a step."""
        if block.is_freed or address not in (pages := block.own_pages):
            return Opened.NOT_OURS
        if block not in self._protections:  # Another thread's wait has opened it meanwhile, or it is gone.
            return Opened.SETTLED if self._process.protect(address, 1, OPEN) else Opened.NOT_OURS
        self.land(is_known)
        unknown = [each for each in self._transfers.get(block, ()) if not is_known(each.step)]
        arrivals = [each for each in unknown if each.arriving]
        rivals = arrivals if kind == "read" else unknown
        if hit := next((each for each in rivals if each.meets(range(address, address + 1))), None):
            self._accuse(host, kind, hit, block)
        else:
            pages = free_pages_around(address, pages, lambda some: not any(each.meets(some) for each in rivals))
        self._unwatched = next((each for each in arrivals if each.meets(pages)), self._unwatched)
        self._protections[block] = None
        if not self._process.protect(pages.start, len(pages), READ_ONLY if kind == "read" else OPEN):
            return Opened.NOT_OURS
        return Opened.SHARED if not hit and any(each.meets(pages) for each in rivals) else Opened.SETTLED

    def _land(self, block: MemoryBlock, transfer: Transfer) -> None:
        if transfer.arriving and not transfer.has_landed:
            transfer.has_landed = True
            self.write(block, transfer.address, transfer.arriving)

    def _accuse(self, host: Operation, kind: Touch, hit: Transfer, block: MemoryBlock) -> None:
        finding = RawFinding.of(
            "data-race.used-before-arrival" if hit.arriving else "data-race.changed-while-copied",
            *(None, hit.location),
            operations=(hit.operation.shown("write" if hit.arriving else "read"), host.shown(kind)),
            block=block.variable,
            copy_line=hit.location,
            is_copy=hit.operation.what == "the copy",
        )
        self._journal.note(finding, entries=(hit.operation.entry, host.entry))

    @contextmanager
    def _reaching(self, block: MemoryBlock | None, address: int, size: int) -> Iterator[bool]:
        """Lets the device's side past the closed pages. Says whether that takes a second mapping of them."""
        if block and block.kind is MemoryKind.REGISTERED:
            with self._registered_open(address, size):
                yield False
        else:
            yield block is not None and block in self._protections and block.holds(address, size)

    @contextmanager
    def _registered_open(self, address: int, size: int) -> Iterator[None]:
        """The program's own pages are private, so they cannot be mapped twice."""
        closed = [
            block
            for block in self._protections
            if block.kind is MemoryKind.REGISTERED
            and block.own_pages.start < address + size
            and address < block.own_pages.stop
        ]
        for block in closed:
            self._protect(block, OPEN)
        yield
        for block in closed:
            self._guard(block)

    def _guard(self, block: MemoryBlock) -> None:
        self._protect(block, CLOSED if self._arrivals[block] else READ_ONLY if self._transfers[block] else OPEN)

    def _protect(self, block: MemoryBlock, protection: int) -> None:
        if (pages := block.own_pages) and self._protections.get(block, OPEN) != protection:
            self._process.protect(pages.start, len(pages), protection)
            self._protections[block] = protection
            if block.kind is MemoryKind.REGISTERED:
                self._registered[pages] = block
        if protection == OPEN:
            self._protections.pop(block, None)
