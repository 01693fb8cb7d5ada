"""The address space. Each variable lies in the middle of a slot of its own, so no overrun reaches another."""

from dataclasses import dataclass
from enum import StrEnum

from worker.model.limits import MANAGED
from worker.ptx.debug_info import Declaration


class Space(StrEnum):
    SHARED = "shared"
    CONST = "const"
    PARAM = "param"
    LOCAL = "local"
    GLOBAL = "global"


SPACE_NUMBERS = {space: number for number, space in enumerate(Space, 1)}
"""As in `native/routine.h`, where 0 is a generic address."""
SLOT_BITS = 40
MIDDLE = 1 << SLOT_BITS - 1
SLOTS = {
    Space.SHARED: range(0x20, 0x100),
    Space.CONST: range(0x100, 0x8000),
    Space.PARAM: range(0x8000, 0x10000),
    Space.LOCAL: range(0x10000, 0x80000),
    Space.GLOBAL: range(0x80000, 1 << 24),
}
# Managed memory has addresses that a process can have too, so its slots lie low and closer together.
_MANAGED_BITS = 31
MANAGED_SLOTS = range(0xB0000, 0xB0000 + (len(MANAGED) >> _MANAGED_BITS))
MAX_MANAGED_BYTES = 1 << _MANAGED_BITS - 1
BUFFER_SLOTS = range(0xC0000, 0x100000)
HEAP_SLOTS = range(0x100000, 1 << 24)
FUNCTIONS = range(0x1000, 1 << 22, 16)
# Shared memory also has 32-bit addresses, in which its slots lie closer together.
WINDOW_BITS = 24
_WINDOW_MIDDLE = 1 << WINDOW_BITS - 1


@dataclass(frozen=True)
class Region:
    """A variable's place, before any launch gives it memory."""

    slot: int
    space: Space
    size: int | None
    """None for dynamic shared memory."""
    declared: Declaration


def address_of(slot: int) -> int:
    if slot in MANAGED_SLOTS:
        return MANAGED.start + (slot - MANAGED_SLOTS.start << _MANAGED_BITS) + MAX_MANAGED_BYTES // 2
    return slot << SLOT_BITS | MIDDLE


def slot_of(address: int) -> int:
    if address in MANAGED:
        return MANAGED_SLOTS.start + (address - MANAGED.start >> _MANAGED_BITS)
    return address >> SLOT_BITS


def window_address_of(slot: int) -> int:
    return slot << WINDOW_BITS | _WINDOW_MIDDLE
