"""Ranges of whole pages in the student's process."""

import mmap
from collections.abc import Callable
from enum import Enum, auto

OPEN, READ_ONLY, CLOSED = mmap.PROT_READ | mmap.PROT_WRITE, mmap.PROT_READ, 0
PAGE = mmap.PAGESIZE


class Opened(Enum):
    """What came of the host's touch of a closed page."""

    NOT_OURS = auto()
    SETTLED = auto()
    """Its further touches of that kind can tell us nothing new."""
    SHARED = auto()
    """This touch was in order, but unfinished work uses other bytes of the page."""


def rounded_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def pages_of(address: int, size: int, unit: int = PAGE) -> range:
    return range(address - address % unit, rounded_up(address + size, unit))


def pages_within(addresses: range) -> range:
    return range(rounded_up(addresses.start, PAGE), addresses.stop - addresses.stop % PAGE)


def free_pages_around(address: int, within: range, is_free: Callable[[range], bool]) -> range:
    """The page that holds the address, and as many free ones around it as a few questions find."""
    if is_free(within):
        return within
    found, unit = pages_of(address, 1), 2 * PAGE
    while True:
        around = pages_of(address, 1, unit)
        wider = range(max(around.start, within.start), min(around.stop, within.stop))
        if not is_free(wider):
            return found
        found, unit = wider, 2 * unit
