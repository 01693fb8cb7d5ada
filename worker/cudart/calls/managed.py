"""Managed memory. Where its pages lie changes only how fast a program is, so advice is checked and then ignored."""

from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.calls.memory import allocate
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Rejected
from worker.ptx.demangle import bare_name

_ATTACH_GLOBAL, _ATTACH_HOST = 1, 2


@answers("cudaMallocManaged")
def _malloc_managed(context: Context, where: int, size: int, flags: Int) -> None:
    if flags not in (_ATTACH_GLOBAL, _ATTACH_HOST):
        raise Rejected("api-error.flags", flags=flags)
    context.captures.refuse_unsafe(context.thread)
    if block := allocate(context, where, size, MemoryKind.MANAGED):
        _map(context, block)
        context.give(where, "Q", block.address)


@answers("__cudaRegisterManagedVar")
def _register(context: Context, unit: int, pointer_at: int, _: int, name_at: int) -> None:
    """The host reaches the variable through the pointer at `pointer_at`."""
    variables = context.program.module.scope.variables
    name = context.symbol((unit, name_at), variables)
    address = context.engine.locate(name)
    block = context.blocks.add(
        MemoryBlock(address, variables[name].size, MemoryKind.MANAGED, bare_name(name), is_static=True)
    )
    _map(context, block)
    context.managed.written(block, address, block.size)
    context.registry.variables[address] = unit, name_at
    context.give(pointer_at, "Q", address)


@answers("__cudaInitModule")
def _initialise(context: Context) -> int:
    """Its answer means that managed variables are ready."""
    return 1


def _map(context: Context, block: MemoryBlock) -> None:
    if not context.managed.add(block):
        context.note_past_limit(block.size, "host", context.program.limits.host_bytes)
        mib = context.program.limits.host_bytes >> 20
        raise Rejected("api-error.host-memory", error=Error.MEMORY_ALLOCATION, size=block.size, mib=mib)


@answers("cudaMemAdvise")
def _advise(context: Context, address: int, size: int) -> None:
    block = context.blocks.find(address)
    if not block or block.kind is not MemoryKind.MANAGED or block.is_freed or not block.holds(address, size):
        raise Rejected("api-error.not-managed", call=context.journal.name)


@answers("cudaMemPrefetchAsync")
def _prefetch(context: Context, address: int, size: int, _location: int, _flags: Int, stream: int) -> None:
    _attach(context, stream, address, size)


@answers("cudaStreamAttachMemAsync")
def _attach(context: Context, stream: int, address: int, size: int) -> None:
    _advise(context, address, size)
    context.streams.follow(context.stream(stream), {})  # In the default stream it orders the others, as any work does.
