"""Misuse of the tensor cores: by part of a warp, with arguments that differ by lane, or with a misaligned tile."""

from collections.abc import Iterator

from worker.model.raw_findings import Fact, RawFinding
from worker.simulator.checkers.base import Checker
from worker.simulator.machine.stops import BadTile, LanesNeverCome
from worker.simulator.program.program import Stop
from worker.simulator.program.steps import Convergence

_CALLS = {"wmma.load": "load_matrix_sync", "wmma.store": "store_matrix_sync", "wmma.mma": "mma_sync"}


class Tiles(Checker):
    def conclude(self, time: int, stop: Stop | None) -> Iterator[RawFinding]:
        facts: dict[str, Fact]
        match stop:
            case LanesNeverCome() if isinstance(stop.site.step, Convergence):
                kind, facts = "warp-mask.partial-warp", {"missing": stop.missing, "is_short": False}
            case BadTile(problem="partial-warp"):
                kind, facts = "warp-mask.partial-warp", {"missing": stop.found, "is_short": stop.bound.bit_count() < 32}
            case BadTile(problem="differs"):
                kind, facts = "warp-mask.tile-differs", {"is_stride": bool(stop.found)}
            case BadTile():
                kind, facts = f"misaligned-access.tile-{stop.problem}", {"found": stop.found, "alignment": stop.bound}
            case _:
                return
        site, parts = stop.site, stop.site.step.instruction.name.split(".")
        call = _CALLS.get(".".join(parts[:2]), parts[0])
        yield RawFinding.of(
            kind, site.location, *site.locations, time=time, thread=self.thread(stop.thread), call=call, **facts
        )
