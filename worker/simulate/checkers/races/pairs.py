"""Which pairs of accesses to examine.

Ordering is transitive, so it is enough to pair each access with the plain writes just before and after
it: if all of those are ordered, so is every other pair that holds a plain write. Atomic writes do not
order one another, so plain reads are paired with each of them.
"""

from typing import NamedTuple

import numpy as np

from worker.simulate.checkers.races.ordering import Ordering
from worker.simulate.checkers.races.trace import Entries, Record
from worker.simulate.program.types import Array

_MAX_CROSSED = 2_000_000


class Accesses(NamedTuple):
    """Sorted by cell, and within a cell in the order that they ran."""

    cells: Array
    threads: Array
    records: Array
    values: Array
    times: Array
    writes: Array
    strong: Array
    """Atomics and flags, which do not race with one another."""
    narrow: Array
    """Atomic only within the block."""


class Pairs(NamedTuple):
    first: Array
    second: Array
    same_value: Array
    complete: bool
    """False where there were too many, and only some are given."""


def tabulate(entries: Entries, records: list[Record]) -> Accesses:
    order = np.sort(entries.cells.astype(np.int64) << 32 | np.arange(len(entries.cells))) & 0xFFFFFFFF
    cells, threads, numbers, values = (column[order] for column in entries)
    is_polled = any(r.manner.reads and (r.manner.strength == "atomic" or _is_poll(r)) for r in records)

    def is_strong(record: Record) -> bool:
        return record.manner.strength == "atomic" or _is_poll(record) or (record.after_fence and is_polled)

    traits = [(r.manner.writes, is_strong(r), r.manner.block_scope, r.manner.compares) for r in records]
    writes, strong, narrow, compares = (np.array(trait)[numbers] for trait in zip(*traits, strict=True))
    if compares.any():
        # The plain read that seeds a compare-and-swap loop is checked by the swap. NVIDIA's guide has one.
        mine = np.lexsort((threads, cells))
        this, following = mine[:-1], mine[1:]
        alike = (cells[this] == cells[following]) & (threads[this] == threads[following])
        strong[this[alike & compares[following] & ~writes[this]]] = True
    times = np.array([record.time for record in records])[numbers]
    return Accesses(cells, threads, numbers, values, times, writes, strong, narrow)


def _is_poll(record: Record) -> bool:
    return record.manner.strength == "volatile" and record.polls


def candidates(table: Accesses, ordering: Ordering) -> Pairs:
    blocks = ordering.shape.block_of[table.threads]
    everything = np.arange(len(table.cells))
    plain_writes = table.writes & ~table.strong
    others = everything[~plain_writes]
    before, after = _neighbours(plain_writes)
    found = [(before, everything), (others, after[others])]

    # Writes of one value may race harmlessly, so they must not stand in for one another.
    runs = _runs(table, plain_writes)
    crowded = plain_writes & (np.bincount(runs[table.writes], minlength=runs.max() + 1) > 1)[runs]
    if crowded.any():
        starts = table.writes & (np.diff(runs, prepend=-1) != 0)
        in_crowd = everything[np.isin(runs, runs[crowded])]
        run_start = np.searchsorted(runs, runs[in_crowd])
        found += [(in_crowd, _neighbours(starts)[1][in_crowd]), (_neighbours(table.writes)[0][run_start], in_crowd)]

    complete = True
    if table.strong.any():
        far, stretches = _stretches(table, blocks, ordering)
        for left, right in (
            (~table.writes & ~table.strong, table.writes & table.strong),
            (far & table.narrow & table.strong, table.strong),
        ):
            crossed, all_crossed = _cross(stretches, left, right)
            found, complete = found + crossed, complete and all_crossed

    a, b = (np.concatenate(side) for side in zip(*found, strict=True))
    real = (a >= 0) & (b >= 0)
    a, b = np.minimum(a, b)[real], np.maximum(a, b)[real]
    keep = (table.cells[a] == table.cells[b]) & (table.threads[a] != table.threads[b])
    a, b = a[keep], b[keep]
    apart = blocks[a] != blocks[b]
    both_strong = table.strong[a] & table.strong[b] & ~(apart & (table.narrow[a] | table.narrow[b]))
    keep = (table.writes[a] | table.writes[b]) & ~both_strong
    a, b = a[keep], b[keep]
    return Pairs(a, b, _same_value(table, runs, plain_writes, a, b), complete)


def _neighbours(marked: Array) -> tuple[Array, Array]:
    """For each entry, the marked ones strictly before and after it; -1 for none."""
    places = np.concatenate([[-1], np.flatnonzero(marked), [-1]])
    passed = np.cumsum(marked)
    return places[passed - marked], places[passed + 1]


def _runs(table: Accesses, plain_writes: Array) -> Array:
    """Numbers each stretch of a cell's history in which every write is plain and stores the same value."""
    previous = _neighbours(table.writes)[0]
    continues = plain_writes & plain_writes[previous] & (table.values == table.values[previous])
    continues &= (previous >= 0) & (table.cells == table.cells[previous])
    runs: Array = np.cumsum((table.writes & ~continues) | (np.diff(table.cells, prepend=-1) != 0))
    return runs


def _same_value(table: Accesses, runs: Array, plain_writes: Array, a: Array, b: Array) -> Array:
    """Two writes of one value; or a write, and a read by a thread that has itself stored that value."""
    harmless: Array = plain_writes[a] & plain_writes[b] & (table.values[a] == table.values[b])
    with_read = np.flatnonzero((runs[a] == runs[b]) & (table.writes[a] != table.writes[b]))
    if len(with_read):
        reader = np.where(table.writes[a[with_read]], b[with_read], a[with_read])
        keys = runs << 32 | table.threads
        writers, first = np.unique(keys[plain_writes], return_index=True)
        if len(writers):
            at = np.searchsorted(writers, keys[reader]).clip(max=len(writers) - 1)
            harmless[with_read] = (writers[at] == keys[reader]) & (np.flatnonzero(plain_writes)[first[at]] < reader)
    return harmless


def _stretches(table: Accesses, blocks: Array, ordering: Ordering) -> tuple[Array, Array]:
    """Which entries are of cells that several blocks touch; and the other cells' histories, cut at barriers."""
    new_cell = np.diff(table.cells, prepend=-1) != 0
    starts = np.flatnonzero(new_cell)
    far = (np.minimum.reduceat(blocks, starts) != np.maximum.reduceat(blocks, starts))[np.cumsum(new_cell) - 1]
    past_barrier = np.diff(ordering.next_barrier(blocks, table.times), prepend=-1) != 0
    return far, np.cumsum(new_cell | (past_barrier & ~far))


def _cross(stretches: Array, left: Array, right: Array) -> tuple[list[tuple[Array, Array]], bool]:
    """Every entry of `left` with every entry of `right` in its stretch, and whether that is all of them."""
    lefts, rights = np.flatnonzero(left), np.flatnonzero(right)
    if not len(lefts) or not len(rights):
        return [], True
    starts, ends = (np.searchsorted(stretches[rights], stretches[lefts], side) for side in ("left", "right"))
    totals = np.cumsum(ends - starts)
    counts = np.where(totals <= _MAX_CROSSED, ends - starts, 0)
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return [(np.repeat(lefts, counts), rights[np.repeat(starts, counts) + within])], bool(totals[-1] <= _MAX_CROSSED)
