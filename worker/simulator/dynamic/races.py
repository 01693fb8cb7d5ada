"""Races among a grid's children, and between the grid and them. A child stands for all that it launches in turn.

Two children are ordered by their streams and events. The parent's access must happen before the launch.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from worker.model.raw_findings import Element, Fact, RawFinding, Thread
from worker.simulator.checkers.base import element
from worker.simulator.checkers.races.checker import Races
from worker.simulator.core.names import Names
from worker.simulator.dynamic.ranges import Way, columns, touch_of
from worker.simulator.dynamic.work import Child
from worker.simulator.machine.frames import Site
from worker.simulator.machine.stops import TooBig
from worker.simulator.program.addresses import address_of, slot_of
from worker.simulator.program.types import Array

_WIDTH_SHIFT, _WAY_SHIFT = 52, 58
"""As in `native/device_runtime.cpp`."""
_MAX_ROWS = 16_000_000
_MAX_FOUND = 20
_HARMFUL = [(Way.WRITE, Way.READ), (Way.WRITE, Way.UPDATE), (Way.WRITE, Way.POLL), (Way.READ, Way.UPDATE)]
_CONFLICTS = [*_HARMFUL, *(pair[::-1] for pair in _HARMFUL), (Way.WRITE, Way.WRITE)]


class Finished(NamedTuple):
    child: Child
    ranges: Array
    has_children: bool


class History(NamedTuple):
    """A parent's accesses to global memory, and what orders its threads."""

    words: Array
    races: Races


