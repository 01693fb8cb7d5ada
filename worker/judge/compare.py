"""What a buffer holds against what it should. The words for a hidden case give counts, never data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worker.report.findings import Code, Finding
from worker.report.model import Difference, Mismatch

_SHOWN = 5
_STRIP_CELLS = 128


@dataclass(frozen=True)
class Fetched:
    name: str
    values: NDArray[Any]
    written: NDArray[np.bool_]
    is_guess: bool
    """`written` says only that an element differs from the poison, which a right value might equal."""
    line: int | None


@dataclass(frozen=True)
class Compared:
    mismatch: Mismatch
    findings: list[Finding]


def output(
    got: Fetched, expected: NDArray[Any], tolerance: NDArray[Any], hint: str | None, *, hidden: bool
) -> Compared | None:
    with np.errstate(all="ignore"):
        right = got.values == expected
        if right.all() and got.written.all():
            return None
        right |= np.isnan(got.values) & np.isnan(expected)
        if tolerance.any():
            right |= abs(got.values.astype(np.float64) - expected) <= tolerance
    unwritten = ~got.written & ~right if got.is_guess else ~got.written
    wrong = ~right & ~unwritten
    if not wrong.any() and not unwritten.any():
        return None

    findings = []
    if unwritten.any():
        index = _differences(got, expected, unwritten)[0].index
        first = "" if hidden or unwritten.size == 1 else f" The first is `{got.name}{index}`."
        findings.append(
            Finding(
                code=Code.OUTPUT_NOT_WRITTEN,
                title=f"`{got.name}` is not {'all ' * bool(got.written.any())}written",
                message=f"{_share(unwritten, got.name)} never written.{first}",
                hint=hint or "Which thread should write that element? Work out its index and its conditions by hand.",
            )
        )
    if wrong.any():
        told = [] if wrong.size == 1 and not hidden else [f"{_share(wrong, got.name)} wrong."]
        told += [] if hidden else [_examples(got, expected, wrong, "should be", "but is")]
        if not hidden and tolerance.any():
            allowed = np.broadcast_to(tolerance, wrong.shape)[wrong][0]
            told += [f"{'It' if wrong.size == 1 else 'The first'} may be off by at most {allowed:.3g}."]
        findings.append(
            Finding(
                code=Code.WRONG_OUTPUT,
                line=got.line,
                title=f"wrong output in `{got.name}`",
                message=" ".join(told),
                hint=hint or "Take the first wrong element, and follow the thread that writes it by hand.",
            )
        )
    return Compared(_mismatch(got, expected, wrong, unwritten), findings)


def input_unchanged(got: Fetched, initial: NDArray[Any], *, hidden: bool) -> Compared | None:
    changed = got.values.view(f"u{initial.itemsize}") != initial.view(f"u{initial.itemsize}")
    if not changed.any():
        return None
    examples = "" if hidden else " " + _examples(got, initial, changed, "was", "and is now")
    finding = Finding(
        code=Code.INPUT_MODIFIED,
        line=got.line,
        title=f"the input `{got.name}` was changed",
        message=f"{_share(changed, got.name)} no longer what the caller passed in.{examples}",
        hint="The caller still needs its input. Keep intermediate results in a variable or in shared memory.",
    )
    return Compared(_mismatch(got, initial, changed, np.zeros_like(changed)), [finding])


def _share(marked: NDArray[np.bool_], name: str) -> str:
    count = int(marked.sum())
    if marked.size == 1:
        return f"`{name}` is"
    return f"{count:,} of the {marked.size:,} elements of `{name}` {'is' if count == 1 else 'are'}"


def _examples(got: Fetched, expected: NDArray[Any], marked: NDArray[np.bool_], before: str, after: str) -> str:
    shown = _differences(got, expected, marked)[:3]
    return "; ".join(f"`{got.name}{d.index}` {before} {d.expected} {after} {d.received}" for d in shown) + "."


def _differences(got: Fetched, expected: NDArray[Any], marked: NDArray[np.bool_]) -> tuple[Difference, ...]:
    places = [np.unravel_index(flat, marked.shape) for flat in np.flatnonzero(marked)[:_SHOWN]]
    return tuple(
        Difference(
            index="".join(f"[{n}]" for n in at),
            expected=str(expected[at]),
            received=str(got.values[at]) if got.written[at] else None,
        )
        for at in places
    )


def _mismatch(got: Fetched, expected: NDArray[Any], wrong: NDArray[np.bool_], unwritten: NDArray[np.bool_]) -> Mismatch:
    stride = -(-wrong.size // _STRIP_CELLS)
    starts = np.arange(0, wrong.size, stride)
    cells = (np.add.reduceat(np.ravel(marked), starts, dtype=np.int64).tolist() for marked in (wrong, unwritten))
    return Mismatch(
        buffer=got.name,
        size=wrong.size,
        wrong=int(wrong.sum()),
        unwritten=int(unwritten.sum()),
        first=_differences(got, expected, wrong | unwritten),
        stride=stride,
        strip=tuple(zip(*cells, strict=True)),
    )
