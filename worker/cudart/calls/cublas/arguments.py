"""Reading and checking the arguments of a call."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from worker.cudart.calls.table import answers
from worker.cudart.context import Context
from worker.cudart.libraries.handles import Refused, Status
from worker.cudart.libraries.operands import Element, Operand, Values
from worker.cudart.library_tasks import Scalar, Task, submit, with_status

_Answer = TypeVar("_Answer", bound=Callable[..., int | None])
_PRECISIONS = {"S": Element.FLOAT, "D": Element.DOUBLE, "H": Element.HALF}


def routine(*names: str, precisions: str = "SD") -> Callable[[_Answer], _Answer]:
    """In a name, `?` stands for the letter of each precision."""
    spelt = [name.replace("?", each.lower() if name[0] == "I" else each) for name in names for each in precisions]
    enter = answers(*(f"cublas{name}{suffix}" for name in spelt for suffix in ("", "_v2")))
    return lambda function: enter(with_status(Status.CUBLAS_STATUS_EXECUTION_FAILED)(function))


def require(holds: bool, parameter: str, value: int, needs: str) -> None:
    if not holds:
        raise Refused("api-error.cublas-argument", parameter=parameter, value=value, needs=needs)


def require_sizes(**sizes: int) -> None:
    for parameter, size in sizes.items():
        require(size >= 0, parameter, size, "0 or more")


def is_transposed(parameter: str, operation: int) -> bool:
    require(operation in range(3), parameter, operation, "`CUBLAS_OP_N`, `CUBLAS_OP_T` or `CUBLAS_OP_C`")
    return bool(operation)


def triangle_of(fill: int) -> int:
    require(fill in (0, 1), "uplo", fill, "`CUBLAS_FILL_MODE_LOWER` or `CUBLAS_FILL_MODE_UPPER`")
    return 1 if fill else -1


def is_left(side: int) -> bool:
    require(side in (0, 1), "side", side, "`CUBLAS_SIDE_LEFT` or `CUBLAS_SIDE_RIGHT`")
    return not side


class Call:
    def __init__(self, context: Context, handle: int) -> None:
        self._context, self._blas = context, context.libraries.blas.find(handle)
        self.element = _PRECISIONS.get(
            context.journal.name.removeprefix("cublas").lstrip("I")[0].upper(), Element.FLOAT
        )

    def scalar(self, name: str, address: int, element: Element | None = None) -> Scalar:
        require(bool(address), name, 0, "the address of a number")
        element = element or self.element
        if self._blas.pointer_mode:
            return Operand(name, address, element)
        block = self._context.blocks.find(address)
        data = self._context.in_flight.read(block, address, element.dtype.itemsize)
        return float(element.widened(np.frombuffer(data, element.dtype))[0])

    def vector(self, name: str, address: int, count: int, step: int) -> Operand:
        return Operand.vector(name, address, self.element, max(count, 0), step)

    def matrix(
        self, name: str, address: int, leading: int, rows: int, columns: int, *, transposed: bool = False, **more: Any
    ) -> Operand:
        """Of so many rows and columns once it is transposed. In memory its columns are `leading` elements apart."""
        stored = columns if transposed else rows
        if leading < max(stored, 1):
            raise Refused("api-error.leading-dimension", operand=name, value=leading, rows=max(stored, 1))
        strides = (leading, 1) if transposed else (1, leading)
        return Operand(name, address, more.pop("element", self.element), (rows, columns), strides, **more)

    def submit(self, output: Operand, work: Callable[[Task], None]) -> None:
        if output.count:
            block = self._context.blocks.find(output.span.start)
            detail = (
                " by ".join(f"{size:,}" for size in output.shape or (1,))
                + f" into {block.variable if block else output.name}"
            )
            submit(self._context, self._blas.stream, detail, work)

    def update(
        self,
        alpha: Scalar,
        term: Callable[..., Values],
        inputs: list[Operand],
        beta: Scalar,
        output: Operand,
        depth: int = 1,
    ) -> None:
        self.submit(output, lambda task: update(task, alpha, term, inputs, beta, output, depth))

    def reduce(
        self, address: int, function: Callable[..., Any], *inputs: Operand, element: Element | None = None
    ) -> None:
        require(bool(address), "result", 0, "the address of a number")
        context, result = self._context, Operand("result", address, element or self.element)
        if self._blas.pointer_mode:
            self.submit(result, lambda task: task.compute([result], function, *inputs))
            return
        context.refuse_in_capture(context.stream(self._blas.stream))
        detail = f"{inputs[0].count:,} elements"
        submit(context, self._blas.stream, detail, lambda task: task.compute_for_host(result, function, *inputs))


def update(
    task: Task,
    alpha: Scalar,
    term: Callable[..., Values],
    inputs: list[Operand],
    beta: Scalar,
    output: Operand,
    depth: int,
) -> None:
    """Makes the output `alpha * term(inputs) + beta * output`. What a zero multiplies is not read.

    Each element of the term is a sum of `depth` products.
    """
    a, b = task.scalar(alpha) if depth else 0, task.scalar(beta)
    inputs = inputs if a else []
    task.apart(output, *inputs)

    def result(*values: Values) -> Values:
        made = a * term(*values[: len(inputs)]) if a else np.zeros(output.shape)
        return made + b * values[-1] if b else made

    if a or b != 1:
        task.compute([output], result, *inputs, *[output] * bool(b), operations=output.count * depth)
