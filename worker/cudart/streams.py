"""Which queued work comes before which, as vector clocks.

Work is carried out at once, in the order of the calls, and that is one of the orders that a GPU might choose. The
clocks say which others it might.
"""

from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from worker.cudart.errors import Error, Rejected
from worker.cudart.waits import Clock, Waits
from worker.model.source import Location

LEGACY, ALSO_LEGACY, PER_THREAD = 0, 1, 2
_MILLISECONDS_A_STEP = 0.01
_DESTROYED_AND_BUSY = 32
"""Past this many the oldest finishes, as on a card, which has only so many queues."""


@dataclass(eq=False)
class Stream:
    name: str = ""
    """For the timeline. `Streams.create` gives it one."""
    number: int = 0
    """Its `cudaStreamGetId`."""
    flags: int = 0
    priority: int = 0
    location: Location | None = None
    """Where it was created."""
    clock: Clock = field(default_factory=dict)
    queried: Clock | None = None
    is_in_graph: bool = False
    """It stands for a chain of a graph's nodes."""
    branches: list["Stream"] = field(default_factory=list)
    """Those chains, for every graph that is launched in this stream, so that clocks do not grow."""
    attributes: dict[int, bytes] = field(default_factory=dict)

    @property
    def is_blocking(self) -> bool:
        """It and the default stream wait for each other."""
        return not self.flags and not self.is_in_graph


class Step(NamedTuple):
    """One launch, copy or other piece of queued work."""

    queue: Stream
    number: int
    clock: Clock
    """It includes this step."""


@dataclass(eq=False)
class Event:
    is_timed: bool
    clock: Clock = field(default_factory=dict)
    queried: Clock | None = None
    milliseconds: float | None = None
    """When it was recorded."""
    recorded_by: tuple[int, ...] = ()
    """The number of that call in the timeline, if there was one."""
    captured_on: tuple[Location, ...] | None = None
    """Where its last record only made an edge of a graph."""


class Streams:
    def __init__(self, waits: Waits) -> None:
        self.waits, self.joined = waits, waits.joined
        self.legacy = Stream("default stream", ALSO_LEGACY)
        self.milliseconds = 0.0
        """The device's time, which counts steps and the simulator's work."""
        self._streams = {LEGACY: self.legacy, ALSO_LEGACY: self.legacy}
        self._per_thread: dict[int, Stream] = {}
        self._events: dict[int, Event] = {}
        self._destroyed: deque[Stream] = deque()
        self._handles, self._steps, self._created, self._branches = count(0x1000, 16), count(1), count(1), count(1)
        self._latest: dict[Hashable, int] = {}
        self._blocking: Clock = {}

    def create(self, made: Stream | Event) -> int:
        handle = next(self._handles)
        if isinstance(made, Stream):
            self._streams[handle], made.name, made.number = made, f"stream {next(self._created)}", handle
        else:
            self._events[handle] = made
        return handle

    def stream(self, handle: int, thread: int) -> Stream:
        if handle == PER_THREAD:
            if thread not in self._per_thread:
                name = f"thread {thread}'s stream" if thread else "main thread's stream"
                self._per_thread[thread] = Stream(name, next(self._handles))
            return self._per_thread[thread]
        if handle not in self._streams:
            raise _unknown("stream")
        return self._streams[handle]

    def branch(self, stream: Stream, number: int) -> Stream:
        """Branches are asked for in order, from 0."""
        if number == len(stream.branches):
            stream.branches.append(Stream(f"graph branch {next(self._branches)}", is_in_graph=True))
        return stream.branches[number]

    def event(self, handle: int) -> Event:
        if handle not in self._events:
            raise _unknown("event")
        return self._events[handle]

    def destroy_stream(self, handle: int) -> None:
        if handle <= PER_THREAD or handle not in self._streams:
            raise _unknown("stream")
        if (stream := self._streams.pop(handle)).clock:
            self._destroyed.append(stream)
        if len(self._destroyed) > _DESTROYED_AND_BUSY:
            self.waits.settle(self._destroyed.popleft().clock)

    def destroy_event(self, handle: int) -> None:
        if self._events.pop(handle, None) is None:
            raise _unknown("event")

    def destroy_all(self) -> None:
        self._streams = {LEGACY: self.legacy, ALSO_LEGACY: self.legacy}
        self._events.clear()

    def end_of(self, stream: Stream) -> Clock:
        """All that more work in the stream would wait for."""
        if not stream.is_blocking:
            return stream.clock
        return self.joined(stream.clock, self._blocking if stream is self.legacy else self.legacy.clock)

    def everything(self) -> Clock:
        self._latest = dict(self.joined(self._latest))
        return dict(self._latest)

    def follow(self, stream: Stream, clock: Clock) -> None:
        """The stream's later work waits for this too, and comes after what the calling thread has waited for."""
        stream.clock = self.joined(self.end_of(stream), clock, self.waits.own)
        if stream.is_blocking:
            self._blocking = self.joined(self._blocking, stream.clock)

    def enqueue(self, stream: Stream) -> Step:
        self.milliseconds += _MILLISECONDS_A_STEP
        number = self._latest[stream] = next(self._steps)
        self.follow(stream, {stream: number})
        return Step(stream, number, stream.clock)

    def record(self, event: Event, stream: Stream, call: int) -> None:
        self.follow(stream, {})
        self.milliseconds += _MILLISECONDS_A_STEP
        event.clock, event.milliseconds, event.queried = stream.clock, self.milliseconds, None
        event.recorded_by, event.captured_on = (call,), None

    def is_before(self, step: Step, clock: Clock) -> bool:
        return step.number <= clock.get(step.queue, 0) or step.number <= self.waits.by_all.get(step.queue, 0)

    def has_finished(self, step: Step) -> bool:
        """Some thread has waited for it."""
        return step.number <= self.waits.by_any.get(step.queue, 0)


def _unknown(what: str) -> Rejected:
    return Rejected("api-error.handle", error=Error.INVALID_RESOURCE_HANDLE, what=what)
