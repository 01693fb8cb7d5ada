"""The unordered, conflicting pairs of accesses in a trace."""

from collections.abc import Hashable
from typing import NamedTuple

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
    ordering, found, complete = Ordering(trace), [], True
    for key, log in trace.logs.items():
        for unit, entries in trace.contested(log):
            table = tabulate(entries, log.records)
            a, b, same_value, all_paired = candidates(table, trace.shape)
            complete &= all_paired
            racing = ordering.unordered(table.threads[a], table.times[a], table.threads[b], table.times[b])
            if len(racing):
                found.append(Hazards(key, unit, table, a[racing], b[racing], same_value[racing]))
    return found, complete and ordering.replay.complete
