"""Stream-ordered allocation, and its pools."""

import struct
from functools import partial

from worker.cudart.blocks import MemoryKind
from worker.cudart.calls import graph_memory
from worker.cudart.calls.devices import check_device
from worker.cudart.calls.memory import allocate, release, to_free, touch_whole
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Halt, Rejected
from worker.cudart.pools import Pool

_PROPERTIES = struct.Struct("<iiii")
_POLICY, _SIZE = struct.Struct("<i"), struct.Struct("<Q")
_POLICIES = (1, 2, 3)
_COUNTS = {4: "release_threshold", 5: "reserved", 6: "reserved_high", 7: "used", 8: "used_high"}
"""Both by `cudaMemPoolAttr`."""
_THRESHOLD, _HIGH_MARKS = 4, (6, 8)


@answers("cudaMallocAsync")
def _malloc(context: Context, where: int, size: int, stream: int) -> None:
    _malloc_from(context, where, size, context.pools.current, stream)


@answers("cudaMallocFromPoolAsync")
def _malloc_from_pool(context: Context, where: int, size: int, pool: int, stream: int) -> None:
    _malloc_from(context, where, size, context.handles.find(pool, Pool), stream)


def _malloc_from(context: Context, where: int, size: int, pool: Pool, handle: int) -> None:
    if context.captures.place_of(context.stream(handle)) and size:
        context.submit(handle, graph_memory.allocation_work(context, where, size))
        return
    if context.stream(handle) not in context.captures.places:
        context.captures.refuse_unsafe(context.thread)
    if block := allocate(context, where, size, MemoryKind.DEVICE):
        block.pool = pool
        pool.take(size)
        context.give(where, "Q", block.address)
        context.submit(handle, context.work("allocation", partial(touch_whole, context, "the allocation", block=block)))


@answers("cudaFreeAsync")
def _free(context: Context, address: int, handle: int) -> None:
    if context.captures.place_of(context.stream(handle)) and address:
        context.submit(handle, graph_memory.free_work(context, address))
    elif address:
        block = to_free(context, address, MemoryKind.DEVICE)
        context.submit(handle, context.work("free", partial(touch_whole, context, "`cudaFreeAsync`", block=block)))
        release(context, block)


@answers("cudaDeviceGetDefaultMemPool")
def _default(context: Context, where: int, device: Int) -> None:
    check_device(device)
    context.give(where, "Q", context.handles.of(context.pools.default))


@answers("cudaDeviceGetMemPool")
def _current(context: Context, where: int, device: Int) -> None:
    check_device(device)
    context.give(where, "Q", context.handles.of(context.pools.current))


@answers("cudaDeviceSetMemPool")
def _choose(context: Context, device: Int, pool: int) -> None:
    check_device(device)
    context.pools.current = context.handles.find(pool, Pool)


@answers("cudaMemPoolCreate")
def _create(context: Context, where: int, properties: int) -> None:
    kind, sharing, place, device = context.read(properties, _PROPERTIES)
    if kind > graph_memory.PINNED or place > graph_memory.ON_DEVICE or sharing:
        raise Halt.because("unsupported.pool")
    if (kind, place) != (graph_memory.PINNED, graph_memory.ON_DEVICE) or device:
        raise Rejected("api-error.pool-properties")
    context.give(where, "Q", context.handles.of(pool := Pool()))
    context.pools.created.add(pool)


@answers("cudaMemPoolDestroy")
def _destroy(context: Context, handle: int) -> None:
    pools = context.pools
    if context.handles.find(handle, Pool) is pools.default:
        raise Rejected("api-error.default-pool")
    pools.created.remove(pool := context.handles.destroy(handle, Pool))
    pools.current = pools.default if pools.current is pool else pools.current


@answers("cudaMemPoolTrimTo")
def _trim(context: Context, pool: int, kept: int) -> None:
    context.handles.find(pool, Pool).trim(kept)


@answers("cudaMemPoolGetAttribute")
def _attribute(context: Context, handle: int, attribute: Int, where: int) -> None:
    pool = context.handles.find(handle, Pool)
    if attribute in _POLICIES:
        context.give(where, "i", pool.reuse_policies.get(attribute, 1))
    elif attribute in _COUNTS:
        context.give(where, "Q", getattr(pool, _COUNTS[attribute]))
    else:
        raise Rejected("api-error.choice", number=attribute, what="cudaMemPoolAttr")


@answers("cudaMemPoolSetAttribute")
def _set_attribute(context: Context, handle: int, attribute: Int, at: int) -> None:
    pool = context.handles.find(handle, Pool)
    if attribute in _POLICIES:
        pool.reuse_policies[attribute] = int(any(context.read(at, _POLICY)))
    elif attribute == _THRESHOLD:
        (pool.release_threshold,) = context.read(at, _SIZE)
    elif attribute in _HIGH_MARKS and not any(context.read(at, _SIZE)):
        setattr(pool, _COUNTS[attribute], getattr(pool, _COUNTS[attribute - 1]))
    else:
        raise Rejected("api-error.read-only-attribute")
