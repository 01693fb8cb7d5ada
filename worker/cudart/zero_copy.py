"""A kernel may use pinned host memory directly. Such memory has a twin on the device, which each launch is given."""

from collections.abc import Iterable

import numpy as np

from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.context import Context
from worker.cudart.streams import Step
from worker.engine import Buffer, Footprint

_POINTER, _WORD = 8, 4
_MAX_RUNS = 64


class ZeroCopy:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.given: dict[MemoryBlock, bytes] = {}
        """What each held as the launch began."""

    def translated(self, argument: bytes, alignment: int) -> bytes:
        """With each pointer to pinned memory turned into one to its twin."""
        if alignment < _POINTER or len(argument) % _POINTER:
            return argument
        words = memoryview(argument).cast("Q")
        return b"".join(self._on_device(word).to_bytes(_POINTER, "little") for word in words)

    def on_host(self, footprints: Iterable[Footprint]) -> list[Footprint]:
        """With those of the twins moved to the pinned memory itself."""
        moved = list(footprints)
        for block in self.given:
            twin = self._context.twins[block]
            for position, each in enumerate(moved):
                if 0 <= each.address - twin < block.size:
                    moved[position] = each.model_copy(update={"address": block.address + each.address - twin})
        return moved

    def bring_back(self, what: str, step: Step, footprints: list[Footprint]) -> None:
        """What the kernel has changed arrives as an asynchronous copy would, and what it read is in flight too."""
        context = self._context
        for block, before in self.given.items():
            # The host may well change a flag that a running kernel polls.
            for each in () if context.program.uses_flags else footprints:
                if each.kind == "read" and each.bits is None and block.holds(each.address):
                    context.in_flight.start(step, block, each.address, each.size, None, what)
            after = context.fetch(block, context.twins[block], block.size)
            changed = np.flatnonzero(np.frombuffer(before, np.uint8) != np.frombuffer(after, np.uint8))
            breaks = np.flatnonzero(np.diff(changed) > _WORD)
            if len(breaks) >= _MAX_RUNS:  # Too many to follow, so they arrive at once.
                context.in_flight.finish(lambda other: context.streams.is_before(other, step.clock))
                context.in_flight.write(block, block.address, after)
                continue
            for run in np.split(changed, breaks + 1) if len(changed) else ():
                first, stop = int(run[0]), int(run[-1]) + 1
                context.in_flight.start(step, block, block.address + first, stop - first, after[first:stop], what)

    def _on_device(self, address: int) -> int:
        context, block = self._context, self._context.blocks.find(address)
        if not block or not block.is_pinned or block.is_freed or not block.holds(address, 0):
            return address
        if block not in self.given:
            context.move(2 * block.size)
            context.usage.bytes_copied += block.size
            self.given[block] = data = context.in_flight.read(block, block.address, block.size)
            if block not in context.twins:
                context.twins[block] = context.engine.allocate(
                    Buffer.untyped(block.name, block.size, block.location), None
                )
            context.engine.write(context.twins[block], data)
            context.upload(MemoryBlock(context.twins[block], block.size, MemoryKind.DEVICE), data)
        return context.twins[block] + address - block.address
