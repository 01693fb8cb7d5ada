"""Masks of warp operations that do not match the lanes which call them."""

from collections.abc import Iterator

from worker.report.causes import Noticed
from worker.report.findings import Code, Finding
from worker.simulate.checkers.base import Checker, on_line, other_lines, sentence
from worker.simulate.machine.frames import Site
from worker.simulate.machine.stops import LanesNeverCome, MaskOmitsCaller, Stop
from worker.simulate.program.steps import Barrier, NamedBarrier

_NAMES = {"shfl": "shuffle", "vote": "vote", "match": "match", "redux": "warp reduction", "bar": "`__syncwarp`"}


class Masks(Checker):
    def conclude(self, time: int, stop: Stop | None) -> Iterator[Noticed]:
        if isinstance(stop, MaskOmitsCaller):
            yield Noticed(finding=self._omitted(stop), time=time)
        elif isinstance(stop, LanesNeverCome):
            yield Noticed(finding=self._never_come(stop), time=time)

    def _omitted(self, stop: MaskOmitsCaller) -> Finding:
        return Finding(
            code=Code.WARP_MASK,
            line=stop.site.line,
            related_lines=other_lines(stop.site.line, *stop.site.lines),
            title="the mask leaves out a lane that calls",
            message=f"{sentence(self.name(stop.thread))}, which is lane {self.shape.lane_of[stop.thread]} of its warp, "
            f"calls this {_operation(stop.site)} with the mask `{stop.mask:#010x}`. That names {_lanes(stop.mask)}, "
            "but not the caller, so CUDA does not say what happens.",
            hint="A mask has a bit for each of a warp's 32 lanes. Which lanes reach this line?",
        )

    def _never_come(self, stop: LanesNeverCome) -> Finding:
        line, where = stop.site.line, on_line(stop.elsewhere.line, stop.site.line)
        if stop.their_mask is not None:
            instead = f"calls it {where} with another mask, `{stop.their_mask:#010x}`"
        elif isinstance(stop.elsewhere.step, Barrier | NamedBarrier):
            instead = f"has gone on to the barrier {where}"
        else:
            instead = f"waits in a different {_operation(stop.elsewhere)} {where}"
        return Finding(
            code=Code.WARP_MASK,
            line=line,
            related_lines=other_lines(line, *stop.site.lines[:2], stop.elsewhere.line),
            title="the mask names lanes that do not call",
            message=f"{sentence(self.name(stop.thread))} calls this {_operation(stop.site)} with the mask "
            f"`{stop.mask:#010x}`, and so waits for {_lanes(stop.missing)}. But {_lanes(stop.missing & -stop.missing)} "
            f"{instead}. A GPU may hang here, or give garbage.",
            hint="Every lane in the mask must make the same call with the same mask. Could all of them make the call, "
            "and only some use the result?",
        )


def _operation(site: Site) -> str:
    return _NAMES[site.step.instruction.name.partition(".")[0]]


def _lanes(mask: int) -> str:
    lanes = [lane for lane in range(32) if mask >> lane & 1]
    if len(lanes) < 2:
        return f"lane {lanes[0]}" if lanes else "no lane"
    if len(lanes) > 2 and lanes[-1] - lanes[0] == len(lanes) - 1:
        return f"lanes {lanes[0]} to {lanes[-1]}"
    return f"lanes {', '.join(map(str, lanes))}"