class ChildRaces:
    def __init__(self, finished: Sequence[Finished], names: Names, site: Callable[[int], Site]) -> None:
        """Memory is cut into pieces wherever a range starts or ends. A key is a piece and a child that touches it."""
        self._finished, self._names, self._site, self._count = finished, names, site, len(finished)
        self._ways, starts, ends = columns(np.concatenate([each.ranges for each in finished]))
        self._owners = np.repeat(np.arange(self._count), [len(each.ranges) for each in finished])
        self._edges = np.unique(np.concatenate([starts, ends]))
        self._firsts, self._ends = np.searchsorted(self._edges, starts), np.searchsorted(self._edges, ends)
        self._keys: dict[Way, Array] = {}
        self._lines = np.unique([hash(each.child.caller.site.location) for each in finished], return_inverse=True)[1]

    def among_children(self) -> Iterator[RawFinding]:
        """Order is transitive, so each is compared only with the nearest that conflict, before it and after."""
        children, count, numbers = [each.child for each in self._finished], self._count, dict[object, int]()
        streams = np.array([numbers.setdefault(child.stream, len(numbers)) for child in children])
        for first, second in self._conflicts() if len(numbers) > 1 else ():
            firsts, seconds = self._keys_of(first), self._keys_of(second)
            before = firsts[np.searchsorted(firsts, seconds, "left").clip(min=1) - 1]
            after = seconds[np.searchsorted(seconds, firsts, "right").clip(max=len(seconds) - 1)]
            a, b = np.concatenate([before, firsts]), np.concatenate([seconds, after])
            keep = (a // count == b // count) & (a < b) & (streams[a % count] != streams[b % count])
            a, b = a[keep], b[keep]
            pairs, pair_of = np.unique(a % count * count + b % count, return_inverse=True)
            ordered = np.array([children[n % count].follows(children[n // count]) for n in pairs.tolist()], np.bool_)
            a, b = a[~ordered[pair_of]], b[~ordered[pair_of]]
            harmless = self._are_harmless(first, second, b)
            for n in _examples(self._lines[a % count], self._lines[b % count], harmless):
                earlier, later = self._finished[a[n] % count], self._finished[b[n] % count]
                kinds = {each.child.stream[0] for each in (earlier, later) if isinstance(each.child.stream, tuple)}
                yield self._finding(
                    "same-value-race.grids" if harmless[n] else "stream-race.children",
                    *(later.child.caller.site, earlier.child.caller.site, int(self._edges[a[n] // count])),
                    _side("first", earlier, first) | _side("second", later, second),
                    stream=kinds.pop() if len(kinds) == 1 else "",
                    time=earlier.child.caller.time,
                )

    def with_parent(self, history: History) -> Iterator[RawFinding]:
        addresses, when, what = history.words.reshape(-1, 3).T
        count, ways = self._count, what >> _WAY_SHIFT
        callers, launch_times = np.array([each.child.caller[1:] for each in self._finished]).T
        for own, theirs in _CONFLICTS:
            if not len(entries := np.flatnonzero(ways == own)) or theirs not in self._ways:
                continue
            starts, keys = addresses[entries], self._keys_of(theirs)
            first_piece = np.searchsorted(self._edges, starts, "right") - 1
            end_piece = np.searchsorted(self._edges, starts + (what[entries] >> _WIDTH_SHIFT & 63))
            rows, places = _spread(*(np.searchsorted(keys, piece * count) for piece in (first_piece, end_piece)))
            entries, keys = entries[rows], keys[places]
            times, threads, owners = when[entries] >> 32, when[entries] & 0xFFFFFFFF, keys % count
            racing = times > launch_times[owners]
            asked = np.flatnonzero(~racing & (threads != callers[owners]))
            launches = callers[owners[asked]], launch_times[owners[asked]]
            racing[asked[history.races.unordered(threads[asked], times[asked], *launches)]] = True
            entries, keys, times, threads, owners = (each[racing] for each in (entries, keys, times, threads, owners))
            sites, harmless = what[entries] & (1 << _WIDTH_SHIFT) - 1, self._are_harmless(own, theirs, keys)
            for n in _examples(sites, self._lines[owners], harmless):
                finished, thread = self._finished[owners[n]], history.races.thread(int(threads[n]))
                caller, address = finished.child.caller, max(addresses[entries[n]], self._edges[keys[n] // count])
                yield self._finding(
                    "same-value-race.grids" if harmless[n] else "data-race.child",
                    *(self._site(int(sites[n])), caller.site, int(address)),
                    _side("first", finished, theirs) | {"second": thread, "second_does": touch_of(own)},
                    other=history.races.thread(caller.thread),
                    is_after=bool(times[n] > caller.time) and bool(threads[n] == caller.thread or own is Way.READ),
                    across_blocks=bool(np.ptp(history.races.shape.block_of(np.array([threads[n], caller.thread])))),
                    time=min(int(times[n]), caller.time),
                )

    def _conflicts(self) -> list[tuple[Way, Way]]:
        return [(first, second) for first, second in _CONFLICTS if first in self._ways and second in self._ways]

    def _keys_of(self, way: Way) -> Array:
        if way not in self._keys:
            chosen = np.flatnonzero(self._ways == way)
            rows, pieces = _spread(self._firsts[chosen], self._ends[chosen])
            self._keys[way] = np.sort(pieces * self._count + self._owners[chosen][rows])
        return self._keys[way]

    def _are_harmless(self, first: Way, second: Way, keys: Array) -> Array:
        """Two writes are, if the one that ran later left the value as it was."""
        if first is second is Way.WRITE:
            return ~np.isin(keys, self._keys_of(Way.CHANGE))
        return np.zeros(len(keys), np.bool_)

    def _finding(
        self, kind: str, site: Site, other_site: Site, address: int, sides: dict[str, Fact], **facts: Fact | Thread
    ) -> RawFinding:
        slot = slot_of(address)
        place: Element = element(self._names.allocation(slot, slot, 0), address - address_of(slot))
        locations = (site.location, other_site.location, *site.locations, *other_site.locations)
        details = {"element": place, "first_line": other_site.location, **sides, **facts}
        return RawFinding.of(kind, *locations, ends=(other_site.location,), subject=place.variable, **details)


def _side(name: str, finished: Finished, way: Way) -> dict[str, Fact]:
    return {name: finished.child.name, f"{name}_does": touch_of(way), f"{name}_launches": finished.has_children}


def _spread(firsts: Array, ends: Array) -> tuple[Array, Array]:
    """Every number of each span, with the position of its span."""
    counts = ends - firsts
    if counts.sum() > _MAX_ROWS:
        raise TooBig("memory accesses")
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (np.cumsum(counts) - counts - firsts)[rows]


def _examples(*traits: Array) -> list[int]:
    """The first of each kind."""
    kinds = np.zeros(len(traits[0]), np.int64)
    for trait in traits:
        values, numbers = np.unique(trait, return_inverse=True)
        kinds = kinds * len(values) + numbers
    found: list[int] = np.sort(np.unique(kinds, return_index=True)[1])[:_MAX_FOUND].tolist()
    return found
