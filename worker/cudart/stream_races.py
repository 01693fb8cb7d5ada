"""Two pieces of queued work race if nothing orders them, they touch the same byte, and one writes it.

Each allocation is cut into pieces. A piece keeps, for each stream, a bit for every byte that its unfinished work
touches, so work that shares no byte with another stream is cleared without a look at what came before.
"""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from worker.cudart.blocks import MemoryBlock
from worker.cudart.journal import Journal
from worker.cudart.streams import Step, Stream, Streams
from worker.cudart.timeline import Entry
from worker.cudart.waits import Clock
from worker.engine import Footprint, Touch
from worker.model.findings import StreamOperation
from worker.model.raw_findings import Element, Fact, RawFinding

_PIECE = 1 << 16
_WHOLE = (1 << _PIECE) - 1


class Operation(NamedTuple):
    what: str
    """Such as "the copy", or a kernel's name."""
    entry: Entry
    step: Step | None
    """None for the host's own access."""

    def shown(self, does: Touch) -> StreamOperation:
        file, line = self.entry.location or (None, None)
        stream = self.step.queue.name if self.step else None
        return StreamOperation(what=self.what, does=does, file=file, line=line, stream=stream, step=self.entry.number)


class _Bytes(NamedTuple):
    """Some of one piece."""

    offset: int
    bits: int | None
    """One for each byte from `offset` on. None for the whole piece."""

    @property
    def mask(self) -> int:
        return _WHOLE if self.bits is None else self.bits << self.offset


@dataclass(slots=True)
class _History:
    """What one stream has done to a piece in one way."""

    mask: int = 0
    """It may also hold bytes of work that has finished."""
    operations: OrderedDict[_Bytes, tuple[Operation, Step]] = field(default_factory=OrderedDict)
    """Oldest first. Of two with the same bytes, the later races with all that the earlier does."""


class _Conflict(NamedTuple):
    operation: Operation
    kind: Touch
    address: int


class StreamRaces:
    def __init__(self, streams: Streams, journal: Journal) -> None:
        self._streams, self._journal = streams, journal
        self._pieces: dict[MemoryBlock, dict[int, dict[tuple[Stream, Touch], _History]]] = {}

    def add(self, operation: Operation, step: Step, block: MemoryBlock, footprint: Footprint) -> None:
        self.check(operation, step.clock, block, footprint)
        pieces, queued = self._pieces.setdefault(block, {}), (operation, step)
        for start, touched in _cut(block, footprint):
            histories, key = pieces.setdefault(start, {}), (step.queue, footprint.kind)
            history = histories.get(key) or histories.setdefault(key, _History())
            if history.operations.pop(touched, None) is None:
                history.mask = _WHOLE if touched.bits is None else history.mask | touched.mask
            history.operations[touched] = queued

    def forget(self, block: MemoryBlock) -> None:
        self._pieces.pop(block, None)

    def check(self, operation: Operation, clock: Clock, block: MemoryBlock, footprint: Footprint) -> bool:
        """Says whether it races."""
        if conflict := self._conflict(block, footprint, clock):
            entries = conflict.operation.entry, operation.entry
            self._journal.note(self._explain(conflict, operation, footprint.kind, block), entries=entries)
        return conflict is not None

    def is_free(self, block: MemoryBlock, kind: Touch, clock: Clock, addresses: range) -> bool:
        """Whether any such access to these addresses would be in order."""
        return not self._conflict(block, Footprint(kind=kind, address=addresses.start, size=len(addresses)), clock)

    def _conflict(self, block: MemoryBlock, footprint: Footprint, clock: Clock) -> _Conflict | None:
        pieces, is_before = self._pieces.get(block, {}), self._streams.is_before
        for start, touched in _cut(block, footprint) if pieces else ():
            for (stream, kind), history in list(pieces.get(start, {}).items()):
                operations = history.operations
                while operations and is_before(next(iter(operations.values()))[1], {}):
                    operations.popitem(last=False)
                if not operations:
                    del pieces[start][stream, kind]
                elif (kind == "write" or kind != footprint.kind) and (hit := self._in(history, touched, clock)):
                    return _Conflict(hit[0], kind, start + hit[1])
        return None

    def _in(self, history: _History, touched: _Bytes, clock: Clock) -> tuple[Operation, int] | None:
        """Its latest work that is out of order and shares a byte, with that byte's offset."""
        for other, (operation, step) in reversed(history.operations.items()):
            if self._streams.is_before(step, clock) or not history.mask & (mask := touched.mask):
                break
            if shared := other.mask & mask:
                return operation, (shared & -shared).bit_length() - 1
        return None

    def _explain(self, conflict: _Conflict, later: Operation, kind: Touch, block: MemoryBlock) -> RawFinding:
        earlier = conflict.operation
        facts: dict[str, Fact] = {}
        for side, operation, does in (("first", earlier, conflict.kind), ("second", later, kind)):
            stream = operation.step.queue if operation.step else None
            facts |= {side: operation.what, f"{side}_does": does, f"{side}_in": self._kind_of(stream)}
            facts |= {f"{side}_stream_line": stream.location if stream else None}
        return RawFinding.of(
            "stream-race.queued" if later.step else "stream-race.host",
            *(later.entry.location, earlier.entry.location),
            ends=(earlier.entry.location,),
            subject=block.variable,
            operations=(earlier.shown(conflict.kind), later.shown(kind)),
            element=Element(variable=block.variable, offset=conflict.address - block.address),
            first_line=earlier.entry.location,
            another_thread_waited=bool(earlier.step and self._streams.has_finished(earlier.step)),
            **facts,
        )

    def _kind_of(self, stream: Stream | None) -> str:
        if not stream or stream is self._streams.legacy:
            return "legacy"
        return "graph" if stream.is_in_graph else "blocking" if stream.is_blocking else "non-blocking"


def _cut(block: MemoryBlock, footprint: Footprint) -> Iterator[tuple[int, _Bytes]]:
    """With the address of each piece that it touches."""
    address, end = footprint.address, footprint.address + footprint.size
    for start in range(address - (address - block.address) % _PIECE, end, _PIECE):
        first, stop = max(start, address), min(start + _PIECE, end)
        bits = _WHOLE if stop - first == _PIECE else (1 << stop - first) - 1
        if footprint.bits is not None:
            part = footprint.bits[(first - address) // 8 : (stop - address) // 8 + 1]
            bits &= int.from_bytes(part, "little") >> (first - address) % 8
        if bits:
            yield start, _Bytes(first - start, None if bits is _WHOLE else bits)
