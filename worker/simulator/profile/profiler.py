"""Watches the launches of one case, and adds up each line's cost."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from worker.model.profile import Cost, Profile, WarpAccess
from worker.model.source import Location, file_of, line_of
from worker.simulator.machine.events import Access, Observer, Visits
from worker.simulator.machine.frames import Site
from worker.simulator.profile import requests
from worker.simulator.profile.advice import advise
from worker.simulator.program.addresses import Space
from worker.simulator.program.shape import Shape
from worker.simulator.program.steps import Barrier, Branch, Decoded, ValueUse
from worker.simulator.program.types import Array

_Line = Location | None
_FLOAT_MULTIPLY = re.compile(r"(?:mul|mad|fma)\b.*\.b?f\d")


@dataclass
class _Offender:
    """One instruction's waste, and the request in which it wasted the most."""

    waste: int = 0
    cost: int = 0
    ideal: int = 0
    row: Array | None = None
    access: Access | None = None


class Profiler(Observer):
    def __init__(self) -> None:
        self._costs: defaultdict[_Line, Counter[str]] = defaultdict(Counter)
        self._barriers: defaultdict[_Line, float] = defaultdict(float)
        self._atomics: defaultdict[_Line, Counter[tuple[int, int]]] = defaultdict(Counter)
        self._offenders: defaultdict[Decoded, _Offender] = defaultdict(_Offender)
        self._executed: set[str] = set()
        self._longest_thread = 0
        self.begin(Shape((1, 1, 1), (1, 1, 1)))

    def begin(self, shape: Shape) -> None:
        self._shape = shape

    def on_visits(self, visits: Visits) -> None:
        block = visits.frame.routine.blocks[visits.block]
        sites = [Site(visits.frame, step) for step in [*block.steps, block.end][: block.length]]
        self._executed.update(site.step.instruction.name for site in sites if _matters(site))
        self._longest_thread += block.length * visits.by_longest_thread
        for location, count in Counter(site.location for site in sites).items():
            self._costs[location].update(
                instructions=count * visits.warps,
                lanes=count * visits.lanes,
                longest_thread=count * visits.by_longest_thread,
            )
        for site in sites:
            if _FLOAT_MULTIPLY.match(site.step.instruction.name):
                self._costs[site.location].update(float_multiplies=visits.warps)
        end, location = block.end, Site(visits.frame, block.end).location
        if isinstance(end, Barrier):
            self._barriers[location] += visits.warps / self._shape.warps
        # A guard on any other instruction is no branch.
        if isinstance(end, Branch) and end.reads and end.instruction.name.startswith("br"):
            self._costs[location].update(branches=visits.warps, divergent_branches=visits.divergent)

    def on_access(self, access: Access) -> None:
        allocation, cost = access.allocation, self._costs[access.site.location]
        is_shared = allocation.space is Space.SHARED
        if access.kind.reads and access.kind.writes:
            if not is_shared:
                cost["global_atomics"] += len(access.threads)
                places, counts = np.unique(access.positions, return_counts=True)
                keys = ((allocation.slot, place) for place in places.tolist())
                self._atomics[access.site.location].update(dict(zip(keys, counts.tolist(), strict=True)))
            return None
        if len(access.threads) == 1:
            return None if is_shared else cost.update(["requests", "sectors", "ideal_sectors"])
        table = requests.by_warp(self._shape, access.threads, access.positions % allocation.stride)
        if is_shared:
            needed, ideal = requests.passes(table, access.width, is_load=access.kind.reads)
            cost.update(bank_conflicts=int((needed - ideal).sum()))
        else:
            needed, ideal = requests.sectors(table, access.width)
            cost.update(requests=len(table), sectors=int(needed.sum()), ideal_sectors=int(ideal.sum()))
        waste, offender = needed - ideal, self._offenders[access.site.step]
        offender.waste += int(waste.sum()) * (1 if is_shared else 2)
        if waste[row := waste.argmax()] > offender.cost - offender.ideal:
            offender.cost, offender.ideal = int(needed[row]), int(ideal[row])
            offender.row, offender.access = table[row].copy(), access
        return None

    def profile(self, case: str) -> Profile:
        def cost(location: _Line, counts: Counter[str], atomics: Counter[tuple[int, int]], barriers: float) -> Cost:
            return Cost(
                file=file_of(location),
                line=line_of(location),
                **counts,
                contention=max(atomics.values(), default=0),
                barriers=round(barriers, 2),
            )

        total = sum(self._costs.values(), Counter[str]())
        total["longest_thread"] = self._longest_thread
        locations = sorted(location for location in self._costs if location)
        return Profile(
            case=case,
            total=cost(None, total, sum(self._atomics.values(), Counter()), sum(self._barriers.values())),
            lines=tuple(cost(n, self._costs[n], self._atomics[n], self._barriers[n]) for n in locations),
            executed=tuple(sorted(self._executed)),
            worst=_pictured(max(self._offenders.values(), key=lambda each: each.waste, default=_Offender())),
        )


def _matters(site: Site) -> bool:
    """The compiler keeps a shuffle or a vote even if its result is thrown away."""
    step = site.step
    return not step.writes or ValueUse.USED in (site.value_use | step.effect)


def _pictured(offender: _Offender) -> WarpAccess | None:
    if offender.access is None or offender.row is None:
        return None
    access, offsets = offender.access, tuple(None if at < 0 else at for at in offender.row.tolist())
    is_shared = access.allocation.space is Space.SHARED
    return WarpAccess(
        file=file_of(access.site.location),
        line=line_of(access.site.location),
        space="shared" if is_shared else "global",
        kind="read" if access.kind.reads else "write",
        variable=access.allocation.declared.name,
        width=access.width,
        offsets=offsets,
        cost=offender.cost,
        ideal=offender.ideal,
        advice=advise(offsets, access.width, is_shared=is_shared),
    )
