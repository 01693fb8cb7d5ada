"""The bytes that a grid touches: a row for each range, its start and its end. Their top bits say in which way."""

from collections.abc import Iterable, Iterator
from enum import IntEnum, auto

import numpy as np

from worker.engine import Footprint, Touch
from worker.simulator.program.addresses import HEAP_SLOTS, address_of, slot_of
from worker.simulator.program.types import U64, Array

_WAY_SHIFT = 61
NO_RANGES = np.empty((0, 2), U64)


class Way(IntEnum):
    """As in `native/footprints.cpp`."""

    WRITE = 0
    READ = auto()
    UPDATE = auto()
    POLL = auto()
    """An atomic or volatile read."""
    CHANGE = auto()
    """Of the bytes that are written, those that end up with another value."""


_TOUCHES: dict[Way, Touch] = {Way.WRITE: "write", Way.READ: "read", Way.UPDATE: "atomic", Way.POLL: "read"}


def touch_of(way: int) -> Touch:
    return _TOUCHES[Way(way)]


def ranges_of(way: Way, starts: Iterable[int], size: int) -> Array:
    ranges: Array = np.fromiter(starts, U64)[:, None] + np.array([0, size], U64) + U64.type(way << _WAY_SHIFT)
    return ranges


def columns(ranges: Array) -> tuple[Array, Array, Array]:
    """The ways, the starts and the ends."""
    starts, ends = (ranges & U64.type((1 << _WAY_SHIFT) - 1)).astype(np.int64).T
    return (ranges[:, 0] >> U64.type(_WAY_SHIFT)).astype(np.int64), starts, ends


def united(parts: list[Array]) -> Array:
    if len(parts := [part for part in parts if len(part)]) < 2:
        return parts[0] if parts else NO_RANGES
    ranges = np.concatenate(parts)
    ranges = ranges[np.argsort(ranges[:, 0], kind="stable")]
    reach = np.maximum.accumulate(ranges[:, 1])
    firsts = np.flatnonzero(np.append(True, ranges[1:, 0] > reach[:-1]))
    return np.stack([ranges[firsts, 0], reach[np.append(firsts[1:], len(ranges)) - 1]], axis=1)


def footprints(ranges: Array) -> Iterator[Footprint]:
    """For the host, which cannot reach the heap. The ranges are in order."""
    ways, starts, ends = columns(ranges)
    first = 0
    while first < len(ways) and (way := ways.item(first)) in _TOUCHES:
        slot, start = slot_of(starts.item(first)), starts.item(first)
        beyond = min(address_of(slot + 1), address_of(slot) + (1 << 32))
        last = int(np.searchsorted(ranges[:, 0], U64.type((way << _WAY_SHIFT) + beyond)))
        if slot not in HEAP_SLOTS:
            size, bits = ends.item(last - 1) - start, None
            if last - first > 1:
                steps = np.zeros(size + 1, np.int8)
                steps[starts[first:last] - start], steps[ends[first:last] - start] = 1, -1
                bits = np.packbits(np.cumsum(steps, dtype=np.int8), bitorder="little").tobytes()
            yield Footprint(kind=touch_of(way), address=start, size=size, bits=bits)
        first = last
