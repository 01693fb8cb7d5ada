"""Timing on the card, with CUDA events and a cold L2 cache."""

import math
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from worker.gpu.messages import Request
from worker.model.timing import KernelFacts

_LEAST_SCRATCH = 256 << 20
_COPIES = 9
_EVICTIONS = 4
"""One empties the cache. The others keep the card busy for as long as a slow host may take to queue a launch."""
_CALIBRATIONS = 15
_LEAST_MILLISECONDS = 0.002
"""What the smallest piece of work is taken to last, in any context. It is what an H200 usually takes."""


class Stopwatch:
    def __init__(self, driver: Any) -> None:
        self._driver, self._device = driver, driver.Context.get_device()
        self._size = max(_LEAST_SCRATCH, 4 * self._device.get_attribute(driver.device_attribute.L2_CACHE_SIZE))
        self._scratch = driver.mem_alloc(self._size)
        least = partial(driver.memset_d32_async, self._scratch, 0, 1)
        self._least = median(self._time_of(least) for _ in range(_CALIBRATIONS))

    def start(self) -> Any:
        """The card is still busy evicting as the launch is queued, so the time it takes to queue is not counted."""
        started = self._driver.Event()
        for _ in range(_EVICTIONS):
            self._driver.memset_d32_async(self._scratch, 0, self._size // 4)
        return started.record()

    def milliseconds(self, started: Any, finished: Any) -> float:
        """Without this context's own fixed cost, which can differ by a microsecond from another's."""
        return max(0, float(finished.time_since(started)) - self._least) + _LEAST_MILLISECONDS

    def facts(self, cubin: bytes, kernel: Any, launch: Request) -> KernelFacts:
        from worker.gpu.bindings import resident_blocks

        threads = math.prod(launch.block)
        resident = resident_blocks(cubin, launch.symbol, threads, launch.shared_bytes) * -(-threads // 32) * 32
        most = self._device.get_attribute(self._driver.device_attribute.MAX_THREADS_PER_MULTIPROCESSOR)
        shared = kernel.shared_size_bytes + launch.shared_bytes
        return KernelFacts(
            name=launch.symbol, registers=kernel.num_regs, shared_bytes=shared, occupancy=resident / most
        )

    def copy_gb_per_second(self) -> float:
        half = self._size // 2
        copy = partial(self._driver.memcpy_dtod_async, int(self._scratch) + half, self._scratch, half)
        times = [self._time_of(copy) for _ in range(1 + _COPIES)]
        return self._size / median(times[1:]) / 1e6

    def _time_of(self, work: Callable[[], None]) -> float:
        started = self.start()
        work()
        return float(self._driver.Event().record().synchronize().time_since(started))
