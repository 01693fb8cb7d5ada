"""Streams whose work is being recorded into a graph, and what CUDA refuses meanwhile."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, NoReturn

from worker.cudart.errors import Declined, Error, Rejected
from worker.cudart.graphs import Graph, Node, Work
from worker.cudart.journal import Journal
from worker.cudart.streams import Event, Stream

GLOBAL, THREAD_LOCAL, RELAXED = range(3)


@dataclass(eq=False)
class Capture:
    number: int
    origin: Stream
    graph: Graph
    mode: int
    thread: int
    is_spoilt: bool = False
    """A call has been refused, and so is all that follows until the capture ends."""


class Captured(NamedTuple):
    """Where a stream or an event stands in a capture."""

    capture: Capture
    nodes: tuple[Node, ...] = ()
    """Those that come just before."""


class Captures:
    def __init__(self, legacy: Stream, journal: Journal) -> None:
        self.places: dict[Stream | Event, Captured] = {}
        self.modes: dict[int, int] = {}
        """By thread, where it has changed its own."""
        self._legacy, self._journal, self._numbers = legacy, journal, count(1)

    def begin(self, stream: Stream, graph: Graph, after: list[Node], mode: int, thread: int) -> None:
        self.places[stream] = Captured(Capture(next(self._numbers), stream, graph, mode, thread), tuple(after))

    def end(self, capture: Capture) -> None:
        self.places = {each: place for each, place in self.places.items() if place.capture is not capture}

    def place_of(self, stream: Stream) -> Captured | None:
        """For a call that would add to the stream."""
        if stream is self._legacy and (blocking := self.blocking()):
            self.spoil(blocking, "api-error.legacy-in-capture", Error.STREAM_CAPTURE_IMPLICIT)
        place = self.places.get(stream)
        if place and place.capture.is_spoilt:
            raise Declined(Error.STREAM_CAPTURE_INVALIDATED)
        return place

    def blocking(self) -> list[Capture]:
        """Those with a stream that the default stream would wait for."""
        return [place.capture for each, place in self.places.items() if isinstance(each, Stream) and each.is_blocking]

    def record(self, stream: Stream, work: Work) -> bool:
        """False where the stream is not being captured."""
        if place := self.place_of(stream):
            self.places[stream] = place._replace(nodes=(place.capture.graph.add(work, [*place.nodes]),))
        return place is not None

    def refuse_wait(self, stream: Stream) -> None:
        if place := self.place_of(stream):
            self.spoil([place.capture])

    def refuse_wait_for_everything(self) -> None:
        if self.places:
            self.spoil([place.capture for place in self.places.values()])

    def refuse_unsafe(self, thread: int) -> None:
        """For a call such as `cudaMalloc`, which would happen now and not when the graph is launched."""
        mode = self.modes.get(thread, GLOBAL)
        strict = (place.capture for place in self.places.values() if RELAXED not in (mode, place.capture.mode))
        if hit := [each for each in strict if each.thread == thread or each.mode == mode == GLOBAL]:
            self.spoil(hit)

    def spoil(
        self,
        captures: list[Capture],
        kind: str = "api-error.in-capture",
        error: Error = Error.STREAM_CAPTURE_UNSUPPORTED,
    ) -> NoReturn:
        for capture in captures:
            capture.is_spoilt = True
        raise Rejected(kind, error=error, call=self._journal.name)
