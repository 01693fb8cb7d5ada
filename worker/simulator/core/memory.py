"""What lies in each slot of a device's memory. The core gets a variable or a buffer when it is first touched."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from worker.ptx.debug_info import Declaration, Type
from worker.ptx.syntax import Literal, PtxVariable, Reference
from worker.simulator.core.library import numbers
from worker.simulator.machine.allocation import Allocation
from worker.simulator.machine.stops import TooBig
from worker.simulator.program.addresses import (
    BUFFER_SLOTS,
    HEAP_SLOTS,
    MAX_MANAGED_BYTES,
    SPACE_NUMBERS,
    Region,
    Space,
    address_of,
    slot_of,
)
from worker.simulator.program.program import Program, Unsupported
from worker.simulator.program.types import U64, UNSIGNED, Array, bits_of

_ZEROS, _UNWRITTEN, _UNWRITTEN_IF_TRACKED = range(3)
_PER_LAUNCH = (Space.SHARED, Space.LOCAL, Space.PARAM)


class Memory:
    def __init__(self, program: Program, call: Callable[..., int]) -> None:
        self._program, self._call = program, call
        self._buffers: dict[int, tuple[Region, bool]] = {}
        """Each with whether it is an input."""
        self._placed: dict[int, Allocation] = {}
        self.reset()

    def reset(self) -> None:
        self._buffers.clear()
        self._texts: dict[str, int] = {}
        self._free_slots = iter(BUFFER_SLOTS), iter(self._program.managed_slots)
        self._placed = {slot: each for slot, each in self._placed.items() if each.space in _PER_LAUNCH}

    def reserve(self, declared: Declaration, *, is_input: bool, is_managed: bool = False) -> int:
        """The slot of a new buffer, which starts unwritten."""
        slot = next(self._free_slots[is_managed], None)
        if slot is None or (is_managed and declared.type.size > MAX_MANAGED_BYTES):
            raise TooBig("allocations")
        self._buffers[slot] = Region(slot, Space.GLOBAL, declared.type.size, declared), is_input
        return slot

    def free(self, slot: int) -> None:
        if slot not in self._placed:
            self._buffers[slot] = replace(self._buffers[slot][0], size=0), False
        self._call("release", self.at(slot).slot)

    def find(self, slot: int) -> Allocation | None:
        return self.at(slot) if slot in self._buffers or slot in self._program.regions else None

    def at(self, slot: int) -> Allocation:
        return self._placed.get(slot) or self._place(slot)

    def write(self, slot: int, offset: int, data: bytes) -> None:
        if slot not in self._placed and slot in self._buffers and len(data) == self._buffers[slot][0].size:
            self._place(slot, data)
        else:
            self._call("write", self._ready(slot), offset, data, len(data))

    def scatter(self, slot: int, offset: int, data: bytes, chosen: bytes, *, is_garbage: bool) -> int:
        """Writes the bytes that have a bit in `chosen`. Gives the number of the garbage's new origin."""
        bits = chosen.ljust(len(data) // 8 + 1, b"\0")
        return self._call("scatter", self.at(slot).slot, offset, data, len(data), bits, is_garbage)

    def copy(self, slot: int, offset: int, source: int, start: int, size: int) -> None:
        self._call("copy", self._ready(slot), offset, self._ready(source), start, size)

    def read(self, slot: int, offset: int, size: int) -> tuple[bytes, Array | None, Array | None]:
        """The bytes. Unless all are defined, also a mask of each one's defined bits, and perhaps their origins."""
        self._call("look", self.at(slot).slot, offset, size, pointers := numbers(0, 0, 0))
        data, known, origins = pointers
        return (
            ctypes.string_at(data, size),
            np.frombuffer(ctypes.string_at(known, size), np.uint8) if known else None,
            np.frombuffer(ctypes.string_at(origins, 2 * size), np.uint16) if origins else None,
        )

    def is_global(self, slot: int) -> bool:
        if slot not in HEAP_SLOTS:
            return (found := self.find(slot)) is not None and found.space in (Space.GLOBAL, Space.CONST)
        with suppress(ValueError):
            self._call("heap_block", slot, facts := numbers(0, 0))
            return bool(facts[1] == SPACE_NUMBERS[Space.GLOBAL])
        return False

    def holds(self, address: int, size: int) -> bool:
        """Whether these bytes lie within something that has not been freed."""
        slot = slot_of(address)
        offset = address - address_of(slot)
        if offset < 0 or size >= 1 << 32:
            return False
        try:
            self._call("look", self._ready(slot), offset, size, numbers(0, 0, 0))
        except ValueError:
            return False
        return True

    def constant_text(self, text: str) -> int:
        """The address of a string."""
        if text not in self._texts:
            data = text.encode() + b"\0"
            slot = self.reserve(Declaration("", Type("", len(data))), is_input=False)
            self._texts[text] = address_of(self._place(slot, data).slot)
        return self._texts[text]

    def reserve_private(self, size: int) -> int:
        """During a call of the device runtime: the address of a block in which nothing looks for races."""
        return address_of(self._call("reserve", size))

    def release_private(self, address: int) -> None:
        self._call("discard", slot_of(address))

    def spoil(self, slot: int, offsets: Array, width: int) -> int:
        """Makes these words garbage, and gives the number of their new origin."""
        words = np.ascontiguousarray(offsets, U64)
        return self._call("spoil", slot, words.ctypes.data, len(words), width)

    def _ready(self, slot: int) -> int:
        """The core knows the heap's blocks without being told."""
        return slot if slot in HEAP_SLOTS else self.at(slot).slot

    def _place(self, slot: int, data: bytes | None = None) -> Allocation:
        region, is_input = self._buffers.get(slot) or (self._program.regions[slot], False)
        variable = self._program.initialised.get(slot)
        start = _UNWRITTEN if slot in self._buffers else _ZEROS
        is_copied = region.space in (Space.SHARED, Space.LOCAL)
        if is_copied and not variable:
            start = _UNWRITTEN_IF_TRACKED
        initial = b"" if is_copied or not variable else self._initial(variable)[: region.size]
        size = -1 if region.size is None else region.size
        self._call("add", slot, SPACE_NUMBERS[region.space], min(size, 1 << 62), start, is_input, data)
        dimensions = region.declared.type.dimensions
        for stride, _ in dimensions if len(dimensions) > 1 else ():
            self._call("dimension", slot, stride)
        if initial:
            self._call("write", slot, 0, initial, len(initial))
        self._placed[slot] = Allocation(slot, region.space, max(size, 0), region.declared, is_dynamic=size < 0)
        return self._placed[slot]

    def _initial(self, variable: PtxVariable) -> bytes:
        size = variable.bits // 8
        return b"".join((self._value(each, variable) % 256**size).to_bytes(size, "little") for each in variable.initial)

    def _value(self, value: Literal | Reference, variable: PtxVariable) -> int:
        size = variable.bits // 8
        if isinstance(value, Literal):
            return bits_of(value, np.dtype(f"f{size}") if variable.is_float else UNSIGNED[size])
        if target := self._program.module.scope.variable(value.name.text):
            address = address_of(self._program.slot(target)) + value.name.offset
        elif value.name.text in self._program.function_numbers:
            address = self._program.function_address(value.name.text)
        else:
            raise Unsupported(f"the address of `{value.name.text}`")
        return address if value.byte is None else address >> 8 * value.byte & 0xFF
