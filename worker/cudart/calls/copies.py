"""Copies."""

import struct
from collections.abc import Callable, Iterator
from functools import partial

from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.calls.devices import check_device
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.endpoints import CopyKind, Endpoint, Pitched, check_copy, check_range, counted, end_at
from worker.cudart.errors import Error, Rejected
from worker.cudart.graphs import Work
from worker.cudart.streams import Step, Stream
from worker.engine import Footprint
from worker.model.raw_findings import in_bytes
from worker.ptx.demangle import bare_name

_POINTER = 8
_PARAMETERS = struct.Struct("<19Qi4x")
"""`cudaMemcpy3DParms`, as which a graph's node gives any copy back."""


@answers("cudaMemcpy")
def _memcpy(context: Context, target: int, source: int, size: int, kind: Int) -> None:
    _copy(context, end_at(context, target), end_at(context, source), size, kind, None)


@answers("cudaMemcpyAsync")
def _memcpy_async(context: Context, target: int, source: int, size: int, kind: Int, stream: int) -> None:
    _copy(context, end_at(context, target), end_at(context, source), size, kind, stream)


@answers("cudaMemcpyPeer")
def _memcpy_peer(context: Context, target: int, to_device: Int, source: int, from_device: Int, size: int) -> None:
    _memcpy_peer_async(context, target, to_device, source, from_device, size, 0)


@answers("cudaMemcpyPeerAsync")
def _memcpy_peer_async(
    context: Context, target: int, to_device: Int, source: int, from_device: Int, size: int, stream: int
) -> None:
    check_device(to_device or from_device)
    _copy(context, end_at(context, target), end_at(context, source), size, CopyKind.DEFAULT, stream)


@answers("cudaMemcpy2D")
def _memcpy_2d(context: Context, to: int, to_pitch: int, at: int, pitch: int, width: int, rows: int, kind: Int) -> None:
    _copy_rows(context, (to, to_pitch), (at, pitch), width, rows, kind, None)


@answers("cudaMemcpy2DAsync")
def _memcpy_2d_async(
    context: Context, to: int, to_pitch: int, at: int, pitch: int, width: int, rows: int, kind: Int, stream: int
) -> None:
    _copy_rows(context, (to, to_pitch), (at, pitch), width, rows, kind, stream)


@answers("cudaMemcpyToSymbol")
def _to_symbol(context: Context, symbol: int, source: int, size: int, offset: int, kind: Int) -> None:
    _copy_symbol(context, (symbol, offset), source, size, kind, None, usual=CopyKind.HOST_TO_DEVICE)


@answers("cudaMemcpyToSymbolAsync")
def _to_symbol_async(
    context: Context, symbol: int, source: int, size: int, offset: int, kind: Int, stream: int
) -> None:
    _copy_symbol(context, (symbol, offset), source, size, kind, stream, usual=CopyKind.HOST_TO_DEVICE)


@answers("cudaMemcpyFromSymbol")
def _from_symbol(context: Context, target: int, symbol: int, size: int, offset: int, kind: Int) -> None:
    _copy_symbol(context, (symbol, offset), target, size, kind, None, usual=CopyKind.DEVICE_TO_HOST)


@answers("cudaMemcpyFromSymbolAsync")
def _from_symbol_async(context: Context, to: int, symbol: int, size: int, offset: int, kind: Int, stream: int) -> None:
    _copy_symbol(context, (symbol, offset), to, size, kind, stream, usual=CopyKind.DEVICE_TO_HOST)


@answers("cudaGetSymbolAddress")
def _symbol_address(context: Context, where: int, symbol: int) -> None:
    context.give(where, "Q", _symbol(context, symbol).address)


@answers("cudaGetSymbolSize")
def _symbol_size(context: Context, where: int, symbol: int) -> None:
    context.give(where, "Q", _symbol(context, symbol).size)


def _symbol(context: Context, shadow: int) -> MemoryBlock:
    """The variable whose stand-in on the host lies at this address."""
    variables = context.program.module.scope.variables
    if shadow not in context.registry.variables:
        raise Rejected("api-error.symbol", error=Error.INVALID_SYMBOL)
    name = context.symbol(context.registry.variables[shadow], variables)
    address = context.engine.locate(name)
    block = context.blocks.find(address)
    if (
        block
        and (block.kind is MemoryKind.SYMBOL or block.is_static)
        and block.address == address
        and not block.is_freed
    ):
        return block
    return context.blocks.add(MemoryBlock(address, variables[name].size, MemoryKind.SYMBOL, bare_name(name)))


def symbol_end(context: Context, symbol: int, offset: int, kind: int, usual: CopyKind) -> Endpoint:
    block = _symbol(context, symbol)
    if kind not in (usual, CopyKind.DEVICE_TO_DEVICE, CopyKind.DEFAULT):
        error = Error.INVALID_MEMCPY_DIRECTION
        raise Rejected("api-error.symbol-direction", error=error, call=context.journal.name, usual=str(usual))
    return Endpoint(block.address + offset, block)


def _copy_symbol(
    context: Context, place: tuple[int, int], other: int, size: int, kind: int, stream: int | None, *, usual: CopyKind
) -> None:
    if not size:
        return
    ends = symbol_end(context, *place, kind, usual), end_at(context, other)
    target, source = ends if usual is CopyKind.HOST_TO_DEVICE else reversed(ends)
    _copy(context, target, source, size, kind, stream)


