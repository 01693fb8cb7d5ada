"""The runner's CUDA context, with room for whatever the simulator allows. CUDA's defaults are 8 MiB and 1 KiB."""

import io
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

from elftools.elf.elffile import ELFFile

from worker.gpu.lock import GpuLock
from worker.model.limits import DEVICE_HEAP_BYTES, THREAD_STACK_BYTES
from worker.ptx.syntax import DEVICE_RUNTIME

CARD_HEAP_BYTES = 16 * DEVICE_HEAP_BYTES
"""The card's allocator has overhead, and its heap keeps what earlier cases leaked."""
CARD_STACK_BYTES = THREAD_STACK_BYTES * 3 // 2
"""A card's frames also hold saved registers."""
CARD_PENDING_LAUNCHES = 1 << 15
"""As many as a case's budget pays for, so that no launch from a kernel fails by luck."""
_BUSY_SECONDS = 120

_FUNCTION = re.compile(r"^(?:\.\w+\s+)*\.(?:func|entry)\s+(?:\([^)]*\)\s*)?([\w$]+)", re.MULTILINE)
_CALL = re.compile(r"\bcall(?:\.uni)?\s+(?:\([^)]*\)\s*,\s*)?([%\w$]+)")


def is_exclusive(driver: Any, device: Any) -> bool:
    """Whether the card admits one process at a time, as it does on many clusters."""
    return bool(device.get_attribute(driver.device_attribute.COMPUTE_MODE) == driver.compute_mode.EXCLUSIVE_PROCESS)


def make_context(driver: Any, device: Any, turns: GpuLock) -> None:
    """On an exclusive card, waits for the process that has it to end."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            with turns.working():
                device.make_context()
        except driver.Error:
            turns.release()
            if not is_exclusive(driver, device) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
        else:
            return


class Needs:
    """Which of a module's code uses the heap, or a stack whose size the driver cannot work out."""

    def __init__(self, cubin: bytes) -> None:
        # -lineinfo leaves the PTX in the cubin, a section for each unit, with a NUL after each line.
        sections = ELFFile(io.BytesIO(cubin)).iter_sections()
        text = b"".join(each.data() for each in sections if each.name.startswith(".nv_debug_ptx_txt"))
        parts = _FUNCTION.split(text.decode("latin-1").replace("\0", "\n"))
        self._bodies: dict[str, str] = {}
        for name, body in zip(parts[1::2], parts[2::2], strict=True):  # A declaration may come first.
            self._bodies[name] = self._bodies.get(name, "") + body
        self._calls = {name: set(_CALL.findall(body)) for name, body in self._bodies.items()}
        self.heap = "malloc" in self._bodies or f"{DEVICE_RUNTIME}Malloc" in self._bodies
        self.launches_kernels = any(name.startswith(f"{DEVICE_RUNTIME}Launch") for name in self._bodies)
        self.dynamic_stack = cache(self._dynamic_stack)

    def _dynamic_stack(self, kernel: str) -> bool:
        """Whether the kernel can reach recursion, `alloca` or a call through a pointer. It may launch any other."""
        reached: dict[str, set[str]] = {}
        waiting = list(self._bodies) if self.launches_kernels else [kernel]
        while waiting:
            if (name := waiting.pop()) not in reached:
                if name not in self._bodies or re.search(r"\balloca\.u\d\d\s", self._bodies[name]):
                    return True
                reached[name] = self._calls[name]
                waiting += reached[name]
        try:
            TopologicalSorter(reached).prepare()
        except CycleError:
            return True
        return False


@contextmanager
def larger_stack(driver: Any) -> Iterator[None]:
    """For one launch only: the driver reserves it for every thread that the card can hold, which takes gigabytes."""
    context, attribute = driver.Context, driver.device_attribute
    device, before = context.get_device(), context.get_limit(driver.limit.STACK_SIZE)
    threads = device.get_attribute(attribute.MULTIPROCESSOR_COUNT)
    threads *= device.get_attribute(attribute.MAX_THREADS_PER_MULTIPROCESSOR)
    affordable = driver.mem_get_info()[0] * 7 // 8 // threads // 16 * 16
    context.set_limit(driver.limit.STACK_SIZE, max(before, min(CARD_STACK_BYTES, affordable)))
    try:
        yield
    except driver.Error:
        if affordable < CARD_STACK_BYTES:  # The fault may be the card's, so it must not cost the student.
            raise driver.Error(f"the card has free memory for only {affordable} bytes of stack a thread") from None
        raise
    context.set_limit(driver.limit.STACK_SIZE, before)
