"""Texture and surface objects. Their texels lie in an ordinary buffer of an engine's, even those of a CUDA array."""

from enum import IntEnum
from typing import Literal, Self

from worker.model.value import Value

AddressMode = Literal["wrap", "clamp", "mirror", "border"]
"""In the order of `cudaTextureAddressMode`."""
ChannelKind = Literal["signed", "unsigned", "float"]
"""In the order of `cudaChannelFormatKind`."""
Extent = tuple[int, int, int]


class Geometry(IntEnum):
    LINEAR = 0
    """Linear memory, which is read by index."""
    LINE = 1
    PLANE = 2
    VOLUME = 3
    LAYERED_LINES = 4
    LAYERED_PLANES = 5
    CUBE = 6
    LAYERED_CUBES = 7


class Format(Value):
    kind: ChannelKind
    bits: Literal[8, 16, 32]
    channels: Literal[1, 2, 4] = 1

    @property
    def size(self) -> int:
        return self.bits // 8 * self.channels

    @property
    def c_name(self) -> str:
        scalar = {8: "char", 16: "short", 32: "int"}[self.bits]
        if self.kind == "float":
            scalar = "float" if self.bits == 32 else "half"
        sign = "" if self.kind != "unsigned" else "u" if self.channels > 1 else "unsigned "
        return f"{sign}{scalar}{self.channels if self.channels > 1 else ''}"


class Layout(Value):
    """Rows follow one another, then planes or layers, then the levels of a mipmap."""

    address: int
    format: Format
    geometry: Geometry
    extent: Extent
    """In texels, each at least 1. The last counts layers or faces where there are any."""
    pitch: int = 0
    """In bytes, of pitched memory. Other rows have no gaps."""
    levels: int = 0
    """Of a mipmapped array."""

    @property
    def is_array(self) -> bool:
        return self.geometry is not Geometry.LINEAR and not self.pitch

    @property
    def row_bytes(self) -> int:
        return self.extent[0] * self.format.size

    @property
    def size(self) -> int:
        if self.pitch:
            return self.pitch * (self.extent[1] - 1) + self.row_bytes
        return sum(each.row_bytes * each.extent[1] * each.extent[2] for each in self.split())

    def split(self) -> list[Self]:
        """Into its levels."""
        parts, address, (width, height, depth) = [], self.address, self.extent
        for _ in range(self.levels or 1):
            parts.append(self.model_copy(update={"address": address, "extent": (width, height, depth), "levels": 0}))
            address += width * height * depth * self.format.size
            width, height = max(width // 2, 1), max(height // 2, 1)
            depth = max(depth // 2, 1) if self.geometry is Geometry.VOLUME else depth
        return parts


class Sampling(Value):
    address: tuple[AddressMode, AddressMode, AddressMode] = ("clamp", "clamp", "clamp")
    is_filtered: bool = False
    is_normalised: bool = False
    """Its coordinates run from 0 to 1."""
    is_scaled: bool = False
    """Integers are read as floats of at most 1."""
    is_srgb: bool = False
    is_seamless: bool = False
    border: tuple[int, int, int, int] = (0, 0, 0, 0)
    """The bits of four floats."""
    blends_levels: bool = False
    blends_exactly: bool = False
    level_bias: float = 0
    level_range: tuple[float, float] = (0, 0)


class Texture(Value):
    name: str
    layout: Layout
    sampling: Sampling | None
    """None for a surface."""

    @property
    def fetched_as(self) -> ChannelKind:
        return "float" if self.sampling and self.sampling.is_scaled else self.layout.format.kind
