"""Capturing streams into graphs."""

import struct

from worker.cudart.calls.graphs import listed_nodes
from worker.cudart.calls.table import Int, answers
from worker.cudart.captures import GLOBAL, RELAXED
from worker.cudart.context import Context
from worker.cudart.errors import Declined, Error, Rejected, known_flags
from worker.cudart.graphs import Graph
from worker.cudart.streams import Stream

_NONE, _ACTIVE, _SPOILT = range(3)
_REPLACE_DEPENDENCIES = 1
_MODE = struct.Struct("<i")


@answers("cudaStreamBeginCapture")
def _begin(context: Context, handle: int, mode: Int) -> None:
    _begin_in(context, handle, Graph(), 0, 0, mode)


@answers("cudaStreamBeginCaptureToGraph")
def _begin_to_graph(context: Context, handle: int, graph: int, after: int, _edges: int, count: int, mode: Int) -> None:
    _begin_in(context, handle, context.handles.find(graph, Graph), after, count, mode)


def _begin_in(context: Context, handle: int, graph: Graph, after: int, count: int, mode: int) -> None:
    stream, context.detail = context.stream(handle), ""
    _check_mode(mode)
    if stream is context.streams.legacy:
        raise Rejected("api-error.captures-legacy", error=Error.STREAM_CAPTURE_UNSUPPORTED)
    if stream in context.captures.places:
        raise Rejected("api-error.captured-already", error=Error.ILLEGAL_STATE)
    context.captures.begin(stream, graph, listed_nodes(context, graph, after, count), mode, context.thread)


@answers("cudaStreamEndCapture")
def _end(context: Context, handle: int, where: int) -> None:
    stream, context.detail = context.stream(handle), ""
    if where:
        context.give(where, "Q", 0)
    if not (place := context.captures.places.get(stream)):
        raise Rejected("api-error.no-capture", error=Error.ILLEGAL_STATE)
    capture, last = place
    if capture.origin is not stream:
        context.captures.spoil([capture], "api-error.no-capture", Error.STREAM_CAPTURE_UNMATCHED)
    ends = [
        node
        for each, other in context.captures.places.items()
        if other.capture is capture and isinstance(each, Stream)
        for node in other.nodes
    ]
    context.captures.end(capture)
    if capture.mode != RELAXED and capture.thread != context.thread:
        raise Rejected("api-error.captured-elsewhere", error=Error.STREAM_CAPTURE_WRONG_THREAD)
    if capture.is_spoilt:
        raise Declined(Error.STREAM_CAPTURE_INVALIDATED)
    joined = {*last, *(first for first, _ in capture.graph.edges())}
    if loose := next((node for node in ends if node not in joined), None):
        location = next(iter(loose.work.locations), None)
        raise Rejected("api-error.unjoined", location, error=Error.STREAM_CAPTURE_UNJOINED, work_line=location)
    if where:
        context.give(where, "Q", context.handles.of(capture.graph))


@answers("cudaStreamIsCapturing")
def _is_capturing(context: Context, handle: int, where: int) -> None:
    stream = context.stream(handle)
    if stream is context.streams.legacy and context.captures.blocking():
        raise Declined(Error.STREAM_CAPTURE_IMPLICIT)
    place = context.captures.places.get(stream)
    context.give(where, "i", _NONE if not place else _SPOILT if place.capture.is_spoilt else _ACTIVE)


@answers("cudaStreamGetCaptureInfo")
def _information(
    context: Context,
    handle: int,
    status_at: int,
    id_at: int,
    graph_at: int,
    nodes_at: int,
    edges_at: int,
    count_at: int,
) -> None:
    _is_capturing(context, handle, status_at)
    stream = context.stream(handle)
    if (place := context.captures.places.get(stream)) and not place.capture.is_spoilt:
        nodes = struct.pack(f"<{len(place.nodes)}Q", *map(context.handles.of, place.nodes))
        first = context.loans.lend(stream, nodes + bytes(len(nodes)))  # Each edge has eight bytes of zeros.
        values = (place.capture.number, context.handles.of(place.capture.graph), first, first + len(nodes))
        for where, value in zip(
            (id_at, graph_at, nodes_at, edges_at, count_at), (*values, len(place.nodes)), strict=True
        ):
            if where:
                context.give(where, "Q", value)


@answers("cudaStreamUpdateCaptureDependencies")
def _update_dependencies(context: Context, handle: int, at: int, _edges: int, count: int, flags: Int) -> None:
    known_flags(flags, _REPLACE_DEPENDENCIES)
    if not (place := context.captures.place_of(stream := context.stream(handle))):
        raise Rejected("api-error.no-capture", error=Error.ILLEGAL_STATE)
    nodes = (*(() if flags else place.nodes), *listed_nodes(context, place.capture.graph, at, count))
    context.captures.places[stream] = place._replace(nodes=tuple(dict.fromkeys(nodes)))


@answers("cudaThreadExchangeStreamCaptureMode")
def _exchange_mode(context: Context, at: int) -> None:
    _check_mode(mode := context.read(at, _MODE)[0])
    context.give(at, "i", context.captures.modes.get(context.thread, GLOBAL))
    context.captures.modes[context.thread] = mode


def _check_mode(mode: int) -> None:
    if not GLOBAL <= mode <= RELAXED:
        raise Rejected("api-error.choice", number=mode, what="cudaStreamCaptureMode")
