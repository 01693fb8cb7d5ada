"""The messages between the student's process and the judge, as `native/runtime.cpp` lays them out."""

import struct
from enum import IntEnum
from typing import NamedTuple

from worker.engine import Touch

_WORDS, _FRAMES = 27, 64
HOST_FUNCTIONS = 31
"""Their place in a thread's clock, which is the last."""
MESSAGE = struct.Struct(f"<{1 + _WORDS}Q4Q{8 * (HOST_FUNCTIONS + 1)}sQ{8 * _FRAMES}s")
ORDER = struct.Struct("<4Q")
_TOUCHES: tuple[Touch, ...] = ("read", "write", "atomic")
WORDS, FLOATS = 134, 8
"""How many of each the entry is given."""


class MessageKind(IntEnum):
    DONE = 0
    """An order has been carried out."""
    IDLE = 1
    """The program is ready for the entry to be called."""
    CALL = 2
    SIGNAL = 3
    RETURNED = 4
    """A host function that ran on beside the program has returned."""


class Verb(IntEnum):
    RESUME = 0
    READ = 1
    WRITE = 2
    MAP = 3
    PROTECT = 4
    PRINT = 5
    CALL = 6
    READ_CLOSED = 7
    WRITE_CLOSED = 8
    GATHER = 9
    POSTPONE = 10
    """The thread is to send its message again once a host function has returned."""


class HostThread(NamedTuple):
    """As in `native/threads.h`."""

    number: int
    """0 for the main one."""
    place: int
    time: int
    is_alone: bool
    seen: bytes

    @property
    def runs_host_function(self) -> bool:
        return self.place == HOST_FUNCTIONS


class Message(NamedTuple):
    kind: int
    words: tuple[int, ...]
    thread: HostThread
    frames: tuple[int, ...]
    """Addresses in the program, innermost first."""

    @property
    def touch(self) -> Touch:
        """What a signal's access was."""
        return _TOUCHES[self.words[2] % len(_TOUCHES)]

    @property
    def can_step(self) -> bool:
        """Whether the page of a signal can be closed again after one instruction, and no other thread be in the way."""
        return bool(self.words[3]) and self.thread.is_alone

    @property
    def instruction(self) -> int:
        """The address of the one that raised a signal, or 0."""
        return self.words[4]


def decode(data: bytes) -> Message:
    fields = MESSAGE.unpack(data)
    number, place, time, is_alone, seen, depth, frames = fields[1 + _WORDS :]
    thread = HostThread(number, place % (HOST_FUNCTIONS + 1), time, bool(is_alone), seen)
    return Message(fields[0], fields[1 : 1 + _WORDS], thread, tuple(memoryview(frames).cast("Q")[:depth]))
