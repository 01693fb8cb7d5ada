"""Creating streams, and asking about them."""

from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Rejected, known_flags
from worker.cudart.streams import Stream

_NON_BLOCKING = 1
_PRIORITIES = (0, -3)
_SYNCHRONISATION, _PRIORITY = 3, 8
_ATTRIBUTE_BYTES = {1: 32, _SYNCHRONISATION: 4, _PRIORITY: 4, 9: 2, 10: 4}
"""By `cudaStreamAttrID`. They change only how fast things are."""


@answers("cudaStreamCreate")
def _create_stream(context: Context, where: int) -> None:
    _create_stream_with(context, where, Int(0))


@answers("cudaStreamCreateWithFlags")
def _create_stream_with(context: Context, where: int, flags: Int) -> None:
    _create_stream_with_priority(context, where, flags, Int(0))


@answers("cudaStreamCreateWithPriority")
def _create_stream_with_priority(context: Context, where: int, flags: Int, priority: Int) -> None:
    known_flags(flags, _NON_BLOCKING)
    stream = Stream(flags=flags, priority=_clamped(priority), location=context.journal.location)
    context.give(where, "Q", context.streams.create(stream))


@answers("cudaStreamGetFlags")
def _flags(context: Context, stream: int, where: int) -> None:
    context.give(where, "I", context.stream(stream).flags)


@answers("cudaStreamGetPriority")
def _priority(context: Context, stream: int, where: int) -> None:
    context.give(where, "i", context.stream(stream).priority)


@answers("cudaDeviceGetStreamPriorityRange")
def _priorities(context: Context, least_at: int, greatest_at: int) -> None:
    for where, priority in zip((least_at, greatest_at), _PRIORITIES, strict=True):
        if where:
            context.give(where, "i", priority)


@answers("cudaStreamDestroy")
def _destroy_stream(context: Context, stream: int) -> None:
    context.streams.destroy_stream(stream)


@answers("cudaStreamGetDevice")
def _device(context: Context, stream: int, where: int) -> None:
    context.stream(stream)
    context.give(where, "i", 0)


@answers("cudaStreamGetId")
def _identity(context: Context, stream: int, where: int) -> None:
    context.give(where, "Q", context.stream(stream).number)


@answers("cudaStreamSetAttribute")
def _set_attribute(context: Context, handle: int, attribute: Int, at: int) -> None:
    stream, size = context.stream(handle), _size_of(attribute)
    context.need(at)
    stream.attributes[attribute] = value = context.process.read(at, size)
    if attribute == _PRIORITY:
        stream.priority = _clamped(int.from_bytes(value, "little", signed=True))


@answers("cudaStreamGetAttribute")
def _attribute(context: Context, handle: int, attribute: Int, where: int) -> None:
    stream, size = context.stream(handle), _size_of(attribute)
    if attribute == _PRIORITY:
        context.give(where, "i", stream.priority)
    else:
        context.give(
            where, f"{size}s", stream.attributes.get(attribute, b"\xff" * size * (attribute == _SYNCHRONISATION))
        )


@answers("cudaStreamCopyAttributes")
def _copy_attributes(context: Context, target: int, source: int) -> None:
    stream, other = context.stream(target), context.stream(source)
    stream.attributes, stream.priority = dict(other.attributes), other.priority


def _size_of(attribute: int) -> int:
    if attribute not in _ATTRIBUTE_BYTES:
        raise Rejected("api-error.choice", number=attribute, what="cudaStreamAttrID")
    return _ATTRIBUTE_BYTES[attribute]


def _clamped(priority: int) -> int:
    return max(min(priority, max(_PRIORITIES)), min(_PRIORITIES))