def _copy_rows(
    context: Context, to: tuple[int, int], at: tuple[int, int], width: int, rows: int, kind: int, stream: int | None
) -> None:
    target, source = Pitched(end_at(context, to[0]), to[1]), Pitched(end_at(context, at[0]), at[1])
    submit_copy(context, stream, partial(rows_work, context, target, source, (width, rows, 1), kind))


def _copy(context: Context, target: Endpoint, source: Endpoint, size: int, kind: int, stream: int | None) -> None:
    submit_copy(
        context,
        stream,
        partial(rows_work, context, Pitched(target, size), Pitched(source, size), (size, 1, 1), kind),
    )
    for end in (target, source) if size not in (0, _POINTER) else ():
        context.look_for_pointer(end.address)


def submit_copy(context: Context, stream: int | None, work_of: Callable[..., Work]) -> None:
    """Without a stream, it is the call that waits."""
    if stream is None:
        context.refuse_in_capture(context.stream(0))
    context.submit(stream or 0, work_of(waits=stream is None))


def copy_work(context: Context, target: int, source: int, size: int, kind: int) -> Work:
    ends = (Pitched(end_at(context, address), size) for address in (target, source))
    return rows_work(context, next(ends), next(ends), (size, 1, 1), kind)


def rows_work(
    context: Context,
    target: Pitched,
    source: Pitched,
    extent: tuple[int, int, int],
    kind: int,
    *,
    waits: bool = False,
) -> Work:
    (width, rows, depth), ends = extent, (target.first, source.first)
    context.detail = (
        f"{rows * depth:,} rows of " * (rows * depth > 1) + f"{in_bytes(width)} from {ends[1]} to {ends[0]}"
    )
    if not all(extent):
        return context.work("copy", lambda stream: None)
    if width > min(target.pitch, source.pitch):
        raise Rejected("api-error.pitch", error=Error.INVALID_PITCH_VALUE, size=width)
    check_copy(context, *ends, kind, [each.offset(rows - 1, depth - 1) + width for each in (target, source)])

    size, runs, planes = _in_runs(target, source, extent)
    staged: dict[int, bytes] = {}

    def each_run() -> Iterator[tuple[Endpoint, Endpoint]]:
        for number in counted(context, runs * planes):
            place = number % runs, number // runs
            yield target.row(*place), source.row(*place)

    def stage() -> None:
        for _, at in () if ends[1].device or ends[1].pinned else each_run():
            staged[at.address] = context.in_flight.read(at.block, at.address, size)

    def perform(stream: Stream) -> None:
        for end in ends:  # A graph may outlive its memory.
            check_range(end, width, "copy")
        step = context.streams.enqueue(stream)
        for to, at in each_run():
            _carry_out(context, to, at, size, step, staged.get(at.address), is_async=not waits)

    sides = [(0, 0, 0, 0, each.first.address, each.pitch, width, each.height or rows) for each in (source, target)]
    parameters = _PARAMETERS.pack(*sides[0], *sides[1], *extent, kind)
    work = context.work("copy", perform)
    return work._replace(parameters=parameters, waits=waits or not _is_queued(*ends), stage=stage)


def _is_queued(target: Endpoint, source: Endpoint) -> bool:
    """A copy with a stream still waits if it ends in ordinary host memory, or never leaves the host."""
    return bool(target.device or (target.pinned and source.device))


def _in_runs(target: Pitched, source: Pitched, extent: tuple[int, int, int]) -> tuple[int, int, int]:
    """The same extent, with rows and then planes joined where neither side has a gap between them."""
    width, rows, depth = extent
    if not width == target.pitch == source.pitch:
        return extent
    return (width * rows * depth, 1, 1) if rows == target.height == source.height else (width * rows, 1, depth)


def _carry_out(
    context: Context, target: Endpoint, source: Endpoint, size: int, step: Step, staged: bytes | None, *, is_async: bool
) -> None:
    """`staged` has the source's bytes, where they were taken at the call."""
    engine, in_flight = context.engine, context.in_flight
    context.move(size)
    context.managed.to_device(target.block, source.block)
    read, written = (
        Footprint(kind="read", address=source.address, size=size),
        Footprint(kind="write", address=target.address, size=size),
    )
    context.touched(
        "the copy", step, [each for each, end in ((read, source), (written, target)) if end.device or end.pinned]
    )
    if target.block:
        target.block.inflow.add(size, context.journal.location, source.block)
    if source.block:
        source.block.outflow.add(size, context.journal.location, target.block)
    if target.device and source.device:
        engine.copy(target.address, source.address, size)
        context.participation.copied(target.device, source.device)
        if not is_async and (target.is_managed or source.is_managed):
            context.wait(step.clock)
        return

    if (target.device or source.device) and not (target.is_managed or source.is_managed):
        context.usage.copied(step, size, to_device=bool(target.device), is_pinned=bool(target.pinned or source.pinned))
    waits = not (is_async and (_is_queued(target, source) or step.queue.is_in_graph))  # A node never does.
    if waits:
        context.wait(step.clock)
    if source.device:
        data = context.fetch(source.device, source.address, size)
    else:
        data = staged or in_flight.read(source.block, source.address, size)
    if target.device:
        engine.write(target.address, context.upload(target.device, data))
        if source.pinned and not waits:
            in_flight.start(step, source.pinned, source.address, size, None)
    elif target.pinned and not waits:
        in_flight.start(step, target.pinned, target.address, size, data)
    else:
        in_flight.write(target.block, target.address, data)
