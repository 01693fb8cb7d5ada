"""LU factorisation, and solving with a triangular matrix."""

import numpy as np

from worker.cudart.calls.cublas.arguments import (
    Call,
    is_left,
    is_transposed,
    require,
    require_sizes,
    routine,
    triangle_of,
)
from worker.cudart.calls.cublas.gemm import batches
from worker.cudart.calls.table import Int
from worker.cudart.context import Context
from worker.cudart.libraries.operands import Element, Operand, Values
from worker.cudart.library_tasks import Task


def _factorised(matrices: Values, *, pivots: bool) -> tuple[Values, ...]:
    """Of a stack: the factors, the first column with no pivot, and the row that each row was swapped with."""
    a, (count, order, _) = matrices.copy(), matrices.shape
    each, singular, swaps = np.arange(count), np.zeros(count), np.zeros((count, order))
    for k in range(order):
        row = k + np.abs(a[:, k:, k]).argmax(-1) * pivots
        a[each, k], a[each, row], swaps[:, k] = a[each, row], a[each, k], row + 1
        pivot = a[:, k, k]
        singular[(pivot == 0) & (singular == 0)] = k + 1
        a[:, k + 1 :, k] /= np.where(pivot == 0, 1, pivot)[:, None]
        a[:, k + 1 :, k + 1 :] -= a[:, k + 1 :, k, None] * a[:, None, k, k + 1 :]
    return a, singular, swaps


@routine("?getrfBatched")
def _getrf(context: Context, handle: int, n: Int, a: int, lda: Int, pivots: int, info: int, count: Int) -> None:
    call = Call(context, handle)
    require_sizes(n=n, batchSize=count)
    table = call.matrix("A", a, lda, n, n)

    def work(task: Task) -> None:
        done = 0
        for (stack,) in batches(task, count, table):
            size = stack.shape[0]
            outputs = [stack, Operand("infoArray", info + 4 * done, Element.INT, (size,), (1,))]
            outputs += [Operand("PivotArray", pivots + 4 * n * done, Element.INT, (size, n), (n, 1))] * bool(pivots)
            task.compute(outputs, lambda a: _factorised(a, pivots=bool(pivots)), stack, operations=n * stack.count)
            done += size

    if count:
        call.submit(table, work)


@routine("?trsm")
def _trsm(
    context: Context, handle: int, side: Int, fill: Int, operation: Int, is_unit: Int, m: Int, n: Int,
    alpha: int, a: int, lda: Int, b: int, ldb: Int,
) -> None:  # fmt: skip
    call, left, transposed = Call(context, handle), is_left(side), is_transposed("trans", operation)
    require(is_unit in (0, 1), "diag", is_unit, "`CUBLAS_DIAG_NON_UNIT` or `CUBLAS_DIAG_UNIT`")
    require_sizes(m=m, n=n)
    # From the right, it is the same problem with everything transposed.
    order, flips = m if left else n, transposed == left
    triangle = triangle_of(fill) * (-1 if flips else 1)
    half = call.matrix("A", a, lda, order, order, transposed=flips, triangle=triangle)
    output, factor = call.matrix("B", b, ldb, order, n if left else m, transposed=not left), call.scalar("alpha", alpha)

    def work(task: Task) -> None:
        scale = task.scalar(factor)

        def solved(a: Values, b: Values) -> Values:
            x = np.ascontiguousarray(scale * b)
            for k in range(order) if triangle < 0 else reversed(range(order)):
                known = slice(0, k) if triangle < 0 else slice(k + 1, order)
                x[k] = (x[k] - np.einsum("k,kj->j", a[k, known], x[known])) / (1 if is_unit else a[k, k])
            return x

        task.apart(output, half)
        task.compute([output], solved, half, output, operations=order * output.count)

    call.submit(output, work)
