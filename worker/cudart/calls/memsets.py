"""Memsets."""

import struct

from worker.cudart.calls.table import Int, Member, answers
from worker.cudart.context import Context
from worker.cudart.endpoints import check_range, counted, end_at
from worker.cudart.errors import Error, Rejected
from worker.cudart.graphs import Work
from worker.cudart.streams import Stream
from worker.engine import Footprint
from worker.model.raw_findings import in_bytes

PARAMETERS = struct.Struct("<QQIIQQ")
"""`cudaMemsetParams`."""


@answers("cudaMemset")
def _memset(context: Context, address: int, value: Int, size: int) -> None:
    _memset_2d(context, address, size, value, size, 1)


@answers("cudaMemsetAsync")
def _memset_async(context: Context, address: int, value: Int, size: int, stream: int) -> None:
    _memset_2d_async(context, address, size, value, size, 1, stream)


@answers("cudaMemset2D")
def _memset_2d(context: Context, address: int, pitch: int, value: Int, width: int, rows: int) -> None:
    end = end_at(context, address)
    if waits := bool(end.pinned or end.is_managed):  # On memory that the host can reach.
        context.backlog.postpone_for(context.stream(0))
    _memset_2d_async(context, address, pitch, value, width, rows, 0)
    if waits:
        context.wait(context.streams.end_of(context.stream(0)))


@answers("cudaMemset2DAsync")
def _memset_2d_async(
    context: Context, address: int, pitch: int, value: Int, width: int, rows: int, stream: int
) -> None:
    context.stream(stream)
    context.submit(stream, memset_work(context, address, bytes([value % 256]), width, rows, pitch))


@answers("cudaMemset3D", "cudaMemset3DAsync")
def _memset_3d(
    context: Context, address: Member, pitch: Member, _: Member, height: Member,
    value: Int, width: Member, rows: Member, depth: Member, stream: int,
) -> None:  # fmt: skip
    for unit, size, most in (("byte", width, pitch), ("row", rows, height if depth > 1 else rows)):
        if size > most and width * rows * depth:
            raise Rejected("api-error.past-pitch", unit=unit, start=0, size=size, most=most)
    planes, together = (1, rows * depth) if rows == height else (depth * bool(width * rows), rows)
    for plane in counted(context, planes):
        first = address + plane * height * pitch
        if context.journal.name.endswith("Async"):
            _memset_2d_async(context, first, pitch, value, width, together, stream)
        else:
            _memset_2d(context, first, pitch, value, width, together)


def memset_work(context: Context, address: int, element: bytes, width: int, rows: int, pitch: int) -> Work:
    target = end_at(context, address)
    context.detail = f"{in_bytes(width * rows)} of {target} to {int.from_bytes(element, 'little')}"
    if not width or not rows:
        return context.work("memset", lambda stream: None)
    if not (block := target.device or target.pinned):
        raise Rejected("api-error.memset-on-host", is_symbol=address in context.registry.variables)
    if rows > 1 and width > pitch:
        raise Rejected("api-error.pitch", error=Error.INVALID_PITCH_VALUE, size=width)
    check_range(target, pitch * (rows - 1) + width, "memset")

    def perform(stream: Stream) -> None:
        check_range(target, width, "memset")  # A graph may outlive its memory.
        step, data = context.streams.enqueue(stream), element * (width // len(element))
        context.managed.to_device(block)
        for row in counted(context, rows):
            context.move(width)
            block.inflow.add(width, context.journal.location)
            context.touched("the memset", step, [Footprint(kind="write", address=address + row * pitch, size=width)])
            if target.device:
                context.engine.write(address + row * pitch, data)
            else:
                context.in_flight.start(step, block, address + row * pitch, width, data, "the memset")

    value, size = int.from_bytes(element, "little"), len(element)
    return context.work("memset", perform)._replace(
        parameters=PARAMETERS.pack(address, pitch, value, size, width // size, rows)
    )
