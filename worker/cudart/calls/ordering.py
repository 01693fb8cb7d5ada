"""Events, waiting, and functions of the host's that a stream runs."""

import struct
import time

from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Rejected, known_flags
from worker.cudart.graphs import Work
from worker.cudart.streams import Event, Stream
from worker.cudart.waits import Clock
from worker.model.findings import Severity
from worker.model.raw_findings import RawFinding

_DISABLE_TIMING = 2
_EVENT_FLAGS, _EXTERNAL = 0b111, 1
_PATIENCE, _PATIENCE_WITH_FLAGS = 2000, 20
"""The milliseconds for which a call waits for its host function. One that waits for a flag looks merely slow."""
_POLL_SECONDS = 0.001
"""So that a loop of queries does not use up its calls while a host function runs."""


@answers("cudaDeviceSynchronize")
def _synchronize(context: Context) -> None:
    context.detail = ""
    context.captures.refuse_wait_for_everything()
    context.wait_for_everything()
    context.pools.release_spare()


@answers("cudaStreamSynchronize")
def _await_stream(context: Context, handle: int) -> None:
    context.backlog.postpone_for(stream := _waited_stream(context, handle))
    context.wait(context.streams.end_of(stream))
    context.pools.release_spare()


@answers("cudaStreamQuery")
def _query_stream(context: Context, handle: int) -> int:
    stream = _waited_stream(context, handle)
    return _query(context, stream, context.streams.end_of(stream))


def _waited_stream(context: Context, handle: int) -> Stream:
    context.captures.refuse_wait(stream := context.stream(handle))
    context.captures.refuse_unsafe(context.thread)
    context.detail, context.journal.entry.stream = "", stream.name
    return stream


def _query(context: Context, asked: Stream | Event, clock: Clock) -> int:
    """Work is unfinished when it is first asked about, and finished at the next time."""
    if context.backlog.holds(asked):
        time.sleep(_POLL_SECONDS)
        return Error.NOT_READY
    if asked.queried:
        context.wait(asked.queried)
    asked.queried = None if context.streams.waits.is_over(clock) else clock
    if asked.queried:
        return Error.NOT_READY
    if context.streams.joined(clock):  # Another thread has waited for it, and now this one knows.
        context.wait(clock)
    return 0


@answers("cudaStreamWaitEvent")
def _wait_event(context: Context, handle: int, event_handle: int, flags: Int) -> None:
    known_flags(flags, _EXTERNAL)
    stream, event, captures = context.stream(handle), context.streams.event(event_handle), context.captures
    own, other, context.detail = captures.place_of(stream), captures.places.get(event), ""
    if flags and not own:
        raise Rejected("api-error.flags", flags=flags)
    if not (other or flags):
        _check_recorded(event)
    if other and not flags:
        if stream is context.streams.legacy:
            captures.spoil([other.capture], "api-error.legacy-in-capture", Error.STREAM_CAPTURE_IMPLICIT)
        if own and own.capture is not other.capture:
            captures.spoil([own.capture, other.capture], "api-error.two-captures", Error.STREAM_CAPTURE_MERGE)
        captures.places[stream] = other._replace(nodes=tuple(dict.fromkeys((*(own or other).nodes, *other.nodes))))
    elif flags or not own:
        context.submit(handle, wait_work(context, event_handle))
    elif event.recorded_by:
        captures.spoil([own.capture], "api-error.uncaptured-event", Error.STREAM_CAPTURE_ISOLATION)


def wait_work(context: Context, handle: int) -> Work:
    event = context.streams.event(handle)

    def perform(stream: Stream) -> None:
        context.journal.entry.waits_for += event.recorded_by
        context.streams.follow(stream, event.clock)

    return context.work("wait", perform)._replace(parameters=struct.pack("<Q", handle), event=event)


@answers("cudaEventCreate")
def _create_event(context: Context, where: int) -> None:
    _create_event_with(context, where, Int(0))


@answers("cudaEventCreateWithFlags")
def _create_event_with(context: Context, where: int, flags: Int) -> None:
    known_flags(flags, _EVENT_FLAGS)
    context.give(where, "Q", context.streams.create(Event(is_timed=not flags & _DISABLE_TIMING)))


