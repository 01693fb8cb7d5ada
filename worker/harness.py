"""The harness API, version 1: what an exercise's `harness.py` is written against.

A harness defines `run(trial, **params)`, which is called for each case on each engine. It makes the
buffers, launches the student's kernel or calls their host function, and says what it expects.
It never learns which engine runs it, and must take all of its randomness from `trial.rng`.
"""

from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from worker.drivers.buffers import HarnessBuffer as _Buffer
from worker.drivers.case_run import CaseRun as _Run

__all__ = ["API", "Array", "Trial"]

API = 1
"""The value of `api` in an `exercise.toml` whose harness uses this module."""


class _Checks(Protocol):
    def inputs(self) -> None: ...

    def buffer(self, placed: _Buffer, expected: NDArray[Any], tolerance: NDArray[Any], hint: str | None) -> None: ...

    def value(self, name: str, received: float, expected: float, tolerance: float, hint: str | None) -> None: ...


class Array:
    """A buffer, in device memory unless it was made with `host=True`. A `Trial` makes it."""

    def __init__(self, run: _Run, placed: _Buffer) -> None:
        self._run, self._placed = run, placed

    @property
    def values(self) -> NDArray[Any]:
        """What it holds now."""
        return self._run.output(self._placed).values

    @property
    def written(self) -> NDArray[np.bool_]:
        """For each element, whether it has been given a value."""
        return self._run.output(self._placed).written


class Trial:
    """One case on one engine. Warpgrade makes it."""

    def __init__(self, run: _Run, checks: _Checks, rng: np.random.Generator) -> None:
        self._run, self._checks, self._rng = run, checks, rng

    @property
    def rng(self) -> np.random.Generator:
        """Seeded by the exercise's secret, the student's code and the case's parameters."""
        return self._rng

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
        *arguments: Array | float,
        grid: int | tuple[int, ...],
        block: int | tuple[int, ...],
        shared_bytes: int = 0,
        cooperative: bool = False,
    ) -> None:
        """Runs the kernel and waits for it. If the kernel faults, this does not return: the case is over."""
        self._run.launch(_given(arguments), grid, block, shared_bytes, is_cooperative=cooperative)
        self._checks.inputs()

    def call(self, *arguments: Array | float) -> None:
        """Runs the host function, where the signature is one. If it crashes, this does not return either."""
        self._run.call(_given(arguments))
        self._checks.inputs()

    def expect(self, array: Array, expected: ArrayLike, *, tolerance: ArrayLike = 0, hint: str | None = None) -> None:
        """Every element must be written, and within the absolute `tolerance` of what is expected."""
        self._checks.buffer(array._placed, np.asarray(expected), np.asarray(tolerance), hint)

    def expect_value(
        self, name: str, received: float, expected: float, *, tolerance: float = 0, hint: str | None = None
    ) -> None:
        """For a result that the harness works out from the buffers, such as their sum."""
        self._checks.value(name, received, expected, tolerance, hint)


def _given(arguments: tuple[Array | float, ...]) -> list[_Buffer | float]:
    return [argument._placed if isinstance(argument, Array) else argument for argument in arguments]
