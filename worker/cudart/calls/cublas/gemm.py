"""The forms of gemm."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from worker.cudart.calls.cublas.arguments import Call, is_transposed, require_sizes, routine, update
from worker.cudart.calls.table import Int
from worker.cudart.context import Context
from worker.cudart.errors import Halt
from worker.cudart.libraries.handles import Refused, Status
from worker.cudart.libraries.operands import Element, Operand
from worker.cudart.libraries.products import product
from worker.cudart.library_tasks import Task

_COMPUTE_TYPES = {
    **dict.fromkeys((64, 65), Element.HALF),
    **dict.fromkeys((68, 69, 74, 75, 77, 78), Element.FLOAT),
    **dict.fromkeys((70, 71), Element.DOUBLE),
    **dict.fromkeys((72, 73), Element.INT),
    **{each.value: each for each in (Element.HALF, Element.FLOAT, Element.DOUBLE, Element.INT)},
}
"""By `cublasComputeType_t`, or by the `cudaDataType` that older programs give."""
_SUPPORTED = {
    *((each, each, each) for each in (Element.HALF, Element.FLOAT, Element.DOUBLE)),
    *((Element.FLOAT, each, each) for each in (Element.HALF, Element.BFLOAT)),
    *((Element.FLOAT, each, Element.FLOAT) for each in (Element.HALF, Element.BFLOAT, Element.CHAR)),
    (Element.INT, Element.CHAR, Element.INT),
}
"""The type of the computation, that of A and B, and that of C."""
_COMPLEX = (4, 5, 7)


class _Matrix(NamedTuple):
    address: int
    leading: int
    stride: int = 0
    element: int | None = None


def batches(task: Task, count: int, *tables: Operand) -> Iterator[list[Operand]]:
    """Each operand's address is that of a table of pointers to matrices. Evenly spaced ones are taken all at once."""
    columns = [task.pointers(Operand(each.name, each.address, Element.LONG, (count,), (1,))) for each in tables]
    stacks = []
    for each, pointers in zip(tables, columns, strict=True):
        step, rest = divmod(pointers[1 % count] - pointers[0], each.element.dtype.itemsize)
        is_even = all(b - a == pointers[1] - pointers[0] for a, b in pairwise(pointers))
        if is_even and not rest and task.is_one_block(pointers[0], pointers[-1]):
            stacks.append(stacked(replace(each, address=pointers[0]), count, step))
    if len(stacks) == len(tables):
        yield stacks
        return
    for batch in zip(*columns, strict=True):
        yield [stacked(replace(each, address=at), 1, 0) for each, at in zip(tables, batch, strict=True)]


def stacked(one: Operand, count: int, stride: int) -> Operand:
    return replace(one, shape=(count, *one.shape), strides=(stride, *one.strides))


def _gemm(
    context: Context,
    head: tuple[int, int, int, int, int, int],
    scalars: tuple[int, int],
    matrices: tuple[_Matrix, _Matrix, _Matrix],
    count: int = 1,
    compute: int | None = None,
) -> None:
    (handle, a_operation, b_operation, m, n, k), name = head, context.journal.name
    call, flips = (
        Call(context, handle),
        (is_transposed("transa", a_operation), is_transposed("transb", b_operation), False),
    )
    require_sizes(m=m, n=n, k=k, batchCount=count)
    scale, *elements = (call.element,) * 4 if compute is None else _types(name, compute, matrices)
    operands = [
        call.matrix(letter, given.address, given.leading, *shape, transposed=flip, element=element)
        for letter, given, shape, flip, element in zip(
            "ABC", matrices, ((m, k), (k, n), (m, n)), flips, elements, strict=True
        )
    ]
    alpha, beta = call.scalar("alpha", scalars[0], scale), call.scalar("beta", scalars[1], scale)
    multiply = partial(product, element=elements[0])
    if "Strided" in name:
        operands = [stacked(each, count, given.stride) for each, given in zip(operands, matrices, strict=True)]

    def work(task: Task) -> None:
        has_tables = "Batched" in name and "Strided" not in name
        for *inputs, output in batches(task, count, *operands) if has_tables else [operands]:
            update(task, alpha, multiply, inputs, beta, output, k)

    if count:
        call.submit(operands[2], work)


