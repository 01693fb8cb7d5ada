"""Allocating and freeing device memory."""

from functools import partial

from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.calls.table import answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Rejected
from worker.cudart.streams import Stream
from worker.engine import Buffer, Footprint
from worker.model import limits
from worker.model.raw_findings import RawFinding, in_bytes

PITCH = 512
_FREES = {
    MemoryKind.DEVICE: ("cudaMalloc", "cudaFree"),
    MemoryKind.MANAGED: ("cudaMallocManaged", "cudaFree"),
    MemoryKind.PINNED: ("cudaMallocHost", "cudaFreeHost"),
}


def allocate(context: Context, where: int, size: int, kind: MemoryKind) -> MemoryBlock | None:
    """None for no bytes. It leaves a null pointer at `where`."""
    location, name = context.journal.location, context.program.allocated_on(context.journal.location)
    context.detail = in_bytes(size) + f" for `{name}`" * bool(name)
    context.give(where, "Q", 0)
    most, count = context.program.limits.device_bytes, limits.ALLOCATIONS if context.program.entry else None
    if context.device_bytes + size > most or context.allocations == count:
        context.note_past_limit(size, "device", most)
        facts = {"in_use": context.device_bytes, "mib": most >> 20, "allocations": count}
        raise Rejected("api-error.device-memory", error=Error.MEMORY_ALLOCATION, attempt=location, size=size, **facts)
    context.allocated()
    if not size:
        return None
    buffer = Buffer.untyped(name, size, location, is_managed=kind is MemoryKind.MANAGED)
    context.device_bytes += size
    context.allocations += 1
    return context.new_block(context.engine.allocate(buffer, None), size, kind)


@answers("cudaMalloc")
def _malloc(context: Context, where: int, size: int) -> None:
    context.captures.refuse_unsafe(context.thread)
    if block := allocate(context, where, size, MemoryKind.DEVICE):
        context.give(where, "Q", block.address)


@answers("cudaMallocPitch")
def _malloc_pitch(context: Context, where: int, pitch_at: int, width: int, height: int) -> None:
    pitch = -(-width // PITCH) * PITCH
    context.need(pitch_at)
    _malloc(context, where, min(pitch * height, 1 << 62))
    context.give(pitch_at, "Q", pitch % (1 << 64))


@answers("cudaFree")
def _free(context: Context, address: int) -> None:
    context.captures.refuse_unsafe(context.thread)
    if address:
        release(context, block := to_free(context, address, MemoryKind.DEVICE))
        if not block.pool:
            context.wait_for_everything()


@answers("cudaMemGetInfo")
def _get_info(context: Context, free_at: int, total_at: int) -> None:
    total = context.program.limits.device_bytes
    for where, size in ((free_at, total - context.device_bytes), (total_at, total)):
        if where:
            context.give(where, "Q", size)


def touch_whole(context: Context, what: str, stream: Stream, block: MemoryBlock) -> None:
    """A stream's allocation or free must be ordered with every use, as a write would."""
    written = Footprint(kind="write", address=block.address, size=block.size)
    context.touched(what, context.streams.enqueue(stream), [written])


def release(context: Context, block: MemoryBlock) -> None:
    if block.is_callers:
        finding = RawFinding.of("api-error.frees-callers", block=block.variable, entry=context.program.entry_name)
        context.journal.note(finding, has_effects=False)
        return
    block.freed_on = context.journal.location
    if block.pool:
        block.pool.used -= block.size
    if context.graph_memory.get(block):
        block.is_dormant = True
    else:
        discard(context, block)


def discard(context: Context, block: MemoryBlock) -> None:
    if block.kind is MemoryKind.MANAGED:
        context.managed.remove(block)
    context.engine.free(block.address)
    context.races.forget(block)
    context.graph_memory.pop(block, None)
    context.device_bytes -= block.size
    context.allocations -= 1
    block.is_freed = True


def to_free(context: Context, address: int, kind: MemoryKind) -> MemoryBlock:
    """The live block of this kind that starts at the address."""
    block, (maker, call) = context.blocks.find(address), _FREES[kind]
    context.detail = str(block.variable) if block else ""
    refusal = partial(Rejected, block=block.variable if block else None, freer=call)
    if block is None or block.kind not in _FREES or block.is_static:
        raise refusal("api-error.frees-other-memory", maker=maker)
    if _FREES[block.kind][1] != call:
        raise refusal(
            "api-error.wrong-free", block.location, maker=_FREES[block.kind][0], right_freer=_FREES[block.kind][1]
        )
    if block.is_freed or block.is_dormant:
        raise refusal("api-error.double-free", block.freed_on, block.location, free_line=block.freed_on)
    if address != block.address:
        raise refusal("api-error.frees-middle", block.location, maker=maker, offset=address - block.address)
    return block
