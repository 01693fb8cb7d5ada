"""The GPU's engine, keeping count of what one run asks of the card."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from multiprocessing.connection import Connection

from worker.engine import Buffer, Contents, Launch, Outcome
from worker.gpu.engine import GpuEngine
from worker.model.timing import KernelFacts

_WIDEST_MEMSET = 4


@dataclass
class Usage:
    milliseconds: float = 0
    """Of the kernels."""
    launches: int = 0
    kernels: list[KernelFacts] = field(default_factory=list)
    card_bytes: int = 0
    """Read and written by memsets, and by copies within the card."""
    transferred_bytes: int = 0
    """Between the host and the card."""


class MeteredEngine(GpuEngine):
    def __init__(self, runner: Connection, cubin: bytes) -> None:
        super().__init__(runner, cubin, timed=True)
        self.usage = Usage()
        """Since it was last replaced. A reset keeps it, as one case may run a program several times."""

    @contextmanager
    def not_counting(self) -> Iterator[None]:
        counted, self.usage = self.usage, Usage()
        try:
            yield
        finally:
            self.usage = counted

    def allocate(self, buffer: Buffer, data: bytes | None, *, at: int | None = None) -> int:
        with nullcontext() if buffer.is_students else self.not_counting():
            return super().allocate(buffer, data, at=at)

    def write(self, address: int, data: bytes) -> None:
        super().write(address, data)
        if data.startswith(memoryview(data)[_WIDEST_MEMSET:]):  # The runtime sends a memset as its bytes.
            self.usage.card_bytes += len(data)
        else:
            self.usage.transferred_bytes += len(data)

    def copy(self, target: int, source: int, size: int) -> None:
        super().copy(target, source, size)
        self.usage.card_bytes += 2 * size

    def read(self, address: int, size: int) -> Contents:
        self.usage.transferred_bytes += size
        return super().read(address, size)

    def launch(self, launch: Launch) -> Outcome:
        self.milliseconds = 0
        outcome = super().launch(launch)
        self.usage.milliseconds += self.milliseconds
        self.usage.launches += 1
        self.usage.kernels = [*self.kernels.values()]
        return outcome
