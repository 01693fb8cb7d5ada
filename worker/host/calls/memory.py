"""Allocating and freeing device memory."""

from worker.host import limits
from worker.host.blocks import Block, Home, on_line
from worker.host.calls.table import answers
from worker.host.context import Context
from worker.host.errors import Error, Rejected
from worker.host.in_flight import EVERYTHING
from worker.judge.engine import Buffer
from worker.report.findings import Code, Finding

SIZE_HINT = "Work the size out by hand. Is it `count * sizeof(type)`, and is the count set, and never negative?"
_PITCH = 512
_FREES = {Home.DEVICE: ("cudaMalloc", "cudaFree"), Home.PINNED: ("cudaMallocHost", "cudaFreeHost")}


def in_bytes(size: int) -> str:
    signed = size - (1 << 64) * (size >= 1 << 63)
    return f"{signed:,} byte{'s' * (size != 1)}"


@answers("cudaMalloc")
def _malloc(context: Context, where: int, size: int) -> None:
    line, name = context.journal.line, context.program.allocated_on(context.journal.line)
    context.detail = in_bytes(size) + f" for `{name}`" * bool(name)
    context.give(where, "Q", 0)
    if context.device_bytes + size > limits.DEVICE_BYTES or context.allocations == limits.ALLOCATIONS:
        raise Rejected(
            "the device is out of memory",
            f"This asks for {in_bytes(size)}, with {context.device_bytes:,} in use. Host code may hold "
            f"{limits.DEVICE_BYTES // limits.MIB} MiB of device memory, in {limits.ALLOCATIONS:,} allocations.",
            SIZE_HINT,
            Error.MEMORY_ALLOCATION,
            attempt=line,
        )
    context.journal.forgive(line)
    if size:
        buffer = Buffer.untyped(name, size, line)
        block = context.new_block(context.engine.allocate(buffer, None), size, Home.DEVICE)
        context.device_bytes += size
        context.allocations += 1
        context.give(where, "Q", block.address)


@answers("cudaMallocAsync")
def _malloc_async(context: Context, where: int, size: int, stream: int) -> None:
    context.streams.stream(stream)
    _malloc(context, where, size)


@answers("cudaMallocPitch")
def _malloc_pitch(context: Context, where: int, pitch_at: int, width: int, height: int) -> None:
    pitch = -(-width // _PITCH) * _PITCH
    context.need(pitch_at)
    _malloc(context, where, min(pitch * height, 1 << 62))
    context.give(pitch_at, "Q", pitch % (1 << 64))


@answers("cudaFree")
def _free(context: Context, address: int) -> None:
    if address:
        _release(context, address)
        context.in_flight.finish(EVERYTHING)


@answers("cudaFreeAsync")
def _free_async(context: Context, address: int, stream: int) -> None:
    context.streams.stream(stream)
    if address:
        _release(context, address)


@answers("cudaMemGetInfo")
def _get_info(context: Context, free_at: int, total_at: int) -> None:
    for where, size in ((free_at, limits.DEVICE_BYTES - context.device_bytes), (total_at, limits.DEVICE_BYTES)):
        if where:
            context.give(where, "Q", size)


def _release(context: Context, address: int) -> None:
    block = to_free(context, address, Home.DEVICE)
    if block.is_callers:
        finding = Finding(
            code=Code.API_ERROR,
            title=f"{block} is freed, but it is the caller's",
            message=f"The caller allocated {block}, and uses it after `{context.program.settings.entry}` returns.",
            hint="Free only what you allocate yourself.",
        )
        context.journal.note(finding, has_effects=False)
        return
    context.engine.free(address)
    context.device_bytes -= block.size
    context.allocations -= 1
    block.is_freed, block.freed_on = True, context.journal.line


def to_free(context: Context, address: int, home: Home) -> Block:
    """The live block of this kind that starts at the address."""
    block, (maker, call) = context.blocks.find(address), _FREES[home]
    context.detail = str(block or "")
    if block is None or block.home not in _FREES:
        raise Rejected(
            f"`{call}` is given memory that `{maker}` did not allocate",
            f"{f'{block} is not' if block else 'This pointer is not'} from `{maker}`.",
            "Memory from `malloc` goes back with `free`, from `new` with `delete`, and the caller's not at all. "
            "Is this the pointer that you meant, and is it set?",
        )
    if block.home is not home:
        made_by, freed_by = _FREES[block.home]
        message, hint = f"This is given {block}, which is from `{made_by}`.", f"Free it with `{freed_by}`."
        raise Rejected(f"`{call}` cannot free {block}", message, hint, related=(block.line,))
    if block.is_freed:
        message = f"It was freed {on_line(block.freed_on)} already."
        hint = "Free each allocation once. After a swap or an assignment, do two pointers name the same one?"
        raise Rejected(f"{block} is freed twice", message, hint, related=(block.freed_on, block.line))
    if address != block.address:
        message = f"This points {address - block.address:,} bytes from the start of {block}."
        hint = f"Keep the pointer that `{maker}` gave, and free that."
        raise Rejected(f"`{call}` needs the start of {block}", message, hint, related=(block.line,))
    return block
