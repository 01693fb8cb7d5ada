"""Barriers that only part of a block reaches."""

from collections.abc import Iterable

from worker.model.findings import Party, Severity
from worker.model.raw_findings import RawFinding
from worker.model.source import file_of, line_of
from worker.simulator.checkers.base import Checker
from worker.simulator.machine.events import UnevenBarrier, Waiters
from worker.simulator.program.program import Stop
from worker.simulator.program.shape import Shape


class Barriers(Checker):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self._noticed: list[RawFinding] = []

    def on_uneven_barrier(self, barrier: UnevenBarrier) -> None:
        absentee = barrier.absentee
        finding = self._apart(barrier.waiting) if absentee is None else self._skipped(barrier, absentee)
        self._noticed.append(finding.but(time=barrier.time))

    def conclude(self, time: int, stop: Stop | None) -> Iterable[RawFinding]:
        return self._noticed

    def _party(self, waiters: Waiters) -> Party:
        thread = self.shape.thread_index(waiters.first_thread)
        return Party(
            state="waiting",
            file=file_of(waiters.site.location),
            line=line_of(waiters.site.location),
            count=waiters.size,
            thread=thread,
        )

    def _apart(self, waiting: list[Waiters]) -> RawFinding:
        (site, _, thread), (other, _, other_thread) = waiting[:2]
        calls = next(((a, b) for a, b in zip(site.locations, other.locations, strict=False) if a != b), (None, None))
        return RawFinding.of(
            "barrier-divergence.different-barriers",
            *(site.location, other.location, *calls, *site.locations),
            parties=tuple(map(self._party, waiting)),
            ends=tuple(each.site.location for each in waiting),
            thread=self.thread(thread),
            other=self.thread(other_thread, with_block=False),
            other_line=other.location,
            call_line=calls[0],
            other_call_line=calls[1],
        )

    def _skipped(self, barrier: UnevenBarrier, thread: int) -> RawFinding:
        (waiters,), branch, count = barrier.waiting, barrier.parted_at, barrier.absent
        exited = Party(
            state="exited",
            file=file_of(branch),
            line=line_of(branch),
            count=count,
            thread=self.shape.thread_index(thread),
        )
        return RawFinding.of(
            "barrier-divergence.skipped" if barrier.went_on else "barrier-divergence.left-early",
            *(waiters.site.location, branch, *waiters.site.locations),
            severity=Severity.ERROR if barrier.went_on else Severity.WARNING,
            parties=(self._party(waiters), exited),
            thread=self.thread(thread),
            ends=(branch,),
            more=count - 1,
            branch_line=branch,
        )
