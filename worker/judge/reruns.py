"""What the host does with data in its own memory cannot be followed. Running a case again, with one thing changed, can
still show what its result depends on."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worker.cudart.experiment import FLAG_BYTES, Experiment
from worker.drivers.base import RunResult
from worker.engine import Ending
from worker.judge.compare import agrees, is_about
from worker.model.findings import Code
from worker.model.raw_findings import RawFinding, Reach

Run = Callable[[Experiment], RunResult]
WITHOUT_KERNELS = Experiment(runs_kernels=False)
_FILLS = (0xFB, 0xFF)
"""As floats, a huge negative number and a NaN, which survives a product with zero. The poison is huge and positive."""
_MAX_COPIES = 8
_NEARLY_ALL, _MANY = 0.9, 32
_LARGE_OUTPUT = 1024
_SAMPLE = 1 << 17


def garbage_that_matters(first: RunResult, run: Run) -> Iterator[RawFinding]:
    """Garbage that the host has fetched is an error if other garbage would make it do something else."""
    is_told = any(seen.code is Code.OUTPUT_NOT_WRITTEN for seen in first.noticed)
    for location, errors in list(first.fetched_garbage.items())[:_MAX_COPIES]:
        errors = [each for each in errors if not (is_told and each.kind == "uninitialized-read.fetched")]
        for fill in _FILLS if errors else ():
            again = run(Experiment(fill=fill, fetches_on=(location,)))
            if again.ending in (Ending.TOO_BIG, Ending.OVER_BUDGET):
                break
            on_host = [each.given(use="host", use_line=location) for each in errors]
            if again.ending is not first.ending:
                yield from (each.but(reach=frozenset({Reach.CONTROL, Reach.STOP})) for each in on_host)
            elif outputs(again) != outputs(first):
                yield from (each.but(reach=frozenset({Reach.OUTPUT})) for each in errors)
            elif _printed(again) != _printed(first) == _printed(run(Experiment())):
                yield from (each.but(reach=frozenset()) for each in on_host)
            else:
                continue
            break


def never_ends(run: Run) -> RunResult | None:
    """A run that outruns a limit both where it fetches zeros and where it fetches ones, if there is one."""
    runs = (run(Experiment(runs_kernels=False, fill=fill, fills_all=True)) for fill in (0, 1, 0xFF))
    first = next(runs)
    return first if all(each.ending is Ending.ENDLESS for each in (first, *runs)) else None


def unused_kernels(run: Run) -> RawFinding | None:
    """For a case that is right. With no kernel run it should be wrong."""
    without = run(WITHOUT_KERNELS)
    if without.ending is Ending.FINISHED and (finding := _still_right(without)):
        return finding
    answers = [
        expected.astype(received.dtype).tobytes() for received, expected, _ in without.compared if expected.any()
    ]
    answers = [answer for answer in answers if hash(answer) in without.boundary.handed_over]
    # A check on a sample or a flag may have ended it. Unless it plainly gave up, a small fetch may be its answer.
    gave_up = without.ending is Ending.FAULTED or any(
        seen.kind == "output-not-written.elements" for seen in without.noticed
    )
    has_large_output = without.host_output_bytes >= _LARGE_OUTPUT and without.ending is not Ending.TOO_BIG
    del without  # The next run of a full-size case needs the room.
    for answer in answers:
        spoilt = run(Experiment(spoils=answer))
        if spoilt.ending is Ending.FINISHED and not spoilt.is_right:
            return RawFinding.of("computed-on-host.handed-over")
    if has_large_output:
        disturbed = run(Experiment(disturbs=True))
        is_right = disturbed.ending is Ending.FINISHED and disturbed.is_right
        if is_right and disturbed.boundary.flag_bytes <= FLAG_BYTES * gave_up:
            return RawFinding.of("computed-on-host.overwritten")
    return None


def _still_right(without: RunResult) -> RawFinding | None:
    """Zeros, and values that it was given, say nothing by being right."""
    if without.is_of_program:  # It may repeat any part of its input, and an exit status of 0 may be all that it gives.
        return RawFinding.of("computed-on-host.unused", is_all=True) if without.is_right else None
    is_as_given = all(
        any(is_about(each, expected, tolerance) for each in _alike(expected, without.given))
        for _, expected, tolerance in without.compared
    )
    if without.is_right and not is_as_given:
        return RawFinding.of("computed-on-host.unused", is_all=True)
    total = right = 0
    for compared in without.compared:
        received, expected, tolerance = _sampled(*compared)
        is_new = abs(expected) > tolerance
        is_right = is_new & agrees(received, expected, tolerance)
        # Sorting the inputs is dear, and cannot matter where nothing at all is right.
        if is_right.any() or len(without.compared) > 1:
            for given in without.given:
                is_new &= ~_is_among(expected, given)
        total += len(np.unique(expected[is_new]))
        right += len(np.unique(expected[is_new & is_right]))
    if total >= _MANY and right >= _NEARLY_ALL * total:
        return RawFinding.of("computed-on-host.unused", is_all=False)
    return None


def _alike(expected: NDArray[Any], given: list[NDArray[Any]]) -> list[NDArray[Any]]:
    return [np.zeros((), expected.dtype), *(each for each in given if each.shape == expected.shape)]


def _sampled(*arrays: NDArray[Any]) -> list[NDArray[Any]]:
    """Flat, and of a large output only some elements. They are scattered, as a stride could meet a pattern."""
    arrays = np.broadcast_arrays(*arrays)
    size = arrays[0].size
    chosen = np.random.default_rng(0).integers(0, size, _SAMPLE) if size > _SAMPLE else np.arange(size)
    return [each.flat[chosen] for each in arrays]


def _is_among(values: NDArray[Any], given: NDArray[Any]) -> NDArray[np.bool_]:
    if not given.size:
        return np.zeros(values.shape, np.bool_)
    ordered = np.sort(given, axis=None)
    common = np.result_type(values, given)
    places = np.searchsorted(ordered.astype(common, copy=False), values.astype(common, copy=False))
    return np.asarray(ordered[places.clip(max=ordered.size - 1)] == values)


def outputs(run: RunResult) -> list[bytes]:
    return [received.tobytes() for received, _, _ in run.compared]


def _printed(run: RunResult) -> str:
    """Without the digits of times and addresses, which no two runs share. The fills show as a sign, or as `nan`."""
    return re.sub(r" *(?:0x[0-9a-f]+|\d[\d.]*(?:e[+-]\d+)?)", "0", run.printed)
