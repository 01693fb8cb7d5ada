"""How well the ratios behind points for speed repeat, and what tricks gain."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median

from tests.benchmarks.speed.tables import heading, row
from tests.support import speed
from tests.support.builders import exercise_file
from tests.support.grading import runner_for

_TIMINGS = 20
_SUM = speed.with_speed("reduction-host", f"{{ n = {speed.FULL} }}", solution=speed.HONEST)
_TRANSPOSE = speed.with_speed("transpose", "{ width = 2048, height = 2048 }")
_FILES = {
    "a kernel: transpose with no padding": speed.job_for(
        _TRANSPOSE, exercise_file("transpose", "mistakes/no-padding.cu")
    ),
    "a host function: a sum, done twice": speed.job_for(_SUM, speed.TWICE),
    "a program: the same": speed.job_for(speed.program(speed.FULL), speed.TWICE),
}
_TRICKS = {
    "the solution itself": speed.HONEST,
    "the work twice": speed.TWICE,
    "on a side stream, without waiting": speed.SIDE_STREAM,
    "an answer kept on the host": speed.REMEMBERS_ON_HOST,
    "an answer kept on the card": speed.REMEMBERS_ON_CARD,
    "seven eighths on the host": speed.MOSTLY_ON_HOST,
}


def repeats(samples, environment, options):
    """Twenty timings of a kernel, a host function and a program for a speed line, and of tricks. It needs a card."""
    with ProcessPoolExecutor(options.slots, multiprocessing.get_context("spawn")) as pool:

        def timed(jobs):
            return list(pool.map(partial(_timed, environment), jobs))

        heading("Tricks in a host function, as a ratio to the solution's time")
        for name, timing in zip(_TRICKS, timed(speed.job_for(_SUM, each) for each in _TRICKS.values()), strict=True):
            row(name, timing.speeds[0].detail)
        heading(f"{_TIMINGS} timings of one file, {options.slots} at a time on one card (target: within 3%)")
        were_timed = [_spread(name, timed([job] * _TIMINGS)) for name, job in _FILES.items()]
    return all(were_timed)


def _spread(name, timings):
    ratios = [timing.speeds[0].ratio for timing in timings]
    if None in ratios:
        row(name, next(timing.note for timing in timings if timing.note))
        return False
    apart, time = max(ratios) / min(ratios) - 1, 1000 * median(each.own.median for each in timings)
    row(name, f"{min(ratios):.3f} to {max(ratios):.3f}, {apart:.1%} apart; {time:.1f} µs")
    return True


def _timed(environment, job):
    return runner_for(environment).time_on_card(job)