@answers("cudaEventDestroy")
def _destroy_event(context: Context, event: int) -> None:
    context.streams.destroy_event(event)


@answers("cudaEventRecord")
def _record(context: Context, event: int, stream: int) -> None:
    _record_with(context, event, stream, Int(0))


@answers("cudaEventRecordWithFlags")
def _record_with(context: Context, event_handle: int, handle: int, flags: Int) -> None:
    known_flags(flags, _EXTERNAL)
    event, context.detail = context.streams.event(event_handle), ""
    place = context.captures.place_of(context.stream(handle))
    if flags and not place:
        raise Rejected("api-error.no-capture", error=Error.ILLEGAL_STATE)
    if place and not flags:
        context.captures.places[event] = place
        event.clock, event.milliseconds, event.recorded_by = {}, None, ()
        event.captured_on = context.journal.locations
    else:
        context.captures.places.pop(event, None)
        event.captured_on = None
        context.submit(handle, record_work(context, event_handle))


def record_work(context: Context, handle: int) -> Work:
    event = context.streams.event(handle)
    work = context.work("record", lambda stream: context.streams.record(event, stream, context.journal.entry.number))
    return work._replace(parameters=struct.pack("<Q", handle), event=event)


@answers("cudaEventSynchronize")
def _await_event(context: Context, handle: int) -> None:
    context.backlog.postpone_for(event := _waited_event(context, handle))
    context.wait(event.clock)
    context.pools.release_spare()


@answers("cudaEventQuery")
def _query_event(context: Context, handle: int) -> int:
    event = _waited_event(context, handle)
    return _query(context, event, event.clock)


def _waited_event(context: Context, handle: int) -> Event:
    if place := context.captures.places.get(event := context.streams.event(handle)):
        context.captures.spoil([place.capture], error=Error.CAPTURED_EVENT)
    context.captures.refuse_unsafe(context.thread)
    _check_recorded(event)
    context.detail, context.journal.entry.waits_for = "", event.recorded_by
    return event


def _check_recorded(*events: Event) -> None:
    for lines in (event.captured_on for event in events if event.captured_on is not None):
        raise Rejected("api-error.event-only-captured", *lines[:1], record_line=next(iter(lines), None))


@answers("cudaEventElapsedTime")
def _elapsed(context: Context, where: int, first: int, last: int) -> int:
    context.need(where)
    start, stop = context.streams.event(first), context.streams.event(last)
    _check_recorded(start, stop)
    is_recorded = all(each.milliseconds is not None or context.backlog.holds(each) for each in (start, stop))
    if not (is_recorded and start.is_timed and stop.is_timed):
        raise Rejected("api-error.untimed-events", error=Error.INVALID_RESOURCE_HANDLE)
    if max(_query(context, start, start.clock), _query(context, stop, stop.clock) if stop is not start else 0):
        facts = {"error": Error.NOT_READY.c_name, "severity": Severity.WARNING}
        context.journal.note(RawFinding.of("api-error.events-not-ready", **facts), has_effects=False)
        return Error.NOT_READY
    context.give(where, "f", (stop.milliseconds or 0) - (start.milliseconds or 0))
    return 0


@answers("cudaLaunchHostFunc")
def _launch_host_function(context: Context, handle: int, function: int, data: int) -> None:
    context.submit(handle, host_work(context, function, data))


@answers("cudaStreamAddCallback")
def _add_callback(context: Context, handle: int, function: int, data: int) -> None:
    context.submit(handle, host_work(context, function, handle, data))


def host_work(context: Context, function: int, first: int, third: int = 0) -> Work:
    def perform(stream: Stream) -> None:
        context.host_function_clock = clock = context.streams.enqueue(stream).clock
        context.in_flight.land(lambda step: context.streams.is_before(step, clock))
        context.streams.waits.add_for_host_function(clock)
        context.printer.flush()
        patience = _PATIENCE_WITH_FLAGS if context.program.uses_flags else _PATIENCE
        if context.process.call(function, first, third, patience):
            context.end_host_function()
        else:
            context.backlog.is_blocked = True

    context.need(function)
    context.detail = ""
    return context.work("host", perform)._replace(parameters=struct.pack("<QQ", function, first))