def _types(name: str, compute: int, matrices: tuple[_Matrix, ...]) -> list[Element]:
    if any(each.element in _COMPLEX for each in matrices):
        raise Halt.because("unsupported.call", call=f"{name} of complex numbers")
    known = {each.value: each for each in Element}
    scale, (a, b, c) = _COMPUTE_TYPES.get(compute), (known.get(each.element or 0) for each in matrices)
    if not (scale and a and c) or a != b or (scale, a, c) not in _SUPPORTED:
        raise Refused("api-error.gemm-types", Status.CUBLAS_STATUS_NOT_SUPPORTED)
    return [scale, a, a, c]


def _signed(word: int) -> int:
    return word - (word >> 63 << 64)


@routine("?gemm", "?gemmBatched", precisions="SDH")
def _plain(
    context: Context, handle: int, a_operation: Int, b_operation: Int, m: Int, n: Int, k: Int,
    alpha: int, a: int, lda: Int, b: int, ldb: Int, beta: int, c: int, ldc: Int, count: Int,
) -> None:  # fmt: skip
    matrices, batch = (
        (_Matrix(a, lda), _Matrix(b, ldb), _Matrix(c, ldc)),
        count if "Batched" in context.journal.name else 1,
    )
    _gemm(context, (handle, a_operation, b_operation, m, n, k), (alpha, beta), matrices, batch)


@routine("?gemmStridedBatched", precisions="SDH")
def _strided(
    context: Context, handle: int, a_operation: Int, b_operation: Int, m: Int, n: Int, k: Int,
    alpha: int, a: int, lda: Int, a_stride: int, b: int, ldb: Int, b_stride: int,
    beta: int, c: int, ldc: Int, c_stride: int, count: Int,
) -> None:  # fmt: skip
    matrices = (
        _Matrix(a, lda, _signed(a_stride)),
        _Matrix(b, ldb, _signed(b_stride)),
        _Matrix(c, ldc, _signed(c_stride)),
    )
    _gemm(context, (handle, a_operation, b_operation, m, n, k), (alpha, beta), matrices, count)


@routine("SgemmEx", "GemmEx", "GemmBatchedEx")
def _mixed(
    context: Context, handle: int, a_operation: Int, b_operation: Int, m: Int, n: Int, k: Int,
    alpha: int, a: int, a_type: Int, lda: Int, b: int, b_type: Int, ldb: Int,
    beta: int, c: int, c_type: Int, ldc: Int, next_word: Int, last_word: Int,
) -> None:  # fmt: skip
    count, compute = {
        "cublasSgemmEx": (1, Element.FLOAT.value),
        "cublasGemmEx": (1, next_word),
        "cublasGemmBatchedEx": (next_word, last_word),
    }[context.journal.name]
    matrices = _Matrix(a, lda, 0, a_type), _Matrix(b, ldb, 0, b_type), _Matrix(c, ldc, 0, c_type)
    _gemm(context, (handle, a_operation, b_operation, m, n, k), (alpha, beta), matrices, count, compute)


@routine("GemmStridedBatchedEx")
def _mixed_strided(
    context: Context, handle: int, a_operation: Int, b_operation: Int, m: Int, n: Int, k: Int,
    alpha: int, a: int, a_type: Int, lda: Int, a_stride: int, b: int, b_type: Int, ldb: Int, b_stride: int,
    beta: int, c: int, c_type: Int, ldc: Int, c_stride: int, count: Int, compute: Int,
) -> None:  # fmt: skip
    matrices = (
        _Matrix(a, lda, _signed(a_stride), a_type),
        _Matrix(b, ldb, _signed(b_stride), b_type),
        _Matrix(c, ldc, _signed(c_stride), c_type),
    )
    _gemm(context, (handle, a_operation, b_operation, m, n, k), (alpha, beta), matrices, count, compute)
