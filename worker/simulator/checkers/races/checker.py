"""Feeds the trace, and turns its hazards into findings."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from worker.model.findings import Race, RaceAccess
from worker.model.raw_findings import RawFinding
from worker.model.source import Location, file_of, line_of
from worker.simulator.checkers.base import Checker, element, variable
from worker.simulator.checkers.masks import operation
from worker.simulator.checkers.races.first_writes import FirstWrites
from worker.simulator.checkers.races.hazards import Hazards, find_hazards
from worker.simulator.checkers.races.locks import Locks
from worker.simulator.checkers.races.ordering import Ordering
from worker.simulator.checkers.races.resets import Resets, unordered_resets
from worker.simulator.checkers.races.trace import Record, Trace
from worker.simulator.checkers.undefined import Reads
from worker.simulator.machine.allocation import Allocation
from worker.simulator.machine.events import Access, Arrival, Origin, OriginKind
from worker.simulator.machine.frames import Site
from worker.simulator.machine.stops import Endless, TooBig
from worker.simulator.program.addresses import Space
from worker.simulator.program.program import Stop
from worker.simulator.program.shape import Shape
from worker.simulator.program.steps import ValueUse
from worker.simulator.program.types import Array

Spoil = Callable[[Allocation, Array, int, Origin], None]
"""Makes garbage of the words of this width at these offsets."""


class Races(Checker):
    def __init__(self, shape: Shape, *, backwards: bool, spoil: Spoil, reads: Reads) -> None:
        super().__init__(shape)
        self._trace = Trace(shape, backwards=backwards)
        self._sites: dict[Allocation, list[Site]] = defaultdict(list)
        """Of each record."""
        self._barriers: list[tuple[int, Site, Array]] = []
        self._spoil, self._reads, self._locks = spoil, reads, Locks(self._trace.order)
        self._first_writes = FirstWrites()
        self._meetings: list[tuple[int, Site]] = []
        """The votes and shuffles, which students take for barriers."""

    def on_access(self, access: Access) -> None:
        time, site, kind, allocation, threads, positions, width, values, _ = access
        observes = polls = False
        if kind.reads and kind.strength != "plain":
            use = site.value_use
            observes = bool(use & (ValueUse.USED | ValueUse.BRANCH))
            polls = ValueUse.BRANCH in use or ValueUse.COMPUTED not in use
        record = Record(time, kind, threads, positions, width, values, observes, polls, in_library=site.in_library)
        self._trace.access(allocation, record)
        self._sites[allocation].append(site)
        self._first_writes.observe(access)
        self._locks.stored(access)

    def on_swap(self, access: Access, old: Array, new: Array) -> None:
        self._locks.swapped(access, old, new, may_take=ValueUse.BRANCH in access.site.value_use)

    def on_barrier(self, time: int, arrivals: list[Arrival], everyone: bool) -> None:
        self._barriers += [(time, site, blocks) for site, blocks in arrivals]
        self._trace.barrier(time, np.unique(np.concatenate([blocks for _, blocks in arrivals])))
        for allocation in self._sites if everyone else ():
            if allocation.space is Space.SHARED:
                self._trace.settle(allocation)

    def on_named_barrier(self, time: int, threads: Array, meetings: Array, leaves: bool) -> None:
        self._trace.named_barrier(time, threads, meetings, leaves)

    def on_warp_meeting(self, time: int, site: Site, threads: Array, masks: Array, orders_memory: bool) -> None:
        if orders_memory:
            self._trace.warp_barrier(time, threads, masks)
        elif self._trace.flags and site.in_library:
            self._trace.library_shuffle(time, threads, masks)
        else:
            self._meetings.append((time, site))

    def on_fence(self, time: int, threads: Array, block_scope: bool, releases: bool) -> None:
        self._trace.fence(time, threads, block_scope, releases)

    def conclude(self, time: int, stop: Stop | None) -> Iterator[RawFinding]:
        self._trace.locks = self._locks.words()
        self._trace.is_cut_short = isinstance(stop, TooBig) or (isinstance(stop, Endless) and bool(stop.limit))
        for allocation, sites in self._sites.items() if self._trace.locks else ():
            records = self._trace.logs[allocation].records
            # What a lock's holder copies out of volatile memory is data, and no flag that it may test later.
            for number, (site, record) in enumerate(zip(sites, records, strict=True)):
                is_copy = record.kind.strength == "volatile" and record.polls and ValueUse.BRANCH not in site.value_use
                if is_copy and len(record.threads) and self._locks.is_held(int(record.threads[0]), record.time):
                    records[number] = record._replace(polls=False)
        found, complete = find_hazards(self._trace)
        for hazards in found:
            assert isinstance(hazards.key, Allocation)
            for pair in self._examples(hazards.key, hazards):
                yield self._explain(hazards.key, hazards, pair)
        ordering = Ordering(self._trace.as_a_library_sees_it())
        yield from (early := list(self._first_writes.early_reads(ordering, self)))
        for resets in unordered_resets(self._trace, ordering):
            assert isinstance(resets.key, Allocation)
            if all(seen.subject != variable(resets.key) for seen in early):
                yield from self._explain_resets(resets.key, resets)
        if not (complete and ordering.replay.complete):
            raise TooBig("synchronisation")

    def unordered(self, a: Array, a_times: Array, b: Array, b_times: Array) -> Array:
        """Once it has concluded: the positions of the pairs of moments that nothing orders. Each of a's ran first."""
        ordering = Ordering(self._trace.as_a_library_sees_it())
        positions = ordering.unordered(a, a_times, b, b_times)
        if not ordering.replay.complete:
            raise TooBig("synchronisation")
        return positions

    def _explain_resets(self, allocation: Allocation, found: Resets) -> Iterator[RawFinding]:
        """Where the launch does not use the words itself, they count as garbage, which is an error once it matters."""
        table, entries = found.table, (found.resets[0], found.updates[0])
        reset, update = (self._sites[allocation][table.records[entry]] for entry in entries)
        finding = RawFinding.of(
            "order-dependent.reset",
            *(reset.location, update.location, *reset.locations),
            subject=variable(allocation),
            time=int(table.times[min(entries)]),
            element=element(allocation, int(table.cells[entries[0]]) * found.unit % allocation.stride),
            thread=self.thread(int(table.threads[entries[0]])),
            other=self.thread(int(table.threads[entries[1]])),
            update_line=update.location,
        )
        if found.is_read:
            yield finding
        elif allocation.space is Space.GLOBAL:
            self._reads[origin := Origin(OriginKind.RESET, reset.location)] = finding
            self._spoil(allocation, np.unique(table.cells[found.resets]) * found.unit, found.unit, origin)

    def _examples(self, allocation: Allocation, hazards: Hazards) -> list[int]:
        """The earliest pair of each kind for each two lines."""
        table, a, b, shape = hazards.table, hazards.first, hazards.second, self.shape
        numbers: dict[Location | None, int] = {}
        number_of = {site: numbers.setdefault(site.location, len(numbers)) for site in set(self._sites[allocation])}
        locations = np.array([number_of[site] for site in self._sites[allocation]])[table.records]
        in_warp = shape.warp_of(table.threads[a]) == shape.warp_of(table.threads[b])
        kinds = (locations[a] << 24 | locations[b]) << 2 | hazards.same_value << 1 | in_warp
        order = np.lexsort((table.cells[b], table.times[b]))
        examples: list[int] = order[np.sort(np.unique(kinds[order], return_index=True)[1])].tolist()
        return examples

    def _side(self, allocation: Allocation, hazards: Hazards, entry: int) -> RaceAccess:
        table = hazards.table
        thread, time, number = int(table.threads[entry]), table.times[entry], table.records[entry]
        kind = self._trace.logs[allocation].records[number].kind
        barriers = [(when, site) for when, site, blocks in self._barriers if self.shape.block_of(thread) in blocks]
        return RaceAccess(
            kind="read" if not kind.writes else "atomic" if kind.reads else "write",
            file=file_of(self._sites[allocation][number].location),
            line=line_of(self._sites[allocation][number].location),
            block=self.shape.block_index(thread),
            thread=self.shape.thread_index(thread),
            barrier_before=next((line_of(site.location) for when, site in reversed(barriers) if when < time), None),
            barrier_after=next((line_of(site.location) for when, site in barriers if when > time), None),
        )

    def _explain(self, allocation: Allocation, hazards: Hazards, pair: int) -> RawFinding:
        table, a, b = hazards.table, hazards.first[pair], hazards.second[pair]
        first, second = self._side(allocation, hazards, a), self._side(allocation, hazards, b)
        place = element(allocation, int(table.cells[a]) * hazards.unit % allocation.stride)
        race = Race(
            element=str(place).strip("`"),
            hazard="write after read"
            if first.kind == "read"
            else "read after write"
            if second.kind == "read"
            else "write after write",
            first=first,
            second=second,
        )
        apart, times = first.block != second.block, (int(table.times[a]), int(table.times[b]))
        in_warp = bool(self.shape.warp_of(table.threads[a]) == self.shape.warp_of(table.threads[b]))
        records = [self._trace.logs[allocation].records[table.records[entry]] for entry in (a, b)]
        meeting = next((site for time, site in self._meetings if in_warp and times[0] < time < times[1]), None)
        has_flags = any(key and r.observes and r.kind.strength == "atomic" for key, r in self._trace.flags)
        earlier, later = (self._sites[allocation][table.records[entry]] for entry in (a, b))
        kind = "warp-race.lanes" if in_warp else "data-race.threads"
        return RawFinding.of(
            "same-value-race.threads" if hazards.same_value[pair] else kind,
            *(later.location, earlier.location, *later.locations, *earlier.locations),
            ends=(earlier.location,),
            race=race,
            subject=variable(allocation),
            since=times[0],
            time=times[1],
            element=place,
            hazard=race.hazard,
            first=first.kind,
            second=second.kind,
            first_line=earlier.location,
            thread=self.thread(int(table.threads[b]), with_block=apart),
            other=self.thread(int(table.threads[a]), with_block=apart),
            in_warp=in_warp,
            across_blocks=apart,
            is_shared=allocation.space is Space.SHARED,
            is_next_lap=(first.line or 0) > (second.line or 0),
            is_volatile=any(record.kind.strength == "volatile" for record in records),
            hands_over=has_flags and (apart or first.barrier_after is None),
            is_stale=records[1].kind.is_read_only,
            sizes_differ=records[0].width != records[1].width,
            has_lock=bool(self._trace.locks),
            meeting=operation(meeting) if meeting else None,
            meeting_line=meeting.location if meeting else None,
        )
