"""One case on one engine: checks what the harness asks for, and has the driver do it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from worker.drivers.arguments import Argument, Interface, decode
from worker.drivers.base import Driver, Exited, RunResult
from worker.drivers.buffers import Fetched, HarnessBuffer, members_of, texture_of
from worker.drivers.c_types import c_name
from worker.engine import Buffer, Dim3, Ending, Outcome
from worker.model.errors import ExerciseError, StudentError
from worker.model.raw_findings import RawFinding

_MAX_BLOCK = 1024
_MAX_ARGUMENTS = 65_536
_KINDS = {"launch()": "a kernel", "call()": "a host function", "run()": "a program"}
Extents = int | tuple[int, ...]


class CaseOver(BaseException):
    """Unwinds the harness, past any `except Exception` in it. Its cause, if it has one, is not the harness's fault."""


class CaseRun:
    def __init__(self, driver: Driver, interface: Interface) -> None:
        self._driver, self._interface = driver, interface
        self._fetched: dict[HarnessBuffer, Fetched] = {}
        self.inputs: list[HarnessBuffer] = []
        self.unread_statuses: list[int] = []
        """Those other than 0 that the harness has not looked at."""
        self.result = RunResult()

    def place(
        self, name: str, values: NDArray[Any], role: Literal["input", "output", "inout"], *, on_host: bool
    ) -> HarnessBuffer:
        element, is_input = c_name(values.dtype), role == "input"
        buffer = Buffer(name=name, element=element, element_size=values.itemsize, count=values.size, is_input=is_input)
        allocate = self._driver.allocate_on_host if on_host else self._driver.allocate
        data = None if role == "output" else values.tobytes()
        if data is not None:  # The harness may go on to change its own array.
            values = np.frombuffer(data, values.dtype).reshape(values.shape)
        with _past_the_harness():
            address = allocate(buffer, data)
        placed = HarnessBuffer(buffer, address, values, data, on_host)
        self.result.bytes_placed += buffer.size
        self.result.given += [] if placed.starts_unwritten else [each for _, _, each in members_of(values)]
        self.inputs += [placed] * is_input
        return placed

    def bind(self, name: str, values: NDArray[Any], **sampling: Any) -> int:
        texture = texture_of(values, **sampling)
        buffer = Buffer(name=name, element=texture.element, element_size=4, count=values.size, is_input=True)
        self.result.bytes_placed += values.nbytes
        with _past_the_harness():
            engine = self._driver.engine
            return engine.bind(texture.over(name, engine.allocate(buffer, values.tobytes())))

    def fetch(self, placed: HarnessBuffer) -> Fetched:
        if placed not in self._fetched:
            with _past_the_harness():
                self._fetched[placed] = placed.decode(self._driver.read(placed.address, placed.buffer.size))
        return self._fetched[placed]

    def changed(self, placed: HarnessBuffer) -> Fetched | None:
        """What an input holds now, unless that is what it was given."""
        with _past_the_harness():
            is_same = self._driver.holds(placed.address, placed.data or b"")
        return None if is_same else self.fetch(placed)

    def output(self, placed: HarnessBuffer, where: NDArray[np.bool_] | None = None) -> Fetched:
        """What the harness looks at is an output, so garbage in it is an error."""
        fetched = self.fetch(placed)
        if where is not None and fetched.defined is not None and (fetched.defined | ~fetched.written)[where].all():
            return fetched
        self.result.noticed += [each for each in fetched.garbage if each not in self.result.noticed]
        return fetched

    def launch(
        self, arguments: Sequence[object], grid: Extents, block: Extents, shared_bytes: int, *, is_cooperative: bool
    ) -> None:
        self._need("launch()")
        packed, shape = self._packed(arguments, "launch()"), (_dim3(grid), _dim3(block))
        if min(*shape[0], *shape[1]) < 1 or np.prod(shape[1]) > _MAX_BLOCK:
            raise ExerciseError(f"no GPU can launch a grid of {grid} with blocks of {block}")
        with _past_the_harness():
            self._record(self._driver.launch(packed, *shape, shared_bytes, is_cooperative=is_cooperative))

    def call(self, arguments: Sequence[object]) -> Any:
        self._need("call()")
        packed, result = self._packed(arguments, "call()"), self._interface.result
        with _past_the_harness():
            outcome, returned = self._driver.call(packed, result)
            self._record(outcome)
        return decode(returned, result) if result else None

    def run(self, arguments: Sequence[str], stdin: bytes, files: dict[str, bytes]) -> Exited:
        self._need("run()")
        if any("\0" in each for each in arguments) or sum(map(len, arguments)) > _MAX_ARGUMENTS:
            raise ExerciseError(f"run() takes up to {_MAX_ARGUMENTS:,} characters of arguments, and no NUL")
        self.result.bytes_placed += len(stdin) + sum(map(len, files.values()))
        with _past_the_harness():
            outcome, exited = self._driver.run(arguments, stdin, files)
            self._record(outcome)
        assert exited
        self.unread_statuses += [exited.status] * bool(exited.status)
        return exited

    def fail(self, finding: RawFinding) -> None:
        """The output is wrong, in a way that leaves nothing to compare."""
        self.result.noticed.append(finding)
        self.result.is_right = self.result.would_take_zeros = False
        self.result.compared.append((np.array(0), np.array(1), np.array(0)))

    def _need(self, method: str) -> None:
        if method != self._driver.uses:
            raise ExerciseError(
                f"the exercise is {_KINDS[self._driver.uses]}, so use {self._driver.uses} and not {method}"
            )

    def _packed(self, arguments: Sequence[object], by: str) -> list[Argument]:
        try:
            return self._interface.pack(arguments, by)
        except StudentError as error:
            raise CaseOver from error

    def _record(self, outcome: Outcome) -> None:
        self._fetched.clear()
        self.result.runs += 1
        self.result.ending = outcome.ending
        self.result.noticed += outcome.noticed
        self.result.printed += outcome.printed
        self.result.longest_thread += outcome.longest_thread
        self.result.work += outcome.work
        if outcome.ending is not Ending.FINISHED:
            raise CaseOver


@contextmanager
def _past_the_harness() -> Iterator[None]:
    try:
        yield
    except ExerciseError:
        raise
    except Exception as error:
        raise CaseOver from error


def _dim3(extents: Extents) -> Dim3:
    x, y, z = (*np.atleast_1d(extents).tolist(), 1, 1)[:3]
    return x, y, z
