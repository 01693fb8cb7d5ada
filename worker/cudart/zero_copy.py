"""A kernel may use pinned host memory directly. For one launch, such memory has a twin on the device."""

import numpy as np

from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.context import Context
from worker.cudart.streams import Step
from worker.engine import Buffer

_POINTER, _WORD = 8, 4
_MAX_RUNS = 64


class ZeroCopy:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._twins: dict[MemoryBlock, tuple[int, bytes]] = {}

    def translated(self, argument: bytes, alignment: int) -> bytes:
        """With each pointer to pinned memory turned into one to its twin."""
        if alignment < _POINTER:
            return argument
        words = np.frombuffer(argument, "<u8").tolist()
        return np.array([self._on_device(word) for word in words], "<u8").tobytes()

    def bring_back(self, step: Step) -> None:
        """What the kernel has changed arrives as an asynchronous copy would."""
        context = self._context
        for block, (twin, before) in self._twins.items():
            after = context.fetch(block, twin, block.size)
            context.engine.free(twin)
            changed = np.flatnonzero(np.frombuffer(before, np.uint8) != np.frombuffer(after, np.uint8))
            breaks = np.flatnonzero(np.diff(changed) > _WORD)
            if len(breaks) >= _MAX_RUNS:  # Too many to follow, so the launch is taken to wait.
                context.wait(step.clock)
                context.in_flight.write(block, block.address, after)
                continue
            for run in np.split(changed, breaks + 1) if len(changed) else ():
                first, stop = int(run[0]), int(run[-1]) + 1
                context.in_flight.start(step, block, block.address + first, stop - first, after[first:stop])

    def _on_device(self, address: int) -> int:
        context, block = self._context, self._context.blocks.find(address)
        if not block or not block.is_pinned or block.is_freed or not block.holds(address, 0):
            return address
        if block not in self._twins:
            context.move(2 * block.size)
            context.usage.bytes_copied += block.size
            data = context.in_flight.read(block, block.address, block.size)
            buffer = Buffer.untyped(block.name, block.size, block.location)
            self._twins[block] = context.engine.allocate(buffer, data), data
            context.upload(MemoryBlock(self._twins[block][0], block.size, MemoryKind.DEVICE), data)
        return self._twins[block][0] + address - block.address
