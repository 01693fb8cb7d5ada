"""Level 1: calls on vectors."""

import numpy as np

from worker.cudart.calls.cublas.arguments import Call, routine
from worker.cudart.calls.table import Int
from worker.cudart.context import Context
from worker.cudart.libraries.operands import Element, Values
from worker.cudart.library_tasks import Task


@routine("?axpy")
def _axpy(context: Context, handle: int, n: Int, alpha: int, x: int, x_step: Int, y: int, y_step: Int) -> None:
    call = Call(context, handle)
    factor, xs, ys = call.scalar("alpha", alpha), call.vector("x", x, n, x_step), call.vector("y", y, n, y_step)

    def work(task: Task) -> None:
        if a := task.scalar(factor):
            task.compute([ys], lambda x, y: a * x + y, xs, ys)

    call.submit(ys, work)


@routine("?scal")
def _scal(context: Context, handle: int, n: Int, alpha: int, x: int, step: Int) -> None:
    call = Call(context, handle)
    factor, xs = call.scalar("alpha", alpha), call.vector("x", x, n * (step > 0), step)

    def work(task: Task) -> None:
        a = task.scalar(factor)
        task.compute([xs], lambda x: a * x, xs)

    call.submit(xs, work)


@routine("?copy")
def _copy(context: Context, handle: int, n: Int, x: int, x_step: Int, y: int, y_step: Int) -> None:
    call = Call(context, handle)
    xs, ys = call.vector("x", x, n, x_step), call.vector("y", y, n, y_step)
    call.submit(ys, lambda task: task.move([ys], [xs]))


@routine("?swap")
def _swap(context: Context, handle: int, n: Int, x: int, x_step: Int, y: int, y_step: Int) -> None:
    call = Call(context, handle)
    xs, ys = call.vector("x", x, n, x_step), call.vector("y", y, n, y_step)
    call.submit(ys, lambda task: task.move([xs, ys], [ys, xs]))


@routine("?rot")
def _rot(context: Context, handle: int, n: Int, x: int, x_step: Int, y: int, y_step: Int, cos: int, sin: int) -> None:
    call = Call(context, handle)
    xs, ys = call.vector("x", x, n, x_step), call.vector("y", y, n, y_step)
    angle = call.scalar("c", cos), call.scalar("s", sin)

    def work(task: Task) -> None:
        c, s = map(task.scalar, angle)
        task.compute([xs, ys], lambda x, y: (c * x + s * y, c * y - s * x), xs, ys)

    call.submit(ys, work)


@routine("?dot")
def _dot(context: Context, handle: int, n: Int, x: int, x_step: Int, y: int, y_step: Int, result: int) -> None:
    call = Call(context, handle)
    call.reduce(result, lambda x, y: (x * y).sum(), call.vector("x", x, n, x_step), call.vector("y", y, n, y_step))


def _length(x: Values) -> float:
    """Scaled, so that no square overflows."""
    exponent = np.frexp(np.abs(x).max(initial=0))[1]
    return float(np.ldexp(np.sqrt(np.square(np.ldexp(x, -exponent)).sum()), exponent))


_REDUCTIONS = {
    "nrm2": _length,
    "asum": lambda x: np.abs(x).sum(),
    "amax": lambda x: 1 + np.abs(x).argmax() if len(x) else 0,
    "amin": lambda x: 1 + np.abs(x).argmin() if len(x) else 0,
}


@routine("?nrm2", "?asum", "I?amax", "I?amin")
def _reduce(context: Context, handle: int, n: Int, x: int, step: Int, result: int) -> None:
    call, name = Call(context, handle), context.journal.name
    element = Element.INT if name.startswith("cublasI") else None
    call.reduce(result, _REDUCTIONS[name[-4:]], call.vector("x", x, n * (step > 0), step), element=element)
