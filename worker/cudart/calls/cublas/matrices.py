"""Calls on matrices, other than gemm."""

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
from worker.cudart.calls.table import Int
from worker.cudart.context import Context
from worker.cudart.libraries.handles import Refused
from worker.cudart.libraries.operands import Operand, Values
from worker.cudart.libraries.products import product
from worker.cudart.library_tasks import Task


def _times_vector(matrix: Values, vector: Values) -> Values:
    return np.asarray(np.einsum("ik,k->i", matrix, np.ascontiguousarray(vector)))


def _mirrored(matrix: Values, half: Operand) -> Values:
    return np.where(half.used, matrix, matrix.T)


@routine("?gemv")
def _gemv(
    context: Context, handle: int, operation: Int, m: Int, n: Int,
    alpha: int, a: int, lda: Int, x: int, x_step: Int, beta: int, y: int, y_step: Int,
) -> None:  # fmt: skip
    call, transposed = Call(context, handle), is_transposed("trans", operation)
    if m <= 0 or n <= 0:
        return
    rows, columns = (n, m) if transposed else (m, n)
    inputs = [call.matrix("A", a, lda, rows, columns, transposed=transposed), call.vector("x", x, columns, x_step)]
    ys = call.vector("y", y, rows, y_step)
    call.update(call.scalar("alpha", alpha), _times_vector, inputs, call.scalar("beta", beta), ys, columns)


@routine("?symv")
def _symv(
    context: Context, handle: int, fill: Int, n: Int,
    alpha: int, a: int, lda: Int, x: int, x_step: Int, beta: int, y: int, y_step: Int,
) -> None:  # fmt: skip
    call = Call(context, handle)
    require_sizes(n=n)
    _require_steps(incx=x_step, incy=y_step)
    half, xs = call.matrix("A", a, lda, n, n, triangle=triangle_of(fill)), call.vector("x", x, n, x_step)
    first, second, ys = call.scalar("alpha", alpha), call.scalar("beta", beta), call.vector("y", y, n, y_step)
    call.update(first, lambda a, x: _times_vector(_mirrored(a, half), x), [half, xs], second, ys, n)


@routine("?ger")
def _ger(
    context: Context, handle: int, m: Int, n: Int,
    alpha: int, x: int, x_step: Int, y: int, y_step: Int, a: int, lda: Int,
) -> None:  # fmt: skip
    call = Call(context, handle)
    require_sizes(m=m, n=n)
    _require_steps(incx=x_step, incy=y_step)
    inputs = [call.vector("x", x, m, x_step), call.vector("y", y, n, y_step)]
    call.update(call.scalar("alpha", alpha), np.outer, inputs, 1, call.matrix("A", a, lda, m, n))


def _require_steps(**steps: int) -> None:
    for parameter, step in steps.items():
        require(step != 0, parameter, step, "a step other than 0")


@routine("?symm")
def _symm(
    context: Context, handle: int, side: Int, fill: Int, m: Int, n: Int,
    alpha: int, a: int, lda: Int, b: int, ldb: Int, beta: int, c: int, ldc: Int,
) -> None:  # fmt: skip
    call, left = Call(context, handle), is_left(side)
    require_sizes(m=m, n=n)
    order = m if left else n
    half = call.matrix("A", a, lda, order, order, triangle=triangle_of(fill))
    inputs, output = [half, call.matrix("B", b, ldb, m, n)], call.matrix("C", c, ldc, m, n)

    def term(a: Values, b: Values) -> Values:
        return product(_mirrored(a, half), b, call.element) if left else product(b, _mirrored(a, half), call.element)

    call.update(call.scalar("alpha", alpha), term, inputs, call.scalar("beta", beta), output, order)


@routine("?syrk")
def _syrk(
    context: Context, handle: int, fill: Int, operation: Int, n: Int, k: Int,
    alpha: int, a: int, lda: Int, beta: int, c: int, ldc: Int,
) -> None:  # fmt: skip
    call = Call(context, handle)
    require_sizes(n=n, k=k)
    inputs = [call.matrix("A", a, lda, n, k, transposed=is_transposed("trans", operation))]
    half, first = call.matrix("C", c, ldc, n, n, triangle=triangle_of(fill)), call.scalar("alpha", alpha)
    call.update(first, lambda a: product(a, a.T, call.element), inputs, call.scalar("beta", beta), half, k)


@routine("?geam")
def _geam(
    context: Context, handle: int, a_operation: Int, b_operation: Int, m: Int, n: Int,
    alpha: int, a: int, lda: Int, beta: int, b: int, ldb: Int, c: int, ldc: Int,
) -> None:  # fmt: skip
    call = Call(context, handle)
    require_sizes(m=m, n=n)
    first = call.matrix("A", a, lda, m, n, transposed=is_transposed("transa", a_operation))
    second = call.matrix("B", b, ldb, m, n, transposed=is_transposed("transb", b_operation))
    terms = {first: call.scalar("alpha", alpha), second: call.scalar("beta", beta)}
    output = call.matrix("C", c, ldc, m, n)
    for each in terms:
        if each.address == c and each.strides != output.strides:
            raise Refused("api-error.in-place", operand=each.name)

    def work(task: Task) -> None:
        factors = {each: factor for each, scalar in terms.items() if (factor := task.scalar(scalar))}
        task.apart(output, *(each for each in factors if each.address != c))

        def result(*values: Values) -> Values:
            scaled = [factor * each for factor, each in zip(factors.values(), values, strict=True)]
            return sum(scaled[1:], scaled[0]) if scaled else np.zeros(output.shape)

        task.compute([output], result, *factors)

    call.submit(output, work)


@routine("?dgmm")
def _dgmm(
    context: Context, handle: int, side: Int, m: Int, n: Int, a: int, lda: Int, x: int, step: Int, c: int, ldc: Int
) -> None:
    call, left = Call(context, handle), is_left(side)
    require_sizes(m=m, n=n)
    inputs = call.matrix("A", a, lda, m, n), call.vector("x", x, m if left else n, step)
    output = call.matrix("C", c, ldc, m, n)
    call.submit(output, lambda task: task.compute([output], lambda a, x: a * (x[:, None] if left else x), *inputs))
