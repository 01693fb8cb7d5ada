"""Handles and their modes, and copies of vectors and matrices."""

from functools import partial

from worker.cudart.calls.copies import rows_work, submit_copy
from worker.cudart.calls.cublas.arguments import require, require_sizes, routine
from worker.cudart.calls.table import Int
from worker.cudart.context import Context
from worker.cudart.endpoints import CopyKind, Pitched, end_at
from worker.cudart.errors import Rejected
from worker.cudart.libraries.handles import Blas, Refused, Status

_VERSION = (13, 1, 0)
_MODES = {
    "PointerMode": ("pointer_mode", (0, 1)),
    "MathMode": ("math_mode", (*range(5), *range(16, 21))),
    "AtomicsMode": ("atomics_mode", (0, 1)),
}


@routine("Create")
def _create(context: Context, where: int) -> None:
    context.give(where, "Q", context.libraries.blas.add(Blas()))


@routine("Destroy")
def _destroy(context: Context, handle: int) -> None:
    """Its documentation promises the wait."""
    context.libraries.blas.destroy(handle)
    context.wait_for_everything()


@routine("GetVersion")
def _version(context: Context, _: int, where: int) -> None:
    context.give(where, "i", _VERSION[0] * 10_000 + _VERSION[1] * 100 + _VERSION[2])


@routine("GetProperty")
def _property(context: Context, which: Int, where: int) -> None:
    require(which in range(3), "type", which, "`MAJOR_VERSION`, `MINOR_VERSION` or `PATCH_LEVEL`")
    context.give(where, "i", _VERSION[which])


@routine("SetStream")
def _set_stream(context: Context, handle: int, stream: int) -> None:
    context.libraries.blas.find(handle).stream = stream


@routine("GetStream")
def _get_stream(context: Context, handle: int, where: int) -> None:
    context.give(where, "Q", context.libraries.blas.find(handle).stream)


@routine("SetWorkspace")
def _set_workspace(context: Context, handle: int) -> None:
    """We need none."""
    context.libraries.blas.find(handle)


@routine(*(f"Set{name}" for name in _MODES))
def _set_mode(context: Context, handle: int, mode: Int) -> None:
    blas, (field, modes) = context.libraries.blas.find(handle), _MODES[context.journal.name.removeprefix("cublasSet")]
    require(mode in modes, "mode", mode, "one of the modes that the header names")
    setattr(blas, field, mode)


@routine(*(f"Get{name}" for name in _MODES))
def _get_mode(context: Context, handle: int, where: int) -> None:
    field, _ = _MODES[context.journal.name.removeprefix("cublasGet")]
    context.give(where, "i", getattr(context.libraries.blas.find(handle), field))


@routine("SetVector", "GetVector", "SetVectorAsync", "GetVectorAsync")
def _vector(context: Context, n: Int, unit: Int, x: int, x_step: Int, y: int, y_step: Int, stream: int) -> None:
    _require_positive(elemSize=unit, incx=x_step, incy=y_step)
    if n < 0:
        raise Refused("api-error.negative-size", Status.CUBLAS_STATUS_MAPPING_ERROR, what="copy", size=n * unit)
    _copy(context, (y, y_step * unit), (x, x_step * unit), unit, n, stream)


@routine("SetMatrix", "GetMatrix", "SetMatrixAsync", "GetMatrixAsync")
def _matrix(
    context: Context, rows: Int, columns: Int, unit: Int, a: int, lda: Int, b: int, ldb: Int, stream: int
) -> None:
    require_sizes(rows=rows, cols=columns)
    _require_positive(elemSize=unit, lda=lda, ldb=ldb)
    _copy(context, (b, ldb * unit), (a, lda * unit), rows * unit, columns, stream)


def _require_positive(**values: int) -> None:
    for parameter, value in values.items():
        require(value > 0, parameter, value, "1 or more")


def _copy(context: Context, to: tuple[int, int], at: tuple[int, int], width: int, rows: int, stream: int) -> None:
    """Each side is an address and a pitch."""
    name = context.journal.name
    target, source = (Pitched(end_at(context, address), pitch) for address, pitch in (to, at))
    kind = CopyKind.HOST_TO_DEVICE if name.startswith("cublasSet") else CopyKind.DEVICE_TO_HOST
    if (target.first.device and source.first.device) or target.first.is_managed or source.first.is_managed:
        kind = CopyKind.DEFAULT
    work = partial(rows_work, context, target, source, (width, rows, 1), kind)
    try:
        submit_copy(context, stream if name.endswith("Async") else None, work)
    except Rejected as rejected:
        raise Refused(rejected.finding.kind, Status.CUBLAS_STATUS_MAPPING_ERROR, **rejected.finding.facts) from None
