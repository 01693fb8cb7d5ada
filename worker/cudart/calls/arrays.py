"""Allocating CUDA arrays and pitched volumes, and their formats."""

import struct
from typing import Any, get_args

from pydantic import ValidationError

from worker.cudart.arrays import CHANNELS, Array
from worker.cudart.blocks import MemoryKind
from worker.cudart.calls.memory import PITCH, allocate, release
from worker.cudart.calls.table import Int, Member, answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Halt, Rejected, known_flags
from worker.model.textures import ChannelKind, Extent, Format, Geometry, Layout

_LAYERED, _SURFACE, _CUBEMAP, _GATHER = 1, 2, 4, 8
_FOR_GRAPHICS_OR_SPARSE = 0xE0
_FACES = 6
_LARGEST = {
    Geometry.LINE: [(131072, 0, 0)],
    Geometry.PLANE: [(131072, 65536, 0)],
    Geometry.VOLUME: [(16384, 16384, 16384), (8192, 8192, 32768)],
    Geometry.LAYERED_LINES: [(32768, 0, 2048)],
    Geometry.LAYERED_PLANES: [(32768, 32768, 2048)],
    Geometry.CUBE: [(32768, 32768, _FACES)],
    Geometry.LAYERED_CUBES: [(32768, 32768, 2046)],
}
_LONGEST_SURFACE_LINE = 32768
_NO_KIND = 3
SCALED_KINDS = range(5, 17)
"""Those of `cudaChannelFormatKind` that name an integer format which is read as floats: six unsigned, six signed."""


def format_of(channels: tuple[int, ...]) -> Format:
    *sizes, number = channels
    if number > _NO_KIND and number not in SCALED_KINDS:
        raise Halt.because("unsupported.texture", what="compressed, packed and video formats")
    kind = number if number not in SCALED_KINDS else int(number in SCALED_KINDS[:6])
    count = 4 - sizes.count(0)
    refusal = Rejected("api-error.channels", error=Error.INVALID_CHANNEL_DESCRIPTOR, sizes=", ".join(map(str, sizes)))
    if kind not in range(_NO_KIND) or sizes[:count] != sizes[:1] * count or (kind, sizes[0]) == (2, 8):
        raise refusal
    try:
        return Format.model_validate({"kind": get_args(ChannelKind)[kind], "bits": sizes[0], "channels": count})
    except ValidationError:
        raise refusal from None


@answers("cudaCreateChannelDesc")
def _describe(context: Context, result: int, x: Int, y: Int, z: Int, w: Int, kind: Int) -> int:
    context.give(result, CHANNELS, x, y, z, w, kind)
    return result


@answers("cudaMallocArray")
def _malloc_array(context: Context, where: int, channels: int, width: int, height: int, flags: Int) -> None:
    known_flags(flags, _SURFACE | _GATHER | _FOR_GRAPHICS_OR_SPARSE)
    _make(context, where, channels, (width, height, 0), flags, 0)


@answers("cudaMalloc3DArray")
def _malloc_3d_array(context: Context, where: int, channels: int, x: Member, y: Member, z: Member, flags: Int) -> None:
    _make(context, where, channels, (x, y, z), flags, 0)


@answers("cudaMallocMipmappedArray")
def _malloc_mipmapped(
    context: Context, where: int, channels: int, x: Member, y: Member, z: Member, levels: Int, flags: Int
) -> None:
    longest = max(x, y, 0 if flags & (_LAYERED | _CUBEMAP) else z)
    _make(context, where, channels, (x, y, z), flags, max(1, min(levels % (1 << 32), longest.bit_length())))


