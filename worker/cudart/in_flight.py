"""Transfers to and from pinned memory that the host has not yet waited for.

One into pinned memory lands only when the host waits; until then its bytes are stale. The block's pages are closed
meanwhile, so that a touch comes to us as a signal, with its line.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.journal import Journal
from worker.cudart.pages import CLOSED, OPEN, READ_ONLY, Opened, free_pages_around, pages_of
from worker.cudart.process import HostProcess
from worker.cudart.stream_races import Operation
from worker.cudart.streams import Step
from worker.engine import Touch
from worker.model import limits
from worker.model.raw_findings import RawFinding
from worker.model.source import Location

_QUEUE_DEPTH = 1024
"""Past this many on one allocation the oldest finishes, as it would have to on a card."""


@dataclass(frozen=True, slots=True)
class Transfer:
    operation: Operation
    step: Step
    address: int
    size: int
    arriving: bytes | None
    """None where the bytes leave the host."""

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
        self._unwatched: Transfer | None = None

    @property
    def perhaps_read_early(self) -> Transfer | None:
        """One whose bytes the host could have read too soon without our seeing it."""
        return next((each for arrivals in self._arrivals.values() for each in arrivals), self._unwatched)

    def read(self, block: MemoryBlock | None, address: int, size: int) -> bytes:
        """As the device would find it, once the work before has finished."""
        data, wanted = self._process.read(address, size, is_closed=self._is_closed(block, address, size)), None
        for each in self._arrivals.get(block, ()) if block else ():
            if each.arriving and each.address < address + size and address < each.address + each.size:
                start, stop = max(address, each.address), min(address + size, each.address + each.size)
                wanted = wanted or bytearray(data)
                wanted[start - address : stop - address] = each.arriving[start - each.address : stop - each.address]
        return bytes(wanted or data)

    def write(self, block: MemoryBlock | None, address: int, data: bytes) -> None:
        self._process.write(address, data, is_closed=self._is_closed(block, address, len(data)))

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
            self.write(block, arrivals[0].address, arrivals.popleft().arriving or b"")
        if arriving:
            # An earlier transfer out of these bytes has taken its copy already.
            self.write(block, address, bytes([limits.STALE]) * size)
            self._unwatched = transfer if block.kind is MemoryKind.REGISTERED else self._unwatched
        self._guard(block)

    def finish(self, is_done: Callable[[Step], bool]) -> None:
        for block, transfers in list(self._transfers.items()):
            left = deque(each for each in transfers if not is_done(each.step))
            if len(left) == len(transfers):
                continue
            for each in self._arrivals[block]:
                if each.arriving and is_done(each.step):
                    self.write(block, each.address, each.arriving)
            self._transfers[block] = left
            self._arrivals[block] = deque(each for each in self._arrivals[block] if not is_done(each.step))
            self._guard(block)
            if not left:
                del self._transfers[block], self._arrivals[block]

    def open_all(self) -> None:
        for block in list(self._protections):
            self._protect(block, OPEN)

    def on_touch(self, block: MemoryBlock, address: int, kind: Touch, host: Operation) -> Opened:
        """The host has met a closed page."""
        pages = pages_of(block.address, block.size)
        if block.kind is not MemoryKind.PINNED or block.is_freed or address not in pages:
            return Opened.NOT_OURS
        rivals = (self._arrivals if kind == "read" else self._transfers).get(block, ())
        if hit := next((each for each in rivals if each.meets(range(address, address + 1))), None):
            self._accuse(host, kind, hit, block)
        else:
            pages = free_pages_around(address, pages, lambda some: not any(each.meets(some) for each in rivals))
        self._unwatched = next((each for each in self._arrivals.get(block, ()) if each.meets(pages)), self._unwatched)
        if block in self._protections:  # Otherwise another thread's wait has opened it meanwhile.
            self._protections[block] = None
            self._process.protect(pages.start, len(pages), READ_ONLY if kind == "read" else OPEN)
        return Opened.SHARED if not hit and any(each.meets(pages) for each in rivals) else Opened.SETTLED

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

    def _is_closed(self, block: MemoryBlock | None, address: int, size: int) -> bool:
        return block is not None and block in self._protections and block.holds(address, size)

    def _guard(self, block: MemoryBlock) -> None:
        """Registered memory shares its pages with the program's other data, so it stays open."""
        if block.kind is MemoryKind.PINNED:
            self._protect(block, CLOSED if self._arrivals[block] else READ_ONLY if self._transfers[block] else OPEN)

    def _protect(self, block: MemoryBlock, protection: int) -> None:
        if self._protections.get(block, OPEN) != protection:
            self._process.protect(block.address, block.size, protection)
            self._protections[block] = protection
        if protection == OPEN:
            self._protections.pop(block, None)
