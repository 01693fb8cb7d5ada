"""Pinned host memory."""

import struct

from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.calls.memory import to_free
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Rejected, known_flags
from worker.cudart.pages import pages_of, pages_within
from worker.model import limits
from worker.model.raw_findings import in_bytes

_ALIGNMENT = 256
_ALLOC_FLAGS, _REGISTER_FLAGS = 0b111, 0b1111
_MAPPED = 0b10
_MAX_REGISTERED = 256
_UNREGISTERED, _HOST, _DEVICE, _MANAGED = range(4)
_NO_DEVICE = -2
_HEAP_HEADER = struct.Struct("<3Q8x")
"""What `native/heap.cpp` puts before a block: its size, and where its mapping starts and stops."""


@answers("cudaMallocHost")
def _malloc_host(context: Context, where: int, size: int) -> None:
    _allocate(context, where, size, 0)


def _allocate(context: Context, where: int, size: int, flags: int) -> None:
    context.captures.refuse_unsafe(context.thread)
    name = context.program.allocated_on(context.journal.location)
    context.detail = f"{in_bytes(size)}, pinned" + f", for `{name}`" * bool(name)
    context.give(where, "Q", 0)
    if not size:
        return
    address = context.process.map(size, _ALIGNMENT) if size < context.program.limits.host_bytes else None
    if address is None:
        context.note_past_limit(size, "host", context.program.limits.host_bytes)
        raise Rejected(
            "api-error.host-memory",
            error=Error.MEMORY_ALLOCATION,
            attempt=context.journal.location,
            size=size,
            mib=context.program.limits.host_bytes >> 20,
        )
    context.allocated()
    block = context.new_block(address, size, MemoryKind.PINNED)
    block.flags, block.own_pages = flags, pages_of(address, size)
    context.move(size)
    context.process.write(address, bytes([limits.STALE]) * size)
    context.give(where, "Q", address)


@answers("cudaHostAlloc")
def _host_alloc(context: Context, where: int, size: int, flags: Int) -> None:
    known_flags(flags, _ALLOC_FLAGS)
    _allocate(context, where, size, flags)


@answers("cudaFreeHost")
def _free_host(context: Context, address: int) -> None:
    if address:
        context.captures.refuse_unsafe(context.thread)
        block = to_free(context, address, MemoryKind.PINNED)
        _unpin(context, block)
        context.process.unmap(address, block.size)
        block.is_freed, block.freed_on = True, context.journal.location


@answers("cudaHostRegister")
def _register(context: Context, address: int, size: int, flags: Int) -> None:
    known_flags(flags, _REGISTER_FLAGS)
    block, registered = context.blocks.find(address), context.blocks.registered
    context.detail = f"{in_bytes(size)} of {block.variable if block else 'host memory'}"
    if any(other.address < address + size and address < other.address + other.size for other in registered):
        raise Rejected("api-error.pinned-already", error=Error.HOST_MEMORY_ALREADY_REGISTERED)
    if not address or not 0 < size < context.program.limits.host_bytes or (block and block.kind is not MemoryKind.HOST):
        raise Rejected("api-error.cannot-pin")
    if len(registered) == _MAX_REGISTERED:
        raise Rejected("api-error.too-much-pinned", error=Error.MEMORY_ALLOCATION, most=_MAX_REGISTERED)
    name, pages = block.name if block else "", _own_pages(context, address, size, block)
    registered.append(
        MemoryBlock(address, size, MemoryKind.REGISTERED, name, context.journal.location, own_pages=pages)
    )


def _own_pages(context: Context, address: int, size: int, within: MemoryBlock | None) -> range:
    """A whole allocation of the harness's or of the guarded heap has its first and last pages to itself."""
    is_whole = within is not None and (within.address, within.size) == (address, size)
    header = address - _HEAP_HEADER.size
    if address in limits.GUARDED_HEAP and header in limits.GUARDED_HEAP and address % 16 == 0:
        whole, start, stop = _HEAP_HEADER.unpack(context.in_flight.peek(header, _HEAP_HEADER.size))
        is_whole = whole == size and start in limits.GUARDED_HEAP and start < address < stop in limits.GUARDED_HEAP
    return pages_of(address, size) if is_whole else pages_within(range(address, address + size))


@answers("cudaHostUnregister")
def _unregister(context: Context, address: int) -> None:
    block = context.blocks.find(address)
    if block is None or block.kind is not MemoryKind.REGISTERED or block.address != address:
        error = Error.INVALID_VALUE if block and block.kind is not MemoryKind.HOST else Error.HOST_MEMORY_NOT_REGISTERED
        raise Rejected("api-error.not-registered", error=error)
    _unpin(context, block)
    context.blocks.registered.remove(block)


def _unpin(context: Context, block: MemoryBlock) -> None:
    context.wait_for_everything()
    context.races.forget(block)
    if twin := context.twins.pop(block, None):
        context.engine.free(twin)


@answers("cudaHostGetDevicePointer")
def _device_pointer(context: Context, where: int, address: int, flags: Int) -> None:
    known_flags(flags, 0)
    _pinned(context, address)
    context.give(where, "Q", address)


@answers("cudaHostGetFlags")
def _flags(context: Context, where: int, address: int) -> None:
    context.give(where, "I", _pinned(context, address).flags | _MAPPED)


def _pinned(context: Context, address: int) -> MemoryBlock:
    block = context.blocks.find(address)
    if block is None or not block.is_pinned or block.is_freed:
        raise Rejected("api-error.not-pinned")
    return block


@answers("cudaPointerGetAttributes")
def _pointer_attributes(context: Context, where: int, address: int) -> None:
    block = context.blocks.find(address)
    if block is None or block.is_freed or block.kind is MemoryKind.HOST or not block.holds(address):
        context.give(where, "iiQQ", _UNREGISTERED, _NO_DEVICE, 0, address)
    elif block.kind is MemoryKind.MANAGED:
        context.give(where, "iiQQ", _MANAGED, 0, address, address)
    else:
        context.give(where, "iiQQ", _HOST if block.is_pinned else _DEVICE, 0, address, address * block.is_pinned)
