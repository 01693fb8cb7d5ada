"""Work that is queued behind a host function which has yet to return.

Work is carried out within its call, and so is a host function that soon returns. One that waits for a thread of the
program cannot be. Its stream's later work is held here until it returns, while the program goes on.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from worker.cudart.errors import Postponed, Rejected
from worker.cudart.graphs import Work
from worker.cudart.journal import Journal
from worker.cudart.streams import Event, Stream, Streams
from worker.cudart.timeline import Entry
from worker.cudart.waits import Clock
from worker.model.source import Location


class _Held(NamedTuple):
    stream: Stream
    work: Work
    steps: Iterator[None]
    """Carries out what is left of it, and pauses wherever a host function may have begun."""
    entry: Entry
    locations: tuple[Location, ...]
    waited_for: Clock
    """By the thread that queued it."""


class Backlog:
    def __init__(self, streams: Streams, journal: Journal) -> None:
        self._streams, self._journal = streams, journal
        self.is_blocked = False
        """Whether a host function is running beside the program. As CUDA allows, no other starts meanwhile."""
        self._queue: deque[_Held] = deque()
        self._held_streams: set[Stream] = set()
        self._held_uses: set[tuple[str, Event | None]] = set()
        """Each kind of work in the queue, with the event that it records or waits for."""

    @property
    def has_work(self) -> bool:
        """Besides the host function itself."""
        return len(self._queue) > 1 or ("graph", None) in self._held_uses

    def holds(self, asked: Stream | Event) -> bool:
        """Whether a wait for it would have to outlast the host function."""
        if isinstance(asked, Event):
            return not self._held_uses.isdisjoint({("record", asked), ("graph", None)})
        if asked in self._held_streams or not asked.is_blocking:
            return asked in self._held_streams
        if asked is self._streams.legacy:
            return any(each.is_blocking for each in self._held_streams)
        return self._streams.legacy in self._held_streams

    def postpone_for(self, asked: Stream | Event) -> None:
        """For a call that is about to wait for it, and has changed nothing yet."""
        if self.holds(asked):
            raise Postponed

    def submit(self, stream: Stream, work: Work, steps: Iterator[None] | None = None) -> None:
        """`steps` are those of a graph."""
        journal, steps = self._journal, steps or _in_one_step(work, stream)
        held = _Held(stream, work, steps, journal.entry, journal.locations, self._streams.waits.own)
        if not self.is_blocked:
            self._advance(held)
        elif not self._must_follow(stream, work):
            work.perform(stream)
        elif work.waits:
            raise Postponed
        else:
            work.stage()
            self._queue.append(held)
            self._hold(held)

    def resume(self) -> None:
        """The host function has returned."""
        self.is_blocked = False
        self._held_streams.clear()
        self._held_uses.clear()
        while self._queue and not self.is_blocked:
            held = self._queue.popleft()
            self._journal.begin("", held.locations)
            self._journal.entry = held.entry
            self._streams.follow(held.stream, held.waited_for)
            try:
                self._advance(held)
            except Rejected as rejected:
                self._journal.note(rejected.finding)

    def _must_follow(self, stream: Stream, work: Work) -> bool:
        if work.event and (
            self.holds(work.event) or (work.kind == "record" and ("wait", work.event) in self._held_uses)
        ):
            return True
        return work.kind in ("host", "graph") or self.holds(stream)

    def _advance(self, held: _Held) -> None:
        if any(self.is_blocked for _ in held.steps):
            self._queue.appendleft(held)
            for each in self._queue:
                self._hold(each)

    def _hold(self, held: _Held) -> None:
        self._held_streams.add(held.stream)
        self._held_uses.add((held.work.kind, held.work.event))


def _in_one_step(work: Work, stream: Stream) -> Iterator[None]:
    work.perform(stream)
    yield
