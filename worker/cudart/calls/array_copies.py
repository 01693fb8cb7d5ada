"""Copies in three dimensions."""

import struct
from functools import partial

from worker.cudart.calls.copies import rows_work, submit_copy
from worker.cudart.calls.table import answers
from worker.cudart.context import Context
from worker.cudart.endpoints import Pitched, end_at
from worker.cudart.errors import Halt
from worker.cudart.graphs import Work

_COPY_3D = struct.Struct("<19Qi")


@answers("cudaMemcpy3D")
def _memcpy_3d(context: Context, parameters: int) -> None:
    submit_copy(context, None, partial(copy_3d_work, context, parameters))


@answers("cudaMemcpy3DAsync")
def _memcpy_3d_async(context: Context, parameters: int, stream: int) -> None:
    submit_copy(context, stream, partial(copy_3d_work, context, parameters))


def copy_3d_work(context: Context, parameters: int, *, waits: bool = False) -> Work:
    *sides, width, rows, depth, kind = context.read(parameters, _COPY_3D)
    ends = []
    for array, x, y, z, address, pitch, _, height in (sides[8:], sides[:8]):
        if array:
            raise Halt.because("unsupported.call", call="cudaArray")
        ends.append(Pitched(end_at(context, address and address + x + (y + z * height) * pitch), pitch, height))
    return rows_work(context, ends[0], ends[1], (width, rows, depth), kind, waits=waits)
