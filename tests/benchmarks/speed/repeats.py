"""How well the ratios behind points for speed repeat, and what tricks gain."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from statistics import median

from tests.benchmarks.speed.tables import heading, row
from tests.support import speed
from tests.support.builders import exercise_file
from tests.support.grading import runner_for

_TIMINGS = 20
_TRICKS = {
    "the solution itself": speed.HONEST,
    "the work twice": speed.TWICE,
    "on a side stream, without waiting": speed.SIDE_STREAM,
    "an answer kept on the host": speed.REMEMBERS_ON_HOST,
    "an answer kept on the card": speed.REMEMBERS_ON_CARD,
    "seven eighths on the host": speed.MOSTLY_ON_HOST,
}


def repeats(samples, environment, options):
    """Twenty timings of a kernel and of a host function for a speed line, and one of each trick. It needs a card."""
    transpose = speed.with_speed("transpose", "{ width = 2048, height = 2048 }")
    total = speed.with_speed("reduction-host", f"{{ n = {speed.FULL} }}", solution=speed.HONEST)
    files = {
        "a kernel: transpose with no padding": speed.job_for(
            transpose, exercise_file("transpose", "mistakes/no-padding.cu")
        ),
        "a host function: a sum, done twice": speed.job_for(total, speed.TWICE),
    }
    with ProcessPoolExecutor(options.slots, multiprocessing.get_context("spawn")) as pool:
        tricks = {name: pool.submit(_timed, environment, speed.job_for(total, each)) for name, each in _TRICKS.items()}
        waiting = {
            name: [pool.submit(_timed, environment, job) for _ in range(_TIMINGS)] for name, job in files.items()
        }
        heading("Tricks, as a ratio to the solution's time")
        for name, timing in tricks.items():
            row(name, timing.result().speeds[0].detail)
        heading(f"{_TIMINGS} timings of one file, {options.slots} at a time on one card (target: within 3%)")
        for name, futures in waiting.items():
            timings = [each.result() for each in futures]
            ratios = [timing.speeds[0].ratio for timing in timings]
            if None in ratios:
                row(name, next(timing.note for timing in timings if timing.note))
                return False
            apart, time = max(ratios) / min(ratios) - 1, 1000 * median(each.own.median for each in timings)
            row(name, f"{min(ratios):.3f} to {max(ratios):.3f}, {apart:.1%} apart; {time:.1f} µs")
    return True


def _timed(environment, job):
    return runner_for(environment).time_on_card(job)
