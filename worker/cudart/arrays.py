"""The program's CUDA arrays, and its texture and surface objects."""

from dataclasses import dataclass, field
from itertools import count

from worker.cudart.blocks import MemoryBlock
from worker.cudart.errors import Error, Rejected
from worker.model.textures import Geometry, Layout

CHANNELS = "5i"
"""The layout of a `cudaChannelFormatDesc`."""


@dataclass(eq=False)
class Array:
    block: MemoryBlock
    layout: Layout
    channels: tuple[int, ...]
    flags: int
    is_level: bool = False
    """It is part of a mipmapped array."""
    levels: dict[int, int] = field(default_factory=dict)
    """Of a mipmapped one: the handles of those that have been asked for."""

    @property
    def stated_extent(self) -> tuple[int, int, int]:
        """With 0 for an axis that it lacks."""
        (width, height, depth), geometry = self.layout.extent, self.layout.geometry
        has_rows = geometry not in (Geometry.LINE, Geometry.LAYERED_LINES)
        return width, height * has_rows, depth * (geometry > Geometry.PLANE)


@dataclass
class Bound:
    """A texture or surface object."""

    block: MemoryBlock
    resource: bytes
    sampling: bytes | None
    """Both as the program described them."""
    is_on_engine: bool = True


class Arrays:
    def __init__(self) -> None:
        self.objects: dict[int, Bound] = {}
        self._arrays: dict[int, Array] = {}
        self._next = count(0x2000_0008, 16)

    def add(self, array: Array) -> int:
        self._arrays[handle := next(self._next)] = array
        return handle

    def find(self, handle: int, *, is_mipmapped: bool = False) -> Array:
        array = self._arrays.get(handle)
        if array is None or array.block.is_freed or bool(array.layout.levels) != is_mipmapped:
            freed_on = array.block.freed_on if array else None
            what, error = "mipmapped array" if is_mipmapped else "CUDA array", Error.INVALID_RESOURCE_HANDLE
            raise Rejected("api-error.handle", freed_on, error=error, what=what)
        return array
