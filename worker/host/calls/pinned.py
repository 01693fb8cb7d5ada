"""Pinned host memory."""

from worker.host import limits
from worker.host.blocks import Block, Home
from worker.host.calls.memory import SIZE_HINT, in_bytes, to_free
from worker.host.calls.table import Int, answers
from worker.host.context import Context
from worker.host.errors import Error, Rejected, known_flags
from worker.host.in_flight import EVERYTHING

_ALIGNMENT = 256
_ALLOC_FLAGS, _REGISTER_FLAGS = 0b111, 0b1111
_MAX_REGISTERED = 256
_UNREGISTERED, _HOST, _DEVICE = 0, 1, 2
_NO_DEVICE = -2


@answers("cudaMallocHost")
def _malloc_host(context: Context, where: int, size: int) -> None:
    name = context.program.allocated_on(context.journal.line)
    context.detail = f"{in_bytes(size)}, pinned" + f", for `{name}`" * bool(name)
    context.give(where, "Q", 0)
    if not size:
        return
    address = context.process.map(size, _ALIGNMENT) if size < limits.HOST_BYTES else None
    if address is None:
        message = f"This asks for {in_bytes(size)}. Host code may use {limits.HOST_BYTES // limits.MIB} MiB in all."
        raise Rejected("the host is out of memory", message, SIZE_HINT, Error.MEMORY_ALLOCATION)
    context.new_block(address, size, Home.PINNED)
    context.move(size)
    context.process.write(address, bytes([limits.STALE]) * size)
    context.give(where, "Q", address)


@answers("cudaHostAlloc")
def _host_alloc(context: Context, where: int, size: int, flags: Int) -> None:
    known_flags(flags, _ALLOC_FLAGS)
    _malloc_host(context, where, size)


@answers("cudaFreeHost")
def _free_host(context: Context, address: int) -> None:
    if address:
        block = to_free(context, address, Home.PINNED)
        context.in_flight.finish(EVERYTHING)
        context.process.unmap(address, block.size)
        block.is_freed, block.freed_on = True, context.journal.line


@answers("cudaHostRegister")
def _register(context: Context, address: int, size: int, flags: Int) -> None:
    known_flags(flags, _REGISTER_FLAGS)
    block, registered = context.blocks.find(address), context.blocks.registered
    context.detail = f"{in_bytes(size)} of {block or 'host memory'}"
    if any(other.address < address + size and address < other.address + other.size for other in registered):
        title, message = "this memory is pinned already", "It overlaps memory that an earlier call registered."
        raise Rejected(title, message, error=Error.HOST_MEMORY_ALREADY_REGISTERED)
    if not address or not 0 < size < limits.HOST_BYTES or (block and block.home is not Home.HOST):
        raise Rejected("this memory cannot be pinned", "The call takes ordinary host memory, and a size above zero.")
    if len(registered) == _MAX_REGISTERED:
        message = f"Host code may keep {_MAX_REGISTERED} ranges registered."
        raise Rejected("too much is pinned", message, error=Error.MEMORY_ALLOCATION)
    registered.append(Block(address, size, Home.REGISTERED, block.name if block else "", context.journal.line))


@answers("cudaHostUnregister")
def _unregister(context: Context, address: int) -> None:
    block = context.blocks.find(address)
    if block is None or block.home is not Home.REGISTERED or block.address != address:
        error = Error.INVALID_VALUE if block and block.home is not Home.HOST else Error.HOST_MEMORY_NOT_REGISTERED
        raise Rejected("this memory is not registered", "`cudaHostRegister` was not given this pointer.", error=error)
    context.in_flight.finish(EVERYTHING)
    context.blocks.registered.remove(block)


@answers("cudaHostGetDevicePointer")
def _device_pointer(context: Context, where: int, address: int, flags: Int) -> None:
    known_flags(flags, 0)
    block = context.blocks.find(address)
    if block is None or not block.is_pinned or block.is_freed:
        hint = "Allocate it with `cudaHostAlloc`."
        raise Rejected("this memory is not pinned", "The device can reach only pinned host memory.", hint)
    context.give(where, "Q", address)


@answers("cudaPointerGetAttributes")
def _pointer_attributes(context: Context, where: int, address: int) -> None:
    block = context.blocks.find(address)
    if block is None or block.is_freed or block.home is Home.HOST or not block.holds(address):
        context.give(where, "iiQQ", _UNREGISTERED, _NO_DEVICE, 0, address)
    else:
        context.give(where, "iiQQ", _HOST if block.is_pinned else _DEVICE, 0, address, address * block.is_pinned)
