"""Runs a case by launching the student's kernel."""

from collections.abc import Sequence

import numpy as np

from worker.cudart.experiment import Experiment
from worker.drivers.base import Driver
from worker.engine import Dim3, Engine, Launch, Outcome


class KernelDriver(Driver):
    uses = "launch()"

    def __init__(self, symbol: str, engine: Engine, _: Experiment) -> None:
        super().__init__(engine)
        self._symbol = symbol

    def launch(
        self, arguments: Sequence[np.generic], grid: Dim3, block: Dim3, shared_bytes: int, *, is_cooperative: bool
    ) -> Outcome:
        launch = Launch(
            kernel=self._symbol,
            grid=grid,
            block=block,
            shared_bytes=shared_bytes,
            arguments=tuple(each.tobytes() for each in arguments),
            alignments=tuple(each.itemsize for each in arguments),
            is_cooperative=is_cooperative,
        )
        return self.engine.launch(launch)
