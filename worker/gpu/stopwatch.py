"""Timing on the card, with CUDA events and a cold L2 cache."""

import math
from statistics import median
from typing import Any

from worker.gpu.messages import Request
from worker.model.timing import KernelFacts

_LEAST_SCRATCH = 256 << 20
_COPIES = 9
_EVICTIONS = 4
"""One empties the cache. The others keep the card busy for as long as a slow host may take to queue a launch."""


class Stopwatch:
    def __init__(self, driver: Any) -> None:
        self._driver, self._device = driver, driver.Context.get_device()
        self._size = max(_LEAST_SCRATCH, 4 * self._device.get_attribute(driver.device_attribute.L2_CACHE_SIZE))
        self._scratch = driver.mem_alloc(self._size)

    def start(self) -> Any:
        """The card is still busy evicting as the launch is queued, so the time it takes to queue is not counted."""
        started = self._driver.Event()
        for _ in range(_EVICTIONS):
            self._driver.memset_d32_async(self._scratch, 0, self._size // 4)
        return started.record()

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
        half, times = self._size // 2, []
        for _ in range(1 + _COPIES):
            started = self.start()
            self._driver.memcpy_dtod_async(int(self._scratch) + half, self._scratch, half)
            times.append(self._driver.Event().record().synchronize().time_since(started))
        return float(self._size / median(times[1:]) / 1e6)
