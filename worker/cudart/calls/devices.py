"""Asking about the device and its errors, and resetting it."""

import struct

from worker.cudart import device
from worker.cudart.blocks import MemoryKind
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Halt, Rejected, known_flags
from worker.cudart.pools import Pool
from worker.engine import Ending
from worker.model import limits
from worker.model.raw_findings import RawFinding

_VERSION = 13000
_STACK, _HEAP = 0, 2
_MOST = {_STACK: limits.THREAD_STACK_BYTES, _HEAP: limits.MAX_DEVICE_HEAP_BYTES}
_SCHEDULES, _MAP_HOST, _DEVICE_FLAGS = 0b111, 0b1000, 0xFF
_BUS = b"0000:00:00.0"


@answers("cudaGetLastError")
def _get_last_error(context: Context) -> int:
    error, context.last_errors[context.thread] = _peek_at_last_error(context), 0
    return error


@answers("cudaPeekAtLastError")
def _peek_at_last_error(context: Context) -> int:
    context.refused_launches = dict.fromkeys(context.refused_launches, True)
    context.refusals.read_last_error(context.thread)
    return context.last_errors.get(context.thread, 0)


@answers("cudaGetErrorName", "cudaGetErrorString")
def _error_text(context: Context, code: Int) -> int:
    text = context.program.error_text(context.journal.name, code) + b"\0"
    return context.loans.lend(text, text)


@answers("cudaGetDeviceCount")
def _count(context: Context, where: int) -> None:
    context.give(where, "i", 1)


@answers("cudaGetDevice")
def _current(context: Context, where: int) -> None:
    context.give(where, "i", 0)


@answers("cudaSetDevice", "cudaInitDevice")
def _choose(context: Context, number: Int) -> None:
    check_device(number)


def check_device(number: int) -> None:
    if number:
        raise Rejected("api-error.device", error=Error.INVALID_DEVICE, number=number)


@answers("cudaChooseDevice")
def _best(context: Context, where: int, wanted: int) -> None:
    context.need(wanted)
    _current(context, where)


@answers("cudaGetDeviceProperties")
def _properties(context: Context, where: int, number: Int) -> None:
    check_device(number)
    properties = bytearray(device.NAME.ljust(device.PROPERTIES_SIZE, b"\0"))
    for fact in device.facts(context.program.architecture, context.program.limits.device_bytes).values():
        if fact.offset:
            struct.pack_into(f"<{fact.layout}", properties, fact.offset, fact.value)
    context.give(where, f"{len(properties)}s", properties)


@answers("cudaDeviceGetAttribute")
def _attribute(context: Context, where: int, attribute: Int, number: Int) -> None:
    check_device(number)
    if not 0 < attribute <= device.LAST_ATTRIBUTE:
        raise Rejected("api-error.attribute", number=attribute)
    facts = device.facts(context.program.architecture, context.program.limits.device_bytes).values()
    context.give(where, "i", next((fact.value for fact in facts if fact.attribute == attribute), 0))


@answers("cudaRuntimeGetVersion", "cudaDriverGetVersion")
def _version(context: Context, where: int) -> None:
    context.give(where, "i", _VERSION)


@answers("cudaSetDeviceFlags")
def _set_flags(context: Context, flags: Int) -> None:
    known_flags(flags, _DEVICE_FLAGS)
    if (flags & _SCHEDULES).bit_count() > 1:
        raise Rejected("api-error.flags", flags=flags)
    context.settings.flags = flags


@answers("cudaGetDeviceFlags")
def _flags(context: Context, where: int) -> None:
    context.give(where, "I", context.settings.flags | _MAP_HOST)


@answers("cudaDeviceSetCacheConfig")
def _set_cache(context: Context, choice: Int) -> None:
    if not 0 <= choice <= 3:
        raise Rejected("api-error.choice", number=choice, what="cudaFuncCache")
    context.settings.cache_config = choice


@answers("cudaDeviceGetCacheConfig")
def _cache(context: Context, where: int) -> None:
    context.give(where, "i", context.settings.cache_config)


@answers("cudaDeviceSetSharedMemConfig", "cudaCtxResetPersistingL2Cache")
def _preference(context: Context) -> None:
    """These change only how fast things are."""


@answers("cudaDeviceGetSharedMemConfig")
def _bank_size(context: Context, where: int) -> None:
    context.give(where, "i", 1)  # Four bytes.


@answers("cudaDeviceSetLimit")
def _set_limit(context: Context, limit: Int, size: int) -> None:
    _check_limit(limit)
    if size > _MOST.get(limit, size):
        raise Halt.because("unsupported.limit", size=size, most=_MOST[limit])
    context.settings.sizes[limit] = size
    if limit == _HEAP:
        context.settings.heap_bytes = max(size, limits.DEVICE_HEAP_BYTES)


@answers("cudaDeviceGetLimit")
def _get_limit(context: Context, where: int, limit: Int) -> None:
    _check_limit(limit)
    context.give(where, "Q", context.settings.sizes.get(limit, limits.DEVICE_LIMITS[limit]))


def _check_limit(limit: int) -> None:
    if not 0 <= limit < len(limits.DEVICE_LIMITS):
        raise Rejected("api-error.choice", number=limit, what="cudaLimit")


@answers("cudaDeviceGetPCIBusId")
def _bus(context: Context, where: int, room: Int, number: Int) -> None:
    check_device(number)
    if room < 1:
        raise Rejected("api-error.null-result", call=context.journal.name)
    context.give(where, f"{min(room - 1, len(_BUS))}sx", _BUS)


@answers("cudaDeviceEnablePeerAccess")
def _enable_peer(context: Context, number: Int) -> None:
    check_device(number)
    raise Rejected("api-error.no-peer", error=Error.PEER_ACCESS_UNSUPPORTED)


@answers("cudaDeviceDisablePeerAccess", "cudaDeviceGetP2PAttribute")
def _peers(context: Context) -> None:
    raise Rejected("api-error.no-peer", error=Error.INVALID_DEVICE)


@answers("cudaDeviceCanAccessPeer")
def _can_access_peer(context: Context, where: int, number: Int, peer: Int) -> None:
    check_device(number or peer)
    context.give(where, "i", 0)


@answers("cudaDeviceReset")
def _reset(context: Context) -> None:
    context.detail = ""
    blocks = [
        block
        for block in context.blocks.all(MemoryKind.DEVICE, MemoryKind.SYMBOL, MemoryKind.PINNED, MemoryKind.MANAGED)
        if not block.is_freed
    ]
    if callers := tuple(block.name for block in blocks if block.is_callers):
        finding = RawFinding.of("api-error.reset", names=callers)
        raise Halt(Ending.FAULTED, finding)
    context.wait_for_everything()
    for block in blocks:
        if block.is_static:  # It starts again from its initial value.
            context.managed.remove(block)
            context.managed.add(block)
            context.managed.written(block, block.address, block.size)
            continue
        if block.kind is MemoryKind.MANAGED:
            context.managed.remove(block)
        block.is_freed, block.freed_on = True, context.journal.location
        if block.kind is MemoryKind.PINNED:
            context.process.unmap(block.address, block.size)
    context.engine.reset()
    context.blocks.registered.clear()
    context.streams.destroy_all()
    context.captures.places.clear()
    for kept in (context.twins, context.graph_memory, context.arrays.objects):
        kept.clear()
    for pool in context.pools.created:
        context.handles.destroy(context.handles.of(pool), Pool)
    context.pools.reset()
    context.settings, context.lasting_error = device.Settings(), None
    context.device_bytes = context.allocations = 0