def _make(context: Context, where: int, channels_at: int, extent: Extent, flags: int, levels: int) -> None:
    context.captures.refuse_unsafe(context.thread)
    context.give(where, "Q", 0)
    channels = context.read(channels_at, struct.Struct(CHANNELS))
    if flags & _FOR_GRAPHICS_OR_SPARSE:
        raise Halt.because("unsupported.texture", what="sparse arrays, and arrays for graphics")
    known_flags(flags, _LAYERED | _SURFACE | _CUBEMAP | _GATHER)
    whole = extent[0], extent[1] or 1, extent[2] or 1
    layout = Layout(
        address=0, format=format_of(channels), geometry=_geometry(extent, flags), extent=whole, levels=levels
    )
    block = allocate(context, where, layout.size, MemoryKind.DEVICE)
    assert block
    block.freer = "cudaFreeMipmappedArray" if levels else "cudaFreeArray"
    array = Array(block, layout.model_copy(update={"address": block.address}), channels, flags)
    context.give(where, "Q", context.arrays.add(array))


def _geometry(extent: Extent, flags: int) -> Geometry:
    width, height, depth = extent
    if flags & _CUBEMAP:
        geometry = Geometry.LAYERED_CUBES if flags & _LAYERED else Geometry.CUBE
    elif flags & _LAYERED:
        geometry = Geometry.LAYERED_PLANES if height else Geometry.LAYERED_LINES
    else:
        geometry = Geometry.VOLUME if depth else Geometry.PLANE if height else Geometry.LINE
    bounds = [(_LONGEST_SURFACE_LINE, 0, 0)] if geometry is Geometry.LINE and flags & _SURFACE else _LARGEST[geometry]
    if (
        not any(all(bool(most) <= size <= most for size, most in zip(extent, each, strict=True)) for each in bounds)
        or (flags & _CUBEMAP and (width != height or depth % _FACES))
        or (flags & _GATHER and geometry is not Geometry.PLANE)
    ):
        facts: dict[str, Any] = {
            "width": width,
            "height": height,
            "depth": depth,
            "most": " by ".join(f"{n:,}" for n in bounds[0]),
        }
        raise Rejected("api-error.array-shape", is_cube=bool(flags & _CUBEMAP), gathers=bool(flags & _GATHER), **facts)
    return geometry


@answers("cudaGetMipmappedArrayLevel")
def _level(context: Context, where: int, handle: int, level: Int) -> None:
    whole = context.arrays.find(handle, is_mipmapped=True)
    if level not in range(whole.layout.levels):
        raise Rejected("api-error.no-level", level=level, levels=whole.layout.levels)
    if level not in whole.levels:
        part = Array(whole.block, whole.layout.split()[level], whole.channels, whole.flags, is_level=True)
        whole.levels[level] = context.arrays.add(part)
    context.give(where, "Q", whole.levels[level])


@answers("cudaFreeArray", "cudaFreeMipmappedArray")
def _free(context: Context, handle: int) -> None:
    context.captures.refuse_unsafe(context.thread)
    if not handle:
        return
    array = context.arrays.find(handle, is_mipmapped=context.journal.name != "cudaFreeArray")
    context.detail = str(array.block.variable)
    if array.is_level:  # It goes with the whole.
        return
    for each, bound in context.arrays.objects.items():
        if bound.block is array.block:
            context.engine.unbind(each)
            bound.is_on_engine = False
    release(context, array.block)
    context.wait_for_everything()


@answers("cudaArrayGetInfo")
def _info(context: Context, channels_at: int, extent_at: int, flags_at: int, handle: int) -> None:
    array = context.arrays.find(handle)
    for where, layout, values in (
        (channels_at, CHANNELS, array.channels),
        (extent_at, "3Q", array.stated_extent),
        (flags_at, "I", (array.flags,)),
    ):
        if where:
            context.give(where, layout, *values)


@answers("cudaGetChannelDesc")
def _channels(context: Context, where: int, handle: int) -> None:
    context.give(where, CHANNELS, *context.arrays.find(handle).channels)


@answers("cudaMalloc3D")
def _malloc_3d(context: Context, where: int, width: Member, height: Member, depth: Member) -> None:
    context.captures.refuse_unsafe(context.thread)
    pitch = -(-width // PITCH) * PITCH
    block = allocate(context, where, min(pitch * height * depth, 1 << 62), MemoryKind.DEVICE)
    context.give(where, "4Q", *((block.address, pitch) if block else (0, 0)), width, height)
