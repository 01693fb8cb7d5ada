"""Reads the events of a launch, and tells them to its observers. `native/events.h` has the kinds."""

from collections.abc import Iterator, Sequence
from enum import IntEnum, auto

import numpy as np

from worker.engine import Footprint, Touch
from worker.simulator.core.device import Device
from worker.simulator.core.names import Names
from worker.simulator.machine.events import Access, Arrival, Observer, RowOverrun, UnevenBarrier, Use, Visits, Waiters
from worker.simulator.program.addresses import Space, address_of
from worker.simulator.program.shape import WARP, Shape
from worker.simulator.program.steps import AccessKind, OpKind, Step, ValueUse
from worker.simulator.program.types import U64, UNSIGNED, Array

_USES: tuple[Use, ...] = ("branch", "address", "printf")
_TOUCHES: tuple[Touch, ...] = ("write", "read", "atomic")
_LANES = np.arange(WARP)


class Event(IntEnum):
    ACCESS = 0
    BARRIER = auto()
    UNEVEN_BARRIER = auto()
    NAMED_BARRIER = auto()
    WARP_MEETING = auto()
    FENCE = auto()
    UNWRITTEN_READ = auto()
    UNDEFINED_USE = auto()
    VISITS = auto()
    ROW_OVERRUN = auto()
    TRAFFIC = auto()
    FOOTPRINT = auto()
    RANGES = auto()
    HISTORY = auto()
    STOP = auto()


def split(words: Array) -> Iterator[tuple[int, Array]]:
    at = 0
    while at < len(words):
        end = at + 2 + words.item(at + 1)
        yield words.item(at), words[at + 2 : end]
        at = end


def footprint(words: Array) -> Footprint:
    slot, kind, start = words[:3].tolist()
    bits = int.from_bytes(words[3:].tobytes(), "little")
    first = (bits & -bits).bit_length() - 1
    size, bits = bits.bit_length() - first, bits >> first
    gaps = None if bits.bit_count() == size else bits.to_bytes(size // 8 + 1, "little")
    return Footprint(kind=_TOUCHES[kind], address=address_of(slot) + start + first, size=size, bits=gaps)


class Teller:
    def __init__(self, device: Device, names: Names, shape: Shape, observers: Sequence[Observer]) -> None:
        self._device, self._names, self._shape, self._observers = device, names, shape, observers
        self._site = device.site
        self._readers = (
            *(self._access, self._barrier, self._uneven_barrier, self._named_barrier, self._warp_meeting, self._fence),
            *(self._unwritten_read, self._undefined_use, self._visits, self._row_overrun),
        )

    def tell(self, event: int, words: Array) -> None:
        self._readers[event](words)

    def _access(self, words: Array) -> None:
        time, site, op_kind, slot, kin, size, flags, element, width, count = words[:10].tolist()
        allocation, kind = self._names.allocation(slot, kin, size), AccessKind.of(flags)
        threads, positions, *columns = words[10:].reshape(-1, 2 + count).T.copy()
        if allocation.space is Space.SHARED:
            positions += self._shape.block_of(threads) * allocation.stride
        was_undefined = columns.pop() != 0 if columns and kind.strength == "atomic" else None
        values = tuple(column.astype(UNSIGNED[element]) for column in columns)
        is_update = op_kind == OpKind.ATOMIC
        stored = () if is_update else values
        access = Access(time, self._site(site), kind, allocation, threads, positions, width, stored, was_undefined)
        for observer in self._observers:
            observer.on_access(access)
        for observer in self._observers if is_update and (kind.exchanges or kind.compares) else ():
            observer.on_swap(access, values[0], values[1])

    def _barrier(self, words: Array) -> None:
        sites, blocks = words[2:].reshape(-1, 2).T
        arrivals = [Arrival(self._site(site), blocks[sites == site]) for site in dict.fromkeys(sites.tolist())]
        for observer in self._observers:
            observer.on_barrier(words.item(0), arrivals, bool(words[1]))

    def _uneven_barrier(self, words: Array) -> None:
        time, is_skipped, went_on, thread, count, branch = words[:6].tolist()
        waiting: dict[int, Waiters] = {}
        for site, size, first in words[6:].reshape(-1, 3).tolist():
            earlier = waiting.get(site, Waiters(self._site(site), 0, first))
            waiting[site] = earlier._replace(size=earlier.size + size)
        parted_at = self._site(branch).location if branch else None
        uneven = UnevenBarrier(time, list(waiting.values()), thread if is_skipped else None, count, went_on, parted_at)
        for observer in self._observers:
            observer.on_uneven_barrier(uneven)

    def _named_barrier(self, words: Array) -> None:
        threads, meetings = words[2:].reshape(-1, 2).T.copy()
        for observer in self._observers:
            observer.on_named_barrier(words.item(0), threads, meetings, bool(words[1]))

    def _warp_meeting(self, words: Array) -> None:
        time, site, orders_memory = words[:3].tolist()
        firsts, teams, masks = words[3:].reshape(-1, 3).T
        rows, lanes = np.nonzero(teams[:, None] >> _LANES & 1)
        for observer in self._observers:
            observer.on_warp_meeting(time, self._site(site), firsts[rows] + lanes, masks[rows], bool(orders_memory))

    def _fence(self, words: Array) -> None:
        for observer in self._observers:
            observer.on_fence(words.item(0), words[3:], bool(words[1]), bool(words[2]))

    def _unwritten_read(self, words: Array) -> None:
        """Nobody hears of a read that only copies part of a struct."""
        time, number, origin, slot, size, width, thread, offset = words.tolist()
        site, allocation = self._site(number), self._names.allocation(slot, slot, size)
        step, element = site.step, allocation.declared.type.innermost
        assert isinstance(step, Step)
        is_element = element.is_scalar and element.size == width and not step.has_sibling
        if is_element or not step.is_load or ValueUse.COMPUTED in step.value_use:
            for observer in self._observers:
                observer.on_unwritten_read(time, site, allocation, thread, offset, self._names.origin(origin))

    def _undefined_use(self, words: Array) -> None:
        time, site, origin, use = words[:4].tolist()
        for observer in self._observers:
            observer.on_undefined_use(time, self._names.origin(origin), _USES[use], self._site(site), words[4:])

    def _visits(self, words: Array) -> None:
        frame, block, *counts = words.view(U64).tolist()
        for observer in self._observers:
            observer.on_visits(Visits(self._device.frame(frame), block, *counts))

    def _row_overrun(self, words: Array) -> None:
        time, site, slot, thread, writes, *place = words.tolist()
        overrun = RowOverrun(time, self._site(site), self._device.memory.at(slot), thread, bool(writes), *place)
        for observer in self._observers:
            observer.on_row_overrun(overrun)
