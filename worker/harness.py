"""The harness API, version 1: what an exercise's `harness.py` is written against.

A harness defines `run(trial, **params)`, which is called for each case on each engine. It makes the
buffers, launches the student's kernel, calls their host function or runs their program, and says what it
expects. It never learns which engine runs it, and must take all of its randomness from `trial.rng`.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from worker.drivers.arguments import Pointer
from worker.drivers.base import Exited as _Exited
from worker.drivers.buffers import HarnessBuffer as _Buffer
from worker.drivers.case_run import CaseOver as _CaseOver
from worker.drivers.case_run import CaseRun as _Run
from worker.model.errors import ExerciseError as _ExerciseError
from worker.model.raw_findings import RawFinding as _RawFinding
from worker.model.raw_findings import Variable as _Variable

__all__ = ["API", "Array", "Pointer", "Result", "Trial"]

API = 1
"""The value of `api` in an `exercise.toml` whose harness uses this module."""

_Values = NDArray[Any]
_Data = bytes | str | NDArray[Any]


class _Checks(Protocol):
    def inputs(self) -> None: ...

    def buffer(
        self, placed: _Buffer, expected: _Values, tolerance: _Values, hint: str | None, where: _Values | None
    ) -> None: ...

    def value(
        self,
        name: str,
        received: _Values,
        expected: _Values,
        tolerance: _Values,
        hint: str | None,
        where: _Values | None,
    ) -> None: ...

    def text(self, name: str, received: str, expected: str, tolerance: float, hint: str | None) -> None: ...


class Array:
    """A buffer, in device memory unless it was made with `host=True`. A `Trial` makes it."""

    def __init__(self, run: _Run, placed: _Buffer) -> None:
        self._run, self._placed = run, placed

    def at(self, index: int | tuple[int, ...]) -> Pointer:
        """A pointer to that element, as an argument. One number counts elements in memory order, up to the end."""
        like = self._placed.initial
        if (
            isinstance(index, tuple)
            and len(index) == like.ndim
            and all(0 <= n < size for n, size in zip(index, like.shape, strict=True))
        ):
            index = int(np.ravel_multi_index(index, like.shape))
        if not isinstance(index, int | np.integer) or not 0 <= index <= like.size:
            raise _ExerciseError(f"at({index}) is not within {self._placed.buffer.name}, whose shape is {like.shape}")
        return Pointer(self._placed, int(index) * like.itemsize)

    @property
    def values(self) -> NDArray[Any]:
        """What it holds now."""
        return self._run.output(self._placed).values

    @property
    def written(self) -> NDArray[np.bool_]:
        """For each element, whether it has been given a value."""
        return self._run.output(self._placed).written


class _Files(dict[str, bytes]):
    def __init__(self, run: _Run, files: dict[str, bytes]) -> None:
        super().__init__(files)
        self._run = run

    def __missing__(self, name: str) -> bytes:
        self._run.fail(_RawFinding.of("output-not-written.file", subject=_Variable(name=name)))
        raise _CaseOver


class Result:
    """What a program has left behind. `Trial.run` makes it."""

    def __init__(self, run: _Run, exited: _Exited) -> None:
        self._run, self._status = run, exited.status
        self.stdout, self.stderr = exited.stdout, exited.stderr
        self.files: dict[str, bytes] = _Files(run, exited.files)
        """All that its folder holds, by name. Asking for one that is not there makes the case wrong, and ends it."""

    @property
    def exit_status(self) -> int:
        """Unless the harness looks at it, any but 0 makes the case wrong."""
        self._run.unread_statuses = [status for status in self._run.unread_statuses if status != self._status]
        return self._status


class Trial:
    """One case on one engine. Warpgrade makes it."""

    def __init__(self, run: _Run, checks: _Checks, rng: np.random.Generator, data: Callable[[str], bytes]) -> None:
        self._run, self._checks, self._rng, self._data = run, checks, rng, data

    @property
    def rng(self) -> np.random.Generator:
        """Seeded by the exercise's secret, the student's code and the case's parameters."""
        return self._rng

    def data(self, name: str) -> bytes:
        """The bytes of a file in the exercise's `data/`."""
        return self._data(name)

    def input(self, name: str, values: ArrayLike, *, host: bool = False) -> Array:
        """A buffer that the student's code must leave as it is."""
        return Array(self._run, self._run.place(name, np.asarray(values), "input", on_host=host))

    def output(self, name: str, dtype: DTypeLike, shape: int | tuple[int, ...], *, host: bool = False) -> Array:
        """A buffer that starts unwritten."""
        return Array(self._run, self._run.place(name, np.empty(shape, dtype), "output", on_host=host))

    def inout(self, name: str, values: ArrayLike, *, host: bool = False) -> Array:
        """A buffer that starts with these values, and that the student's code may change."""
        return Array(self._run, self._run.place(name, np.asarray(values), "inout", on_host=host))

    def texture(
        self,
        name: str,
        values: ArrayLike,
        *,
        normalised: bool = False,
        address: Literal["clamp", "wrap", "mirror", "border"] = "clamp",
        filter: Literal["point", "linear"] = "point",
    ) -> int:
        """A `cudaTextureObject_t` of 32-bit values: over linear memory if they have one axis, a CUDA array if two."""
        return self._run.bind(name, np.asarray(values), normalised=normalised, address=address, filter=filter)

    def launch(
        self,
        *arguments: object,
        grid: int | tuple[int, ...],
        block: int | tuple[int, ...],
        shared_bytes: int = 0,
        cooperative: bool = False,
    ) -> None:
        """Runs the kernel and waits for it. If the kernel faults, this does not return: the case is over."""
        self._run.launch(_given(arguments), grid, block, shared_bytes, is_cooperative=cooperative)
        self._checks.inputs()

    def call(self, *arguments: object) -> Any:
        """Runs the host function, and gives its value. If it crashes, this does not return either."""
        returned = self._run.call(_given(arguments))
        self._checks.inputs()
        return returned

    def run(self, args: Iterable[object] = (), stdin: _Data = b"", files: Mapping[str, _Data] = {}) -> Result:
        """Runs the program in a folder that holds only these files. If it crashes, this does not return either."""
        if isinstance(args, str | bytes):
            raise _ExerciseError("run() takes its arguments as a list, such as ['-n', '5']")
        given = {name: _bytes(data) for name, data in files.items()}
        return Result(self._run, self._run.run([*map(_text, args)], _bytes(stdin), given))

    def expect(
        self,
        array: Array,
        expected: ArrayLike,
        *,
        tolerance: ArrayLike = 0,
        hint: str | None = None,
        where: ArrayLike | None = None,
    ) -> None:
        """Every element, or those `where` it is true, must be written and within the absolute `tolerance`."""
        mask = None if where is None else np.asarray(where)
        self._checks.buffer(array._placed, np.asarray(expected), np.asarray(tolerance), hint, mask)

    def expect_value(
        self,
        name: str,
        received: ArrayLike | None,
        expected: ArrayLike,
        *,
        tolerance: ArrayLike = 0,
        hint: str | None = None,
        where: ArrayLike | None = None,
    ) -> None:
        """For a number or an array that is in no buffer, such as a sum. Another shape is a wrong output."""
        mask = None if where is None else np.asarray(where)
        self._checks.value(name, _numbers(received), _numbers(expected), np.asarray(tolerance), hint, mask)

    def expect_text(
        self,
        name: str,
        received: bytes | str | None,
        expected: object,
        tolerance: float = 0,
        *,
        hint: str | None = None,
    ) -> None:
        """The same words and numbers, however they are spaced. Numbers agree within the absolute `tolerance`."""
        self._checks.text(name, _text(received or ""), _text(expected), float(tolerance), hint)


def _bytes(data: _Data) -> bytes:
    if isinstance(data, str):
        return data.encode()
    return data.tobytes() if isinstance(data, np.ndarray) else bytes(memoryview(data))


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes | bytearray) else str(value)


def _numbers(values: ArrayLike | None) -> _Values:
    if isinstance(values, bytes | bytearray):
        return np.frombuffer(values, np.uint8)
    return np.array(() if values is None else values)


def _given(value: Any) -> Any:
    """With a pointer in place of each buffer, within a struct too."""
    if isinstance(value, Array):
        return Pointer(value._placed)
    if isinstance(value, Mapping):
        return {name: _given(each) for name, each in value.items()}
    return [*map(_given, value)] if isinstance(value, tuple | list) and not isinstance(value, Pointer) else value
