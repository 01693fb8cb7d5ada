"""The unordered, conflicting pairs of accesses in a trace."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from worker.simulate.checkers.races.ordering import Ordering
from worker.simulate.checkers.races.pairs import Accesses, candidates, tabulate
from worker.simulate.checkers.races.trace import Trace
from worker.simulate.program.types import Array


class Hazards(NamedTuple):
    key: Hashable
    unit: int
    """Bytes in a cell."""
    table: Accesses
    first: Array
    second: Array
    same_value: Array


def find_hazards(trace: Trace) -> tuple[list[Hazards], bool]:
    """Also says whether the search was complete. What it does find is real either way."""
    ordering, lenient = Ordering(trace), Ordering(trace.as_a_library_sees_it())
    found, complete = [], True
    for key, log in trace.logs.items():
        for unit, entries in trace.contested(log):
            table = tabulate(entries, log.records)
            a, b, same_value, all_paired = candidates(table, ordering)
            complete &= all_paired
            in_library = np.array([record.in_library for record in log.records])[table.records]
            inside = in_library[a] & in_library[b]
            racing = np.concatenate(
                [_unordered(ordering, table, a, b, ~inside), _unordered(lenient, table, a, b, inside & ~same_value)]
            )
            if len(racing):
                found.append(Hazards(key, unit, table, a[racing], b[racing], same_value[racing]))
    return found, complete and ordering.replay.complete and lenient.replay.complete


def _unordered(ordering: Ordering, table: Accesses, a: Array, b: Array, asked: Array) -> Array:
    pairs = np.flatnonzero(asked)
    if not len(pairs):
        return pairs
    a, b = a[pairs], b[pairs]
    return pairs[ordering.unordered(table.threads[a], table.times[a], table.threads[b], table.times[b])]
