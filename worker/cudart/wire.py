"""The messages between the student's process and the judge, as `native/runtime.cpp` lays them out."""

import struct
from enum import IntEnum
from typing import NamedTuple

_WORDS, _FRAMES = 27, 64
MESSAGE = struct.Struct(f"<{1 + _WORDS + 2 + _FRAMES}Q")
ORDER = struct.Struct("<4Q")
INTEGERS, FLOATS = 12, 8
"""How many of each the entry may take."""


class MessageKind(IntEnum):
    DONE = 0
    """An order has been carried out."""
    IDLE = 1
    """The program is ready for the entry to be called."""
    CALL = 2
    SIGNAL = 3


class Verb(IntEnum):
    RESUME = 0
    READ = 1
    WRITE = 2
    MAP = 3
    PROTECT = 4
    PRINT = 5
    CALL = 6


class Message(NamedTuple):
    kind: int
    words: tuple[int, ...]
    thread: int
    frames: tuple[int, ...]
    """Addresses in the program, innermost first."""


def decode(data: bytes) -> Message:
    kind, *rest = MESSAGE.unpack(data)
    thread, depth, *frames = rest[_WORDS:]
    return Message(kind, tuple(rest[:_WORDS]), thread, tuple(frames[:depth]))
