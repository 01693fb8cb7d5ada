"""Compares what a buffer holds with what it should."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worker.drivers.base import RunResult
from worker.drivers.buffers import Fetched, HarnessBuffer, members_of
from worker.drivers.case_run import CaseRun
from worker.judge.compare_text import first_difference
from worker.model.errors import ExerciseError
from worker.model.raw_findings import RawFinding, Variable
from worker.model.report import Difference, Mismatch
from worker.model.source import Location

_SHOWN = 5
_WORDED = 3
_STRIP_CELLS = 128
_SLICE = 1 << 15


class Comparison:
    """Compares as the harness asks, and adds what it finds to the run's result."""

    def __init__(self, run: CaseRun) -> None:
        self._run, self._result = run, run.result

    def inputs(self) -> None:
        for placed in self._run.inputs:
            if got := self._run.changed(placed):
                for member, (_, _, initial) in zip(got.members or [got], members_of(placed.initial), strict=True):
                    if (
                        changed := member.values.view(f"u{initial.itemsize}") != initial.view(f"u{initial.itemsize}")
                    ).any():
                        self._result.noticed.append(
                            _about("input-modified.elements", member.location, member, initial, changed)
                        )
                        self._result.mismatches.append(_mismatch(member, initial, changed, np.zeros_like(changed)))

    def buffer(
        self,
        placed: HarnessBuffer,
        expected: NDArray[Any],
        tolerance: NDArray[Any],
        hint: str | None,
        where: NDArray[Any] | None,
    ) -> None:
        if expected.shape != placed.initial.shape:
            raise ExerciseError(f"expect() was given the shape {expected.shape}; the buffer has {placed.initial.shape}")
        where = _mask(where, expected.shape)
        got, wanted = self._run.output(placed, where), [each for _, _, each in members_of(expected)]
        if len(wanted) != len(got.members or [got]):
            raise ExerciseError("expect() needs an array of the buffer's own structured type")
        for member, values in zip(got.members or [got], wanted, strict=True):
            judged = (
                None
                if where is None
                else _mask(where.reshape(where.shape + (1,) * (values.ndim - where.ndim)), values.shape)
            )
            compare(member, values, tolerance, hint, self._result, judged)

    def value(
        self,
        name: str,
        received: NDArray[Any],
        expected: NDArray[Any],
        tolerance: NDArray[Any],
        hint: str | None,
        where: NDArray[Any] | None,
    ) -> None:
        if {received.dtype.kind, expected.dtype.kind} & set("SU"):
            raise ExerciseError("expect_value() compares numbers; for text use expect_text()")
        if received.size == expected.size == 1 and not (received.ndim and expected.ndim):
            received = received.reshape(expected.shape)
        if received.shape != expected.shape:
            shapes = {"received": _shape(received), "expected": _shape(expected)}
            self._run.fail(RawFinding.of("wrong-output.shape", subject=Variable(name=name), hint=hint, **shapes))
        else:
            got = Fetched(name, received, np.ones(received.shape, np.bool_))
            compare(got, expected, tolerance, hint, self._result, _mask(where, expected.shape))

    def text(self, name: str, received: str, expected: str, tolerance: float, hint: str | None) -> None:
        result, difference = self._result, first_difference(received, expected, tolerance)
        result.compared.append((_digest(received if difference else expected), _digest(expected), np.array(0)))
        result.bytes_compared += len(expected)
        result.would_take_zeros = result.would_take_zeros and not expected.strip()
        if difference:
            facts: dict[str, Any] = {
                "allowed": f"{tolerance:.3g}" if tolerance else None,
                "hint": hint,
                "number": difference.line,
            }
            facts |= {"received": difference.received, "expected": difference.expected}
            facts |= {"received_in": difference.received_line, "expected_in": difference.expected_line}
            facts["is_empty"] = not received.strip()
            result.noticed.append(RawFinding.of("wrong-output.text", subject=Variable(name=name), **facts))
            result.is_right = False


def _mask(where: NDArray[Any] | None, shape: tuple[int, ...]) -> NDArray[np.bool_] | None:
    if where is not None and where.dtype != np.bool_:
        raise ExerciseError("`where` takes booleans, one for each element, and not their indices")
    return None if where is None else np.broadcast_to(where, shape)


def _shape(values: NDArray[Any]) -> str:
    return f"the shape {values.shape}" if values.ndim > 1 else f"{values.size:,} element{'s' * (values.size != 1)}"


def _digest(text: str) -> NDArray[np.uint64]:
    """It stands for the text where two runs are compared."""
    return np.array(np.frombuffer(hashlib.sha256(text.encode(errors="replace")).digest(), np.uint64)[0])


