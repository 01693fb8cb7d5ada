"""Copies to and from CUDA arrays, and copies in three dimensions."""

import struct
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from worker.cudart.arrays import Array
from worker.cudart.calls.copies import rows_work, submit_copy
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.endpoints import CopyKind, Endpoint, Pitched, end_at
from worker.cudart.errors import Error, Rejected
from worker.cudart.graphs import Work
from worker.model.textures import Extent

_COPY_3D = struct.Struct("<19Qi")
_Side = Callable[[Extent], Pitched]
"""Gives one side of a copy of this many bytes, rows and planes."""


class _InArray(NamedTuple):
    array: Array
    start: Extent
    """In bytes, rows and planes."""

    def as_rows(self, extent: Extent) -> Pitched:
        layout = self.array.layout
        whole = layout.row_bytes, *layout.extent[1:]
        for unit, start, size, most in zip(("byte", "row", "plane"), self.start, extent, whole, strict=True):
            if all(extent) and start + size > most:
                raise self._too_large(unit, start, size, most)
        return self._pitched(layout.row_bytes)

    def as_run(self, extent: Extent) -> Pitched:
        """For the older calls, whose bytes run on from one row to the next."""
        layout = self.array.layout
        start, most = self.start[0] + self.start[1] * layout.row_bytes, layout.row_bytes * layout.extent[1]
        if extent[0] and start + extent[0] > most:
            raise self._too_large("byte", start, extent[0], most)
        return self._pitched(extent[0])

    def _pitched(self, pitch: int) -> Pitched:
        (x, y, z), layout = self.start, self.array.layout
        first = layout.address + x + (y + z * layout.extent[1]) * layout.row_bytes
        return Pitched(Endpoint(first, self.array.block), pitch, layout.extent[1])

    def _too_large(self, unit: str, start: int, size: int, most: int) -> Rejected:
        block = self.array.block
        return Rejected(
            "api-error.past-array", block.location, block=block.variable, unit=unit, start=start, size=size, most=most
        )


def _in_array(context: Context, handle: int, x: int, y: int) -> _InArray:
    return _InArray(context.arrays.find(handle), (x, y, 0))


def _in_memory(context: Context, address: int, pitch: int) -> _Side:
    return lambda extent: Pitched(end_at(context, address), pitch if extent[1] > 1 else extent[0])


def _stream(context: Context, handle: int) -> int | None:
    """The last word means something only to the asynchronous form of a call."""
    return handle if context.journal.name.endswith("Async") else None


def _copy(context: Context, target: _Side, source: _Side, width: int, rows: int, kind: int, stream: int) -> None:
    name, extent = context.journal.name, (width, rows, 1)
    needed = CopyKind(("ToArray" in name) + 2 * ("FromArray" in name or "ArrayTo" in name))
    if kind != CopyKind.DEFAULT and kind & needed != needed:
        raise Rejected("api-error.array-direction", error=Error.INVALID_MEMCPY_DIRECTION, call=name, usual=str(needed))
    work = partial(rows_work, context, target(extent), source(extent), extent, kind)
    submit_copy(context, _stream(context, stream), work)


@answers("cudaMemcpy2DToArray", "cudaMemcpy2DToArrayAsync")
def _rows_to_array(
    context: Context, to: int, x: int, y: int, at: int, pitch: int, width: int, rows: int, kind: Int, stream: int
) -> None:
    _copy(context, _in_array(context, to, x, y).as_rows, _in_memory(context, at, pitch), width, rows, kind, stream)


@answers("cudaMemcpy2DFromArray", "cudaMemcpy2DFromArrayAsync")
def _rows_from_array(
    context: Context, to: int, pitch: int, at: int, x: int, y: int, width: int, rows: int, kind: Int, stream: int
) -> None:
    _copy(context, _in_memory(context, to, pitch), _in_array(context, at, x, y).as_rows, width, rows, kind, stream)


@answers("cudaMemcpy2DArrayToArray")
def _rows_between_arrays(
    context: Context, to: int, to_x: int, to_y: int, at: int, x: int, y: int, width: int, rows: int, kind: Int
) -> None:
    _copy(
        context, _in_array(context, to, to_x, to_y).as_rows, _in_array(context, at, x, y).as_rows, width, rows, kind, 0
    )


@answers("cudaMemcpyToArray", "cudaMemcpyToArrayAsync")
def _to_array(context: Context, to: int, x: int, y: int, at: int, size: int, kind: Int, stream: int) -> None:
    _copy(context, _in_array(context, to, x, y).as_run, _in_memory(context, at, size), size, 1, kind, stream)


@answers("cudaMemcpyFromArray", "cudaMemcpyFromArrayAsync")
def _from_array(context: Context, to: int, at: int, x: int, y: int, size: int, kind: Int, stream: int) -> None:
    _copy(context, _in_memory(context, to, size), _in_array(context, at, x, y).as_run, size, 1, kind, stream)


@answers("cudaMemcpyArrayToArray")
def _between_arrays(
    context: Context, to: int, to_x: int, to_y: int, at: int, x: int, y: int, size: int, kind: Int
) -> None:
    _copy(context, _in_array(context, to, to_x, to_y).as_run, _in_array(context, at, x, y).as_run, size, 1, kind, 0)


@answers("cudaMemcpy3D", "cudaMemcpy3DAsync")
def _memcpy_3d(context: Context, parameters: int, stream: int) -> None:
    submit_copy(context, _stream(context, stream), partial(copy_3d_work, context, parameters))


def copy_3d_work(context: Context, parameters: int, *, waits: bool = False) -> Work:
    """Where an array takes part, the width and both sides' positions are in its elements."""
    *fields, width, rows, depth, kind = context.read(parameters, _COPY_3D)
    sides = {"destination": fields[8:], "source": fields[:8]}
    for role, side in sides.items():
        if bool(side[0]) == bool(side[4]):
            raise Rejected("api-error.array-or-pointer", role=role, has_both=bool(side[0]))
    unit, *others = {context.arrays.find(side[0]).layout.format.size for side in sides.values() if side[0]} or {1}
    if others:
        raise Rejected("api-error.element-sizes")
    extent, ends = (width * unit, rows, depth), []
    for handle, x, y, z, address, pitch, _, height in sides.values():
        if handle:
            ends.append(_InArray(context.arrays.find(handle), (x * unit, y, z)).as_rows(extent))
            continue
        if all(extent) and rows * depth > 1:
            _check_volume("byte", x * unit, extent[0], pitch, is_pitch_error=width > pitch)
        if all(extent) and depth > 1:
            _check_volume("row", y, rows, height, is_pitch_error=rows > height)
        first = end_at(context, (address + x * unit + (y + z * height) * pitch) % (1 << 64))
        ends.append(Pitched(first, pitch if rows * depth > 1 else extent[0], height))
    return rows_work(context, ends[0], ends[1], extent, kind, waits=waits)


def _check_volume(unit: str, start: int, size: int, most: int, *, is_pitch_error: bool) -> None:
    if start + size > most:
        error = Error.INVALID_PITCH_VALUE if is_pitch_error else Error.INVALID_VALUE
        raise Rejected("api-error.past-pitch", error=error, unit=unit, start=start, size=size, most=most)
