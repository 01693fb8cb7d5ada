"""How much the simulator does for each size of case, and what an unfinished case says about the code.

Everything is counted in the simulator's units of work, never in seconds, so every worker decides alike.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from worker.simulator.options import WORK, WORK_IF_OPTIONAL

SMALL = WORK
"""For each run of a small case."""
RACE_CHECK = WORK_IF_OPTIONAL
"""A large or full-size case is checked for races if it fits."""
OUTPUTS = 4 * WORK
"""For the outputs of all the cases that do not fit that, together."""
HEADROOM = 4
"""A case is the simulator's only if code this many times as slow as the solution would finish it too."""
HOPELESS = 3 * 10**14
"""A T4 issues 4e13 thread-instructions at most in the ten seconds that a case has, and one is a few units."""

_FAR_SLOWER = 100
_STEEP = 1.5
_APART = 4
_SLACK = 16
_WORTH_ASKING = 128
_LEEWAY = 1.125
"""A check that runs out of budget takes seconds, and settles nothing."""
_LONG_THREAD = 1_000_000


class FinishedCase(NamedTuple):
    """A case that the optimised build has finished."""

    solution_work: int
    work: int
    longest_thread: int


def for_the_solution() -> int:
    """Most code finishes within this too, and the solution then need not be measured."""
    return OUTPUTS // HEADROOM


def may_be_checked(costs: Mapping[int, int], size: Callable[[], int]) -> bool:
    """False where the checks of smaller cases, which `costs` has by their sizes, point past the budget."""
    last = max(costs, default=0)
    earlier = max((each for each in costs if 0 < each * _APART <= last), default=None)
    if earlier is None or costs[last] * _WORTH_ASKING < RACE_CHECK:
        return True
    slope = (costs[last] - costs[earlier]) / (last - earlier)
    return costs[last] + slope * (size() - last) <= _LEEWAY * RACE_CHECK


def outgrows(finished: Sequence[FinishedCase], solution_work: int, limit: int) -> bool:
    """Whether work that already dwarfs the solution's grows so much faster that it would pass the limit on a case.

    The solution's work on a case stands for its size.
    """
    if not finished or not solution_work or (last := max(finished)).work < _FAR_SLOWER * last.solution_work:
        return False
    earlier = max((each for each in finished if each.solution_work * _APART <= last.solution_work), default=None)
    if earlier is None:
        return False
    # Contention makes work vary with the schedule, so the threads must have grown longer too.
    size = last.solution_work / earlier.solution_work
    growth = min(last.work / earlier.work, size * last.longest_thread / max(earlier.longest_thread, 1))
    exponent = math.log(max(growth, 1), size)
    return exponent >= _STEEP and exponent * math.log(solution_work / last.solution_work) >= math.log(limit / last.work)


def for_a_better_method(solution_work: int) -> int:
    """Enough for code whose work grew steeply, if it changes its method at this size."""
    return _SLACK * solution_work


def is_runaway(finished: Sequence[FinishedCase], solution_work: int, longest_thread: int) -> bool:
    """Whether a thread has run far longer than it would if all that the case adds had fallen to it."""
    if not finished:
        return False
    growth = max(1, solution_work / max(finished).solution_work)
    return longest_thread > max(_LONG_THREAD, _SLACK * growth * max(each.longest_thread for each in finished))