def compare(
    got: Fetched,
    expected: NDArray[Any],
    tolerance: NDArray[Any],
    hint: str | None,
    result: RunResult,
    where: NDArray[np.bool_] | None = None,
) -> None:
    judged = got.values, expected, tolerance
    if where is not None:
        judged = got.values[where], expected[where], np.broadcast_to(tolerance, where.shape)[where]
        got = replace(got, written=got.written | ~where)
    result.compared.append(judged)
    result.bytes_compared += judged[0].nbytes
    result.would_take_zeros = result.would_take_zeros and is_about(np.zeros((), expected.dtype), *judged[1:])
    right = agrees(got.values, expected, tolerance)
    right = right if where is None else right | ~where
    if right.all() and (got.is_guess or got.written.all()):
        return
    unwritten = ~got.written & ~right if got.is_guess else ~got.written
    wrong = ~right & ~unwritten
    if unwritten.any():
        written = int(np.count_nonzero(got.written if where is None else got.written & where))
        facts = {"hint": hint, "is_partly_written": bool(written), "written_bytes": written * got.values.itemsize}
        facts["is_defined"] = not got.is_guess  # Garbage may pass for the poison.
        result.noticed.append(_about("output-not-written.elements", None, got, expected, unwritten, **facts))
    if wrong.any():
        allowed = (
            f"{np.broadcast_to(tolerance, wrong.shape).flat[int(wrong.argmax())]:.3g}" if tolerance.any() else None
        )
        # An element that is wrong with no garbage in it shows that garbage is not the whole story.
        is_defined = got.defined is not None and bool((got.defined & wrong).any())
        facts = {"hint": hint, "allowed": allowed, "is_defined": is_defined}
        result.noticed.append(_about("wrong-output.elements", got.location, got, expected, wrong, **facts))
    if wrong.any() or unwritten.any():
        result.is_right = False
        result.mismatches.append(_mismatch(got, expected, wrong, unwritten))


def agrees(values: NDArray[Any], expected: NDArray[Any], tolerance: NDArray[Any]) -> NDArray[np.bool_]:
    with np.errstate(all="ignore"):
        right: NDArray[np.bool_] = np.asarray(values == expected, order="C")
        if right.all():
            return right
        flat, start = right.reshape(-1), 0
        for got, wanted, allowed in _slices(values, expected, tolerance):
            part, start = flat[start : start + len(got)], start + len(got)
            if not part.all() and allowed.any():
                part |= abs(got.astype(np.float64) - wanted) <= allowed
            if not part.all():
                part |= np.isnan(got) & np.isnan(wanted)
    return right


def is_about(values: NDArray[Any], expected: NDArray[Any], tolerance: NDArray[Any]) -> bool:
    """Whether all of them agree. Where they do not, the first slice usually shows it."""
    return all(agrees(*each).all() for each in _slices(values, expected, tolerance))


def _slices(*arrays: NDArray[Any]) -> Iterable[Any]:
    """Of arrays that are broadcast together, in C's order. At full size, whole temporaries would dwarf the data."""
    return np.nditer(arrays, ["external_loop", "buffered", "zerosize_ok", "refs_ok"], order="C", buffersize=_SLICE)


def _about(
    kind: str, location: Location | None, got: Fetched, expected: NDArray[Any], marked: NDArray[np.bool_], **facts: Any
) -> RawFinding:
    shown = _differences(got, expected, marked)[:_WORDED]
    return RawFinding.of(
        kind,
        location,
        subject=Variable(name=got.name),
        count=int(np.count_nonzero(marked)),
        size=marked.size,
        indices=tuple(each.index for each in shown),
        expected=tuple(each.expected for each in shown),
        received=tuple(str(each.received) for each in shown),
        **facts,
    )


def _differences(got: Fetched, expected: NDArray[Any], marked: NDArray[np.bool_]) -> tuple[Difference, ...]:
    places = [np.unravel_index(flat, marked.shape) for flat in _first_marked(marked)]
    return tuple(
        Difference(
            index="".join(f"[{n}]" for n in at),
            expected=str(expected[at]),
            received=str(got.values[at]) if got.written[at] else None,
        )
        for at in places
    )


def _first_marked(marked: NDArray[np.bool_]) -> list[int]:
    flat, found, start = np.ravel(marked), list[int](), 0
    while len(found) < _SHOWN and start < len(flat) and flat[start := start + int(flat[start:].argmax())]:
        found.append(start)
        start += 1
    return found


def _mismatch(got: Fetched, expected: NDArray[Any], wrong: NDArray[np.bool_], unwritten: NDArray[np.bool_]) -> Mismatch:
    stride = -(-wrong.size // _STRIP_CELLS)
    cells = (
        [int(np.count_nonzero(flat[start : start + stride])) for start in range(0, wrong.size, stride)]
        for flat in map(np.ravel, (wrong, unwritten))
    )
    return Mismatch(
        buffer=got.name,
        size=wrong.size,
        wrong=int(np.count_nonzero(wrong)),
        unwritten=int(np.count_nonzero(unwritten)),
        first=_differences(got, expected, wrong | unwritten),
        stride=stride,
        strip=tuple(zip(*cells, strict=True)),
    )
