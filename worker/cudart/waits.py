"""Which queued work the host has waited for.

A thread may rely on its own waits, and on those of threads that are ordered before it. `native/threads.cpp` follows
that order, and each message says how far its thread has seen into the others.
"""

from collections import deque
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from worker.cudart.wire import HOST_FUNCTIONS, HostThread

Clock = Mapping[Hashable, int]
"""For each queue, the last step in it that comes before. What every thread has waited for may be left out."""
_REMEMBERED = 256
"""Older waits count for every thread."""


class _Wait(NamedTuple):
    place: int
    time: int
    clock: Clock


class Waits:
    def __init__(self, *, count_for_all: bool) -> None:
        self.by_all: dict[Hashable, int] = {}
        self.by_any: dict[Hashable, int] = {}
        self.own: Clock = {}
        """What the thread in hand may rely on, beyond `by_all`."""
        self._count_for_all = count_for_all
        self._thread = HostThread(0, 0, 0, True, b"")
        self._others: dict[int, tuple[bytes, Clock]] = {}
        self._recent: deque[_Wait] = deque()

    def enter(self, thread: HostThread) -> None:
        """A call or a signal has come from it."""
        seen = self._thread.seen
        if thread.number != self._thread.number:
            self._others[self._thread.number] = seen, self.own
            seen, self.own = self._others.pop(thread.number, (b"", {}))
        self._thread = thread
        if self._recent and thread.seen != seen:
            self.own = self.joined(self.own, self.told_to(thread))

    def told_to(self, thread: HostThread) -> Clock:
        """What the threads that are ordered before it have waited for."""
        times = memoryview(thread.seen).cast("Q")
        return self.joined(*(each.clock for each in self._recent if each.time < times[each.place]))

    def add(self, clock: Clock) -> None:
        """The thread in hand waits."""
        _raise(self.by_any, clock)
        self.own = self.joined(self.own, clock)
        if self._thread.is_alone or self._count_for_all:
            _raise(self.by_all, self.own)
            self.own = {}
        else:
            self._remember(self._thread.place, clock)

    def add_for_host_function(self, clock: Clock) -> None:
        """One is about to run after this work, and may tell a thread so."""
        if self._count_for_all:
            self.add(clock)
        else:
            self._remember(HOST_FUNCTIONS, clock)

    def settle(self, clock: Clock) -> None:
        """The work is so old that it counts as finished for every thread."""
        _raise(self.by_all, clock)
        _raise(self.by_any, clock)

    def is_over(self, clock: Clock) -> bool:
        """Whether some thread knows that all of it has finished."""
        return all(n <= max(self.by_any.get(queue, 0), self.own.get(queue, 0)) for queue, n in clock.items())

    def joined(self, *clocks: Clock) -> Clock:
        later: dict[Hashable, int] = {}
        for clock in clocks:
            for queue, number in clock.items():
                if number > later.get(queue, 0) and number > self.by_all.get(queue, 0):
                    later[queue] = number
        return later

    def _remember(self, place: int, clock: Clock) -> None:
        if clock:
            self._recent.append(_Wait(place, self._thread.time, clock))
        if len(self._recent) > _REMEMBERED:
            self.settle(self._recent.popleft().clock)


def _raise(known: dict[Hashable, int], clock: Clock) -> None:
    for queue, number in clock.items():
        if number > known.get(queue, 0):
            known[queue] = number
