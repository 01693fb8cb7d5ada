"""The student's process, as the judge drives it. Whatever it sends may be a lie, and it may stop at any point."""

import os
import select
import signal
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise

from worker.cudart.errors import Halt
from worker.cudart.launcher import ExitInfo, Launcher
from worker.cudart.pages import OPEN, PAGE, pages_of, rounded_up
from worker.cudart.wire import MESSAGE, ORDER, Message, MessageKind, Verb, decode
from worker.model import limits

_MAX_TEXT = 1 << 15
"""The program keeps it on a stack, which may be the small one for signals."""
_QUIET_MILLISECONDS = 500
_GAP = limits.MIB
_AHEAD = 1 << 13


class Gone(Exception):
    """It has ended, or closed the pipe."""


class Stuck(Exception):
    """It waits for us while we wait for it."""


class Garbled(Exception):
    """It sent what our library never would."""


@dataclass
class Signalled(Exception):
    """A signal came in place of an order's result."""

    message: Message


class HostProcess:
    def __init__(self, launcher: Launcher, max_bytes: int) -> None:
        self.on_fault: Callable[[Message], bool] = lambda message: False
        """For a fault in the middle of an order. Says whether the program may go on."""
        self._max_bytes = max_bytes
        self._launcher, self._pipe = launcher, launcher.start()
        os.set_blocking(self._pipe, False)
        self._next_address = limits.MAPPED.start
        self._unread = b""
        self._polls = {event: select.poll() for event in (select.POLLIN, select.POLLOUT)}
        for event, poll in self._polls.items():
            poll.register(self._pipe, event)

    def end(self) -> ExitInfo:
        remains = self._launcher.end()
        os.close(self._pipe)
        return remains

    def listen(self) -> Message:
        return decode(self._receive(MESSAGE.size))

    def resume(self, value: int) -> None:
        self._send(ORDER.pack(Verb.RESUME, 0, 0, value))

    def repeat_within(self, addresses: range, protection: int) -> None:
        """Resumes for one instruction, which may come again for these addresses until the next call."""
        self._send(ORDER.pack(Verb.RESUME, addresses.start, len(addresses), 1 | protection << 1))

    def postpone(self) -> None:
        self._send(ORDER.pack(Verb.POSTPONE, 0, 0, 0))

    def read(self, address: int, size: int, *, is_closed: bool = False) -> bytes:
        """With `is_closed`, from memory that we mapped, whatever its pages allow."""
        self._order(Verb.READ_CLOSED if is_closed else Verb.READ, address, size)
        return self._receive(size)

    def write(self, address: int, data: bytes, *, is_closed: bool = False) -> None:
        self._order(Verb.WRITE_CLOSED if is_closed else Verb.WRITE, address, len(data))
        self._send(data)

    def gather(self, pointers_at: int, sizes: Sequence[int]) -> tuple[bytes, ...]:
        """What each of an array of pointers points to."""
        self._order(Verb.GATHER, pointers_at, len(sizes), sum(sizes), struct.pack(f"<{len(sizes)}Q", *sizes))
        data = self._receive(sum(sizes))
        return tuple(data[start:stop] for start, stop in pairwise(accumulate(sizes, initial=0)))

    def is_readable(self, address: int) -> bool:
        """The process is of no further use if not."""
        try:
            return bool(self.read(address, 1))
        except Signalled:
            return False

    def print(self, text: str) -> None:
        data = text.encode()
        for start in range(0, len(data) or 1, _MAX_TEXT):
            self._order(Verb.PRINT, 0, len(part := data[start : start + _MAX_TEXT]))
            self._send(part)

    def flush_after_a_crash(self) -> None:
        """So that an unfinished line is not lost."""
        with suppress(Gone, Stuck, Garbled, Signalled):
            self.print("")
            self._order(Verb.PROTECT, 0, 0)  # Once this is answered, that is done.

    def call(self, function: int, first: int, third: int, patience: int) -> bool:
        """Runs a host function or a stream's callback, whose second argument is `cudaSuccess`.

        False if it runs on, because it has blocked or has taken more than `patience` milliseconds.
        """
        return bool(self._order(Verb.CALL, function, first, third, struct.pack("<Q", patience)))

    def map_at(self, address: int, size: int) -> bool:
        """Its pages start closed."""
        return bool(self._order_pages(Verb.MAP, address, size, True))

    def map(self, size: int, alignment: int) -> int | None:
        """New memory, which ends as near as it can to a page that is not there. None if it may have no more."""
        first, span = self._next_address, rounded_up(size, PAGE) or PAGE
        if first + span > limits.MAPPED.stop or not self.map_at(first, span):
            return None
        self.protect(first, span, OPEN)
        self._next_address += span + _GAP
        return first + span - rounded_up(size, alignment)

    def unmap(self, address: int, size: int) -> None:
        self._order_pages(Verb.MAP, address, size, False)

    def protect(self, address: int, size: int, protection: int) -> bool:
        """False if the program no longer has those pages."""
        return bool(self._order_pages(Verb.PROTECT, address, size, protection))

    def _order_pages(self, verb: Verb, address: int, size: int, value: int) -> int:
        pages = pages_of(address, size)
        return self._order(verb, pages.start, len(pages), value)

    def _order(self, verb: Verb, address: int, size: int, value: int = 0, following: bytes = b"") -> int:
        self._send(ORDER.pack(verb, address % (1 << 64), size, value) + following)
        while (answer := self.listen()).kind == MessageKind.SIGNAL:
            if answer.words[0] != signal.SIGSEGV or not self.on_fault(answer):
                raise Signalled(answer)
            self.resume(0)
        if answer.kind == MessageKind.CALL and verb is Verb.CALL:
            raise Halt.because("api-error.in-host-function")
        if answer.kind != MessageKind.DONE or (verb is Verb.READ and size > self._max_bytes):
            raise Garbled
        return answer.words[0]

    def _send(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            try:
                left = left[os.write(self._pipe, left) :]
            except BlockingIOError:
                self._await(select.POLLOUT)
            except ConnectionError:
                raise Gone from None

    def _receive(self, size: int) -> bytes:
        """A small answer often comes with the message before it, and then costs no read of its own."""
        parts, held = [self._unread], len(self._unread)
        while held < size:
            self._await(select.POLLIN)
            try:
                parts.append(os.read(self._pipe, min(size - held, limits.MIB) if size > _AHEAD else _AHEAD))
            except ConnectionError:
                raise Gone from None
            if not parts[-1]:
                raise Gone
            held += len(parts[-1])
        data = b"".join(parts)
        self._unread = data[size:]
        return data[:size]

    def _await(self, event: int) -> None:
        """No clock decides, so a busy machine fails nobody. A process that runs on meets its limit of CPU time."""
        while not self._polls[event].poll(_QUIET_MILLISECONDS):
            if self._launcher.is_asleep() and not self._polls[event].poll(0):
                raise Stuck
