"""The texture and surface objects of a device, and what is wrong with a use of one."""

import struct
from collections.abc import Callable
from itertools import count
from typing import get_args

import numpy as np

from worker.model.raw_findings import Fact
from worker.model.textures import AddressMode, ChannelKind, Geometry, Layout, Sampling, Texture
from worker.simulator.core.library import numbers
from worker.simulator.program.program import Unsupported
from worker.simulator.program.steps import Op, OpKind

_FIRST_HANDLE = 0x7E87_0B1E_0000_0001
"""No pointer is like it, nor is any data that is likely."""
_CALLS = ("1Dfetch", "1D", "2D", "3D", "1DLayered", "2DLayered", "Cubemap", "CubemapLayered")
_TYPES = ("int", "unsigned", "float")


class Textures:
    def __init__(self, call: Callable[..., int]) -> None:
        self._call, self._handles = call, count(_FIRST_HANDLE)
        self._bound: dict[int, Texture] = {}

    def reset(self) -> None:
        self._handles = count(_FIRST_HANDLE)
        self._bound.clear()

    def bind(self, texture: Texture) -> int:
        handle, words = next(self._handles), _encoded(texture)
        self._call("bind", handle, numbers(*words), len(words))
        self._bound[handle] = texture
        return handle

    def unbind(self, handle: int) -> None:
        self._call("unbind", handle)
        del self._bound[handle]

    def misuse(self, op: Op, handle: int, place: tuple[int, ...]) -> tuple[str, dict[str, Fact]]:
        """The kind of finding and its facts, where the core has refused this op."""
        is_surface, texture, used = op.kind is OpKind.SURFACE_ADDRESS, self._bound.get(handle), op.numbers[0]
        facts: dict[str, Fact] = {"what": "surface" if is_surface else "texture", "texture": "", "is_type": False}
        if texture is None or is_surface != (texture.sampling is None):
            return "api-error.texture", facts
        layout, prefix = texture.layout, "surf" if is_surface else "tex"
        facts["texture"] = f"`{texture.name}`" if texture.name else f"the {facts['what']}"
        if not self._call("suits", handle, used):
            return "api-error.texture", facts | {
                "used": prefix + _CALLS[used],
                "needed": prefix + _CALLS[layout.geometry],
            }
        if not is_surface:
            needed = "float" if texture.fetched_as == "float" else layout.format.c_name
            return "api-error.texture", facts | {"used": _TYPES[op.numbers[1]], "needed": needed, "is_type": True}
        if place[0] % op.numbers[1] == 0 and layout.row_bytes % op.numbers[1]:
            raise Unsupported("an access to a surface whose rows are no multiple of its width")
        axes = 1 if layout.geometry is Geometry.LINE else 2 if layout.geometry is Geometry.PLANE else 3
        facts["place"], facts["width"] = tuple(map(str, place[:axes])), op.numbers[1]
        facts["extent"] = (f"{layout.row_bytes} bytes", *map(str, layout.extent[1:axes]))
        return "misaligned-access.surface" if place[0] % op.numbers[1] else "out-of-bounds.surface", facts


def _encoded(texture: Texture) -> list[int]:
    """As `native/texture.cpp` reads it."""
    layout, how = texture.layout, texture.sampling or Sampling()
    words = [layout.geometry, get_args(ChannelKind).index(layout.format.kind)]
    words += layout.format.bits // 8, layout.format.channels, *map(get_args(AddressMode).index, how.address)
    words += texture.sampling is None, how.is_filtered, how.is_normalised, how.is_scaled, how.is_srgb, how.is_seamless
    words += how.blends_levels, how.blends_exactly, *(_border(layout, how, each) for each in how.border)
    words += struct.unpack("3I", struct.pack("3f", how.level_bias, *how.level_range))
    for level in layout.split():
        words += level.address, level.pitch or level.row_bytes, *level.extent
    return words


def _border(layout: Layout, how: Sampling, bits: int) -> int:
    """A card gives the border the texture's own format."""
    texel, (value,) = layout.format, struct.unpack("f", struct.pack("I", bits))
    if layout.geometry is Geometry.LINEAR:
        return 0
    if how.is_scaled:
        least, most = (-1, 0x7FFF) if texel.kind == "signed" else (0, 0xFFFF)
        return (round(max(least, min(1, value)) * most) >> 16 - texel.bits) % (1 << 32)
    if texel.kind == "float" and texel.bits == 16:
        with np.errstate(over="ignore"):
            return int(np.uint32(bits >> 13 << 13).view(np.float32).astype(np.float16).view(np.uint16))
    return bits
