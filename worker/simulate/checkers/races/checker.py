"""Feeds the trace, and turns its hazards into findings."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from worker.report import findings
from worker.report.causes import Noticed
from worker.report.findings import Code, Finding, Race, Severity
from worker.simulate.checkers.base import Checker, element, on_line, other_lines, sentence, variable
from worker.simulate.checkers.races.first_writes import FirstWrites
from worker.simulate.checkers.races.hazards import Hazards, find_hazards
from worker.simulate.checkers.races.ordering import Ordering
from worker.simulate.checkers.races.trace import Record, Trace
from worker.simulate.machine.allocation import Allocation
from worker.simulate.machine.events import Access, Arrival
from worker.simulate.machine.frames import Site
from worker.simulate.machine.shape import Shape
from worker.simulate.machine.stops import Stop, TooBig
from worker.simulate.program.addresses import Space
from worker.simulate.program.steps import Fate
from worker.simulate.program.types import Array

_VERBS = {"read": "reads", "write": "writes", "atomic": "atomically updates"}


class Races(Checker):
    def __init__(self, shape: Shape, *, backwards: bool) -> None:
        super().__init__(shape)
        self._trace = Trace(shape, backwards=backwards)
        self._sites: dict[Allocation, list[Site]] = defaultdict(list)
        """Of each record."""
        self._barriers: list[tuple[int, Site, Array]] = []
        self._first_writes = FirstWrites()

    def on_access(self, access: Access) -> None:
        time, site, manner, allocation, threads, positions, width, values = access
        # Inputs are read a great deal, and writing one is an error in itself.
        if allocation.is_input and not manner.writes and allocation not in self._sites:
            return
        observes = polls = False
        if manner.reads and manner.strength != "plain":
            fate = site.fate
            observes, polls = bool(fate & (Fate.USED | Fate.BRANCH)), Fate.BRANCH in fate or Fate.COMPUTED not in fate
        self._sites[allocation].append(site)
        record = Record(time, manner, threads, positions, width, values, observes, polls, in_library=site.in_library)
        self._trace.access(allocation, record)
        self._first_writes.observe(access)

    def on_barrier(self, time: int, arrivals: list[Arrival], everyone: bool) -> None:
        passing = np.zeros(self.shape.blocks, np.bool_)
        for site, threads, _ in arrivals:
            blocks = np.zeros(self.shape.blocks, np.bool_)
            blocks[self.shape.block_of[threads]] = True
            self._barriers.append((time, site, blocks))
            passing |= blocks
        self._trace.barrier(time, np.flatnonzero(passing))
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

    def on_fence(self, time: int, threads: Array, block_scope: bool) -> None:
        self._trace.fence(time, threads, block_scope)

    def conclude(self, time: int, stop: Stop | None) -> Iterator[Noticed]:
        found, complete = find_hazards(self._trace)
        for hazards in found:
            assert isinstance(hazards.key, Allocation)
            for pair in self._examples(hazards.key, hazards):
                yield self._explain(hazards.key, hazards, pair)
        ordering = Ordering(self._trace.as_a_library_sees_it())
        yield from self._first_writes.early_reads(ordering, self)
        if not (complete and ordering.replay.complete):
            raise TooBig("synchronisation")

    def _examples(self, allocation: Allocation, hazards: Hazards) -> list[int]:
        """The earliest pair of each kind for each two lines."""
        table, a, b, shape = hazards.table, hazards.first, hazards.second, self.shape
        line_of = {site: site.line or 0 for site in set(self._sites[allocation])}
        lines = np.array([line_of[site] for site in self._sites[allocation]])[table.records]
        in_warp = shape.warp_of[table.threads[a]] == shape.warp_of[table.threads[b]]
        kinds = (lines[a] << 24 | lines[b]) << 2 | hazards.same_value << 1 | in_warp
        order = np.lexsort((table.cells[b], table.times[b]))
        examples: list[int] = order[np.sort(np.unique(kinds[order], return_index=True)[1])].tolist()
        return examples

    def _side(self, allocation: Allocation, hazards: Hazards, entry: int) -> findings.Access:
        table = hazards.table
        thread, time, number = int(table.threads[entry]), table.times[entry], table.records[entry]
        manner = self._trace.logs[allocation].records[number].manner
        barriers = [(when, site) for when, site, blocks in self._barriers if blocks[self.shape.block_of[thread]]]
        return findings.Access(
            kind="read" if not manner.writes else "atomic" if manner.reads else "write",
            line=self._sites[allocation][number].line,
            block=self.shape.block_index(thread),
            thread=self.shape.thread_index(thread),
            barrier_before=next((site.line for when, site in reversed(barriers) if when < time), None),
            barrier_after=next((site.line for when, site in barriers if when > time), None),
        )

    def _explain(self, allocation: Allocation, hazards: Hazards, pair: int) -> Noticed:
        table, a, b = hazards.table, hazards.first[pair], hazards.second[pair]
        first, second = self._side(allocation, hazards, a), self._side(allocation, hazards, b)
        place = element(allocation, int(table.cells[a]) * hazards.unit % allocation.stride)
        race = Race(
            element=place.strip("`"),
            hazard="write after read"
            if first.kind == "read"
            else "read after write"
            if second.kind == "read"
            else "write after write",
            first=first,
            second=second,
        )
        apart = first.block != second.block
        other, thread = (self.name(int(table.threads[entry]), with_block=apart) for entry in (a, b))
        in_warp = self.shape.warp_of[table.threads[a]] == self.shape.warp_of[table.threads[b]]
        where = "on the same line" if first.line == second.line else on_line(first.line)
        message = (
            f"{sentence(thread)} {_VERBS[second.kind]} {place} here. {sentence(other)} "
            f"{_VERBS[first.kind]} it {where}. "
        )

        if hazards.same_value[pair]:
            code, severity, title = (
                Code.SAME_VALUE_RACE,
                Severity.WARNING,
                f"several threads store one value in {place}",
            )
            message += "Nothing orders the two. It does no harm only because every write stores the same value."
            hint = "One thread is enough for this store. Which?"
        else:
            code, severity = Code.WARP_RACE if in_warp else Code.DATA_RACE, Severity.ERROR
            title = f"{'race within a warp' if in_warp else 'data race'} on {place} ({race.hazard})"
            message += _consequence(race, other, thread)
            if in_warp:
                message += (
                    " The two share a warp, but its lanes need not move in lockstep, and `volatile` does not make them."
                )
            hands_over = any(key and r.observes and r.manner.strength == "atomic" for key, r in self._trace.flags)
            hint = _hint(race, in_warp, allocation.space, hands_over=hands_over)
        callers = (line for entry in (b, a) for line in self._sites[allocation][table.records[entry]].lines)
        finding = Finding(
            code=code,
            severity=severity,
            line=second.line,
            related_lines=other_lines(second.line, first.line, *callers),
            title=title,
            message=message,
            hint=hint,
            race=race,
        )
        return Noticed(
            finding=finding, subject=variable(allocation), time=int(table.times[b]), since=int(table.times[a])
        )


def _consequence(race: Race, other: str, thread: str) -> str:
    if race.hazard == "read after write":
        return f"Nothing makes {thread} wait, so it may read the old value."
    if race.hazard == "write after read":
        return f"Nothing makes {thread} wait, so it may replace the value before {other} has read it."
    return "Nothing orders the two, so either may land last, and the other be lost."


def _hint(race: Race, in_warp: bool, space: Space, *, hands_over: bool) -> str:
    first, second = race.first, race.second
    if first.kind == second.kind == "atomic":
        return "An atomic of block scope, such as `atomicAdd_block`, is indivisible only to the threads of one block."
    if hands_over and (first.block != second.block or first.barrier_after is None):
        return (
            "An atomic flag or lock hands data over only if the writer runs a fence, wide enough to reach the reader, "
            "between its store and the flag. Does every access to this place lie on the right side of one?"
        )
    if first.block != second.block:
        return (
            "Blocks run in any order, and `__syncthreads()` holds only within one. Can each block have a "
            "place of its own, "
            "or can every access to this one be a single indivisible step?"
        )
    who = "lane" if in_warp else "thread"
    if first.line != second.line:
        lap = "" if (first.line or 0) < (second.line or 0) else " again"
        every = "Is this element meant for two threads at all? If so, every" if space is Space.GLOBAL else "Every"
        rule = f"{every} {who} must finish line {first.line} before any starts line {second.line}{lap}."
        return f"{rule} What enforces that?"
    if race.hazard == "write after write":
        return (
            f"Should more than one {who} store here? If each has something to add, a plain store cannot combine them."
        )
    return (
        f"This line reads and writes, and one {who}'s read meets another's write. What keeps them apart, "
        "each time it runs?"
    )
