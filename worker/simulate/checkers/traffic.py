"""Facts that are no findings in themselves: where buffers are stored to, and how many global atomics run."""

from worker.simulate.checkers.base import Checker
from worker.simulate.machine.allocation import Allocation
from worker.simulate.machine.events import Access
from worker.simulate.machine.frames import Site
from worker.simulate.machine.shape import Shape
from worker.simulate.program.addresses import Space


class Traffic(Checker):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.last_stores: dict[Allocation, Site] = {}
        self.global_atomics = 0

    def on_access(self, access: Access) -> None:
        if access.manner.writes and access.allocation.space is Space.GLOBAL:
            self.last_stores[access.allocation] = access.site
            self.global_atomics += len(access.threads) * access.manner.reads
