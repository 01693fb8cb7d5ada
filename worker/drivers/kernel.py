"""Runs a case by launching the student's kernel."""

from collections.abc import Sequence

from worker.cudart.experiment import Experiment
from worker.drivers.arguments import Argument
from worker.drivers.base import Driver
from worker.engine import Dim3, Engine, Launch, Outcome
from worker.ptx.syntax import Function


class KernelDriver(Driver):
    uses = "launch()"

    def __init__(self, kernel: Function, engine: Engine, _: Experiment) -> None:
        super().__init__(engine)
        self._kernel = kernel

    def launch(
        self, arguments: Sequence[Argument], grid: Dim3, block: Dim3, shared_bytes: int, *, is_cooperative: bool
    ) -> Outcome:
        launch = Launch(
            kernel=self._kernel.name,
            grid=grid,
            block=block,
            shared_bytes=shared_bytes,
            arguments=tuple(each.data for each in arguments),
            alignments=tuple(each.alignment for each in self._kernel.parameters),
            is_cooperative=is_cooperative,
        )
        return self.engine.launch(launch)
