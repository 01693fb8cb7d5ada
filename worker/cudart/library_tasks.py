"""A library's call as work in a stream. Its operands get the checks that a kernel's accesses do."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from worker.cudart.blocks import MemoryBlock
from worker.cudart.context import Context
from worker.cudart.errors import Halt, Rejected
from worker.cudart.libraries.handles import Refused, Status
from worker.cudart.libraries.operands import Operand, Values
from worker.cudart.streams import Step, Stream
from worker.engine import Contents, Ending, Footprint
from worker.model import limits
from worker.model.findings import Severity
from worker.model.raw_findings import RawFinding, Reach

Scalar = Operand | float
"""A number that lies on the device, or that was read from the host as the call was made."""
_Answer = TypeVar("_Answer", bound=Callable[..., int | None])
_OPERATIONS_A_MILLISECOND = 10**9


def with_status(failure: Status) -> Callable[[_Answer], _Answer]:
    """Makes a call answer with the library's own status. `failure` is for where CUDA refuses what the call does."""

    def decorate(function: _Answer) -> _Answer:
        @wraps(function)
        def answer(context: Context, *arguments: Any) -> int | None:
            context.journal.name = context.journal.entry.call = context.journal.name.removesuffix("_v2")
            try:
                return function(context, *arguments)
            except (Refused, Rejected) as refusal:
                status = refusal.status if isinstance(refusal, Refused) else failure
                context.detail = f"fails with `{status.name}`"
                finding = refusal.finding.given(error=status.name, call=context.journal.name)
                context.journal.note(finding, has_effects="Destroy" not in context.journal.name)
                return status

        return cast(_Answer, answer)

    return decorate


def submit(context: Context, stream: int, detail: str, work: Callable[["Task"], None]) -> None:
    name, context.detail = context.journal.name, detail

    def perform(stream: Stream) -> None:
        if context.program.entry and context.participation.launches == limits.LAUNCHES:
            raise Halt.because("time-limit.launches", most=limits.LAUNCHES)
        task = Task(context, name, context.streams.enqueue(stream))
        with np.errstate(all="ignore"):
            work(task)
        task.finish()

    context.submit(stream, context.work("kernel", perform))


def block_of(context: Context, call: str, operand: Operand, *, writes: bool) -> MemoryBlock:
    """The library checks none of this, and its kernel would fault or spoil a neighbour."""
    span, unit = operand.span, operand.element.dtype.itemsize
    block = context.blocks.find(span.start)
    facts = {"call": call, "operand": operand.name, "access": "write" if writes else "read"}
    if block is None or not (block.is_on_device or block.is_pinned):
        kind = "host-pointer-on-device.library" if span.start >= 1 << 16 else "out-of-bounds.library-null"
        raise Halt.because(kind, **facts)
    if block.is_freed:
        raise Halt.because("out-of-bounds.library-freed", block.freed_on, subject=block.variable, **facts)
    if not block.holds(span.start, operand.size):
        sizes = {"start": span.start - block.address, "size": operand.size, "whole": block.size}
        raise Halt.because("out-of-bounds.library", block.location, subject=block.variable, **sizes, **facts)
    if (span.start - block.address) % unit:
        raise Halt.because("misaligned-access.library", subject=block.variable, unit=unit, **facts)
    return block


