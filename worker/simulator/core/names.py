"""What the core's numbers stand for in one case: allocations, and the origins of undefined values."""

from enum import IntEnum, auto

from worker.ptx.debug_info import Declaration, Type
from worker.simulator.core.device import Device
from worker.simulator.core.library import numbers
from worker.simulator.machine.allocation import Allocation
from worker.simulator.machine.events import Origin, OriginKind
from worker.simulator.program.addresses import HEAP_SLOTS, SPACE_NUMBERS
from worker.simulator.program.types import Array

_SPACES = {number: space for space, number in SPACE_NUMBERS.items()}


class _Source(IntEnum):
    """`OriginKind` in `native/machine.h`."""

    VARIABLE = 0
    LOCAL_MEMORY = auto()
    ENDED_VARIABLE = auto()
    MEMORY = auto()
    ABSENT_LANE = auto()


class Names:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._heap: dict[int, Allocation] = {}
        self._origins: dict[int, Origin] = {}

    def allocation(self, slot: int, kin: int, size: int) -> Allocation:
        """`kin` is the first block of the heap that was allocated where this one was."""
        if slot not in HEAP_SLOTS:
            found = self._device.memory.at(slot)
            found.size = size if found.is_dynamic else found.size
            return found
        if slot not in self._heap:
            self._device.call("heap_block", kin, facts := numbers(0, 0))
            declared = Declaration("", Type("", size), self._device.site(facts[0]).location)
            self._heap[slot] = Allocation(slot, _SPACES[facts[1]], size, declared, is_heap=True)
        return self._heap[slot]

    def origin(self, number: int) -> Origin:
        if number not in self._origins:
            self._device.call("origin", number, facts := numbers(0, 0, 0))
            self._origins[number] = self._describe(*facts)
        return self._origins[number]

    def spoil(self, allocation: Allocation, offsets: Array, width: int, origin: Origin) -> None:
        self._origins[self._device.memory.spoil(allocation.slot, offsets, width)] = origin

    def learn(self, number: int, origin: Origin) -> None:
        self._origins[number] = origin

    def _describe(self, source: int, site: int, subject: int) -> Origin:
        device = self._device
        if source == _Source.VARIABLE:
            unset = device.routines[site].unset[subject]
            assert unset
            return Origin(OriginKind.VARIABLE, unset.first_use, unset.name, unset.declared_on)
        location = device.site(site).location
        if source == _Source.ABSENT_LANE:
            return Origin(OriginKind.ABSENT_LANE, location)
        if subject in HEAP_SLOTS:
            device.call("heap_block", subject, facts := numbers(0, 0))
            return Origin(OriginKind.MEMORY, location, "", device.site(facts[0]).location)
        declared = device.memory.at(subject).declared
        kind = OriginKind.MEMORY if source == _Source.MEMORY else OriginKind.ENDED_VARIABLE
        if source == _Source.LOCAL_MEMORY:
            kind = OriginKind.LOCAL_ARRAY if declared.type.element else OriginKind.VARIABLE
        return Origin(kind, location, declared.name, declared.location)
