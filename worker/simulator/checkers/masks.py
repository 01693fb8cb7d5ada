"""Masks of warp operations that do not match the lanes which call them."""

from collections.abc import Iterator

from worker.model.raw_findings import RawFinding
from worker.simulator.checkers.base import Checker
from worker.simulator.machine.frames import Site
from worker.simulator.machine.stops import LanesNeverCome, MaskOmitsCaller
from worker.simulator.program.program import Stop
from worker.simulator.program.steps import Convergence, WarpOperation

_NAMES = {"shfl": "shuffle", "vote": "vote", "match": "match", "redux": "warp reduction", "bar": "`__syncwarp`"}


class Masks(Checker):
    def conclude(self, time: int, stop: Stop | None) -> Iterator[RawFinding]:
        if not isinstance(stop, MaskOmitsCaller | LanesNeverCome):
            return
        site = stop.site
        if isinstance(site.step, Convergence):
            return
        facts = {"time": time, "thread": self.thread(stop.thread), "operation": operation(site), "mask": stop.mask}
        if isinstance(stop, MaskOmitsCaller):
            lane = int(self.shape.lane_of(stop.thread))
            yield RawFinding.of("warp-mask.omits-caller", site.location, *site.locations, lane=lane, **facts)
        else:
            yield RawFinding.of(
                "warp-mask.lanes-never-come",
                *(site.location, *site.locations[:2], stop.elsewhere.location),
                missing=stop.missing,
                absentee=stop.missing & -stop.missing,
                other_line=stop.elsewhere.location,
                their_mask=stop.their_mask,
                their_operation=operation(stop.elsewhere),
                **facts,
            )


def operation(site: Site) -> str | None:
    """What a programmer calls the warp operation there, if it is one."""
    if isinstance(site.step, Convergence):
        return "matrix operation"
    return _NAMES[site.step.name.partition(".")[0]] if isinstance(site.step, WarpOperation) else None