class Task:
    def __init__(self, context: Context, call: str, step: Step) -> None:
        self._context, self._call, self._step = context, call, step
        self._footprints: list[Footprint] = []
        self._bytes_read: dict[int, int] = {}
        self._garbage: RawFinding | None = None
        """The error that holds if what comes of the first garbage that it read matters."""
        self._has_garbage_scalar, self._operations = False, 0

    def scalar(self, given: Scalar) -> float:
        if not isinstance(given, Operand):
            return given
        value, is_garbage = self._read(given)
        self._has_garbage_scalar |= is_garbage is not None
        return float(given.element.widened(value.reshape(1))[0])

    def pointers(self, table: Operand) -> list[int]:
        stored, _ = self._read(table)
        if self._garbage:
            raise Halt(Ending.FAULTED, self._garbage)
        return list(stored.tolist())

    def is_one_block(self, first: int, last: int) -> bool:
        return self._context.blocks.find(first) is self._context.blocks.find(last)

    def apart(self, output: Operand, *inputs: Operand) -> None:
        """Many threads read each input, so none can also be the output."""
        for each in inputs:
            block, _ = self._block(each), self._block(output, writes=True)
            if block and output.overlaps(each):
                self._note_overlap(output, each, block)

    def compute(
        self, outputs: list[Operand], function: Callable[..., Any], *inputs: Operand, operations: int = 0
    ) -> None:
        """The function takes the inputs as doubles, and gives an array for each output, or just one."""
        for output in outputs:
            self._block(output, writes=True)
        results, spoilt = self._results(function, inputs, operations or outputs[0].count)
        for output, values, is_garbage in zip(outputs, results, spoilt, strict=False):
            self.write(output, output.element.rounded(values), is_garbage)

    def move(self, outputs: list[Operand], inputs: list[Operand]) -> None:
        """Bit for bit."""
        for output, (stored, is_garbage) in zip(outputs, [self._read(each) for each in inputs], strict=True):
            self._spend(output.count)
            self.write(output, stored, False if is_garbage is None else is_garbage)

    def compute_for_host(self, output: Operand, function: Callable[..., Any], *inputs: Operand) -> None:
        """One number, which the call waits for."""
        context, location = self._context, self._context.journal.location
        (value,), (is_garbage,) = self._results(function, inputs, 0) if self._runs else ([np.zeros(())], [False])
        data, known = output.element.rounded(value).tobytes(), None
        if self._garbage and is_garbage:
            known = np.zeros(len(data), np.uint8)
            context.fetched_garbage.setdefault(location, {}).setdefault(self._garbage.subject, self._garbage)
        self._tell()
        context.wait(self._step.clock)
        data = context.boundary.to_host(Contents(data, known=known), output.address, location)
        context.give(output.address, f"{len(data)}s", data)

    def write(self, output: Operand, stored: Values, is_garbage: Values | bool = False) -> None:
        context, block = self._context, self._block(output, writes=True)
        if not block or not self._runs:
            return
        span, written = np.zeros(output.size, np.uint8), output.footprint("write")
        if block.is_pinned:
            span[:] = np.frombuffer(context.in_flight.read(block, output.span.start, output.size), np.uint8)
        np.copyto(output.within(span.view(stored.dtype)), stored, where=output.used)
        distinct = int.from_bytes(written.bits).bit_count() if written.bits else written.size
        if distinct < output.count * stored.itemsize and not output.triangle:
            self._note_overlap(output, output, block)
        block.inflow.add(output.size, context.journal.location)
        self._footprints.append(written)
        if block.is_pinned:
            context.in_flight.start(self._step, block, output.span.start, output.size, span.tobytes(), self._what)
        elif written.bits:
            context.engine.scatter(written, span.tobytes())
        else:
            context.engine.write(written.address, span.tobytes())
        if np.any(is_garbage) and not block.is_pinned:
            context.engine.scatter(output.footprint("write", np.asarray(is_garbage)), span.tobytes(), self._garbage)

    def finish(self) -> None:
        context = self._context
        self._tell()
        context.participation.launched(self._bytes_read)
        context.usage.launched(self._step, self._operations)
        context.streams.milliseconds += self._operations / _OPERATIONS_A_MILLISECOND

    @property
    def _what(self) -> str:
        return f"`{self._call}`"

    @property
    def _runs(self) -> bool:
        return self._context.boundary.experiment.runs_kernels

    def _note_overlap(self, output: Operand, other: Operand, block: MemoryBlock) -> None:
        facts = {"call": self._call, "operand": other.name, "output": output.name}
        self._context.journal.note(RawFinding.of("data-race.library", subject=block.variable, **facts))

    def _tell(self) -> None:
        self._context.touched(self._what, self._step, self._footprints)
        self._footprints = []

    def _block(self, operand: Operand, *, writes: bool = False) -> MemoryBlock | None:
        if not operand.count:
            return None
        block = block_of(self._context, self._call, operand, writes=writes)
        if operand.count > self._context.program.limits.device_bytes:  # With a step of 0, it may fit all the same.
            raise Halt(Ending.TOO_BIG)
        self._context.managed.to_device(block)
        return block

    def _results(
        self, function: Callable[..., Any], inputs: tuple[Operand, ...], operations: int
    ) -> tuple[list[Values], list[Any]]:
        """Also which of them come of garbage. That is found by working it out again, with NaN for the garbage."""
        read = [self._read(each) for each in inputs]
        self._spend(max([operations, *(each.count for each in inputs)]))
        if not self._runs:
            return [], []
        results = _listed(
            function(*(each.element.widened(values) for each, (values, _) in zip(inputs, read, strict=True)))
        )
        if self._has_garbage_scalar or all(garbage is None for _, garbage in read):
            return results, [self._has_garbage_scalar] * len(results)
        if not np.ndim(results[0]):
            return results, [True]
        marked = (
            np.ones(values.shape) if garbage is None else np.where(garbage, np.nan, 1.0) for values, garbage in read
        )
        return results, [np.isnan(each) for each in _listed(function(*marked))]

    def _spend(self, operations: int) -> None:
        self._operations += operations
        self._context.libraries.operations += operations
        if self._context.program.entry and self._context.libraries.operations > limits.LIBRARY_OPERATIONS:
            raise Halt(Ending.TOO_BIG)

    def _read(self, operand: Operand) -> tuple[Values, Values | None]:
        """Its elements as they are stored, and which are garbage if any are."""
        context, block, dtype = self._context, self._block(operand), operand.element.dtype
        if not block:
            return np.zeros(operand.shape, dtype), None
        start, size = operand.span.start, operand.size
        self._footprints.append(operand.footprint("read"))
        self._bytes_read[block.address] = self._bytes_read.get(block.address, 0) + operand.count * dtype.itemsize
        contents = (
            Contents(context.in_flight.read(block, start, size))
            if block.is_pinned
            else context.engine.read(start, size)
        )
        values = operand.within(np.frombuffer(contents.data, dtype))
        if contents.known is None:
            return values, None
        is_garbage = operand.within((contents.known.reshape(-1, dtype.itemsize) != 0xFF).any(-1)) & operand.used
        if not is_garbage.any():
            return values, None
        facts = {"call": self._call, "operand": operand.name, "subject": block.variable, "time": context.journal.now}
        error = RawFinding.of("uninitialized-read.library", context.journal.location, reach={Reach.OUTPUT}, **facts)
        if contents.written is not None and not contents.written.all():
            context.journal.note(error.but(severity=Severity.WARNING, reach=frozenset()))
        self._garbage = self._garbage or next(iter(contents.garbage), error)
        return values, is_garbage


def _listed(results: Any) -> list[Values]:
    return list(results) if isinstance(results, tuple) else [results]
