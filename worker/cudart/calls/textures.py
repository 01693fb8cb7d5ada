"""Texture and surface objects."""

import struct
from typing import get_args

from worker.cudart.arrays import CHANNELS, Bound
from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.calls.arrays import SCALED_KINDS, format_of
from worker.cudart.calls.table import answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Halt, Rejected
from worker.model.textures import AddressMode, Geometry, Layout, Sampling, Texture

_RESOURCE = struct.Struct(f"<i4xQ{CHANNELS}4x3Q80x")
_SAMPLING = struct.Struct("<6i4IiIi3f2i")
_ARRAY, _MIPMAPPED, _LINEAR, _PITCHED = range(4)
_ALIGNMENT, _PITCH_ALIGNMENT = 512, 32
_MOST_LINEAR, _MOST_PITCHED = 1 << 28, (131072, 65000)
_MAX_OBJECTS = 1 << 17


@answers("cudaCreateTextureObject")
def _create_texture(context: Context, where: int, resource_at: int, sampling_at: int, view: int) -> None:
    context.need(where)
    resource, sampling = _bytes(context, resource_at, _RESOURCE), _bytes(context, sampling_at, _SAMPLING)
    if view:
        raise Halt.because("unsupported.texture", what="resource views")
    block, layout, needs_scaling = _texels(context, resource)
    texture = Texture(name=block.name, layout=layout, sampling=_sampling(sampling, layout, needs_scaling=needs_scaling))
    _bind(context, where, texture, Bound(block, resource, sampling))


@answers("cudaCreateSurfaceObject")
def _create_surface(context: Context, where: int, resource_at: int) -> None:
    context.need(where)
    resource = _bytes(context, resource_at, _RESOURCE)
    if _RESOURCE.unpack(resource)[0] != _ARRAY:
        raise Rejected("api-error.resource-type", is_surface=True)
    block, layout, _ = _texels(context, resource)
    _bind(context, where, Texture(name=block.name, layout=layout, sampling=None), Bound(block, resource, None))


@answers("cudaDestroyTextureObject", "cudaDestroySurfaceObject")
def _destroy(context: Context, handle: int) -> None:
    """CUDA takes any number."""
    if (bound := context.arrays.objects.pop(handle, None)) and bound.is_on_engine:
        context.engine.unbind(handle)


@answers("cudaGetTextureObjectResourceDesc", "cudaGetSurfaceObjectResourceDesc", "cudaGetTextureObjectTextureDesc")
def _description(context: Context, where: int, handle: int) -> None:
    bound, name = context.arrays.objects.get(handle), context.journal.name
    data = bound and (bound.sampling if name.endswith("TextureDesc") else bound.resource)
    if not data:
        raise Rejected("api-error.handle", what="surface object" if "Surface" in name else "texture object")
    context.give(where, f"{len(data)}s", data)


def _bytes(context: Context, at: int, layout: struct.Struct) -> bytes:
    context.need(at)
    return context.process.read(at, layout.size)


def _bind(context: Context, where: int, texture: Texture, bound: Bound) -> None:
    if len(context.arrays.objects) == _MAX_OBJECTS:
        raise Halt.because("unsupported.texture", what=f"more than {_MAX_OBJECTS:,} textures and surfaces at once")
    handle = context.engine.bind(texture)
    context.arrays.objects[handle] = bound
    context.give(where, "Q", handle)


def _texels(context: Context, resource: bytes) -> tuple[MemoryBlock, Layout, bool]:
    """The last says whether the format itself has integers read as floats."""
    kind, address, *channels, width, height, pitch = _RESOURCE.unpack(resource)
    if kind in (_ARRAY, _MIPMAPPED):
        array = context.arrays.find(address, is_mipmapped=kind == _MIPMAPPED)
        return array.block, array.layout, array.channels[-1] in SCALED_KINDS
    if kind not in (_LINEAR, _PITCHED):
        raise Rejected("api-error.resource-type", is_surface=False)
    texel, block = format_of(tuple(channels)), _memory_at(context, address)
    if kind == _LINEAR:
        layout = Layout(address=address, format=texel, geometry=Geometry.LINEAR, extent=(width // texel.size, 1, 1))
    elif pitch % _PITCH_ALIGNMENT or not 0 < pitch < 1 << 21:
        raise Rejected("api-error.texture-pitch", pitch=pitch, unit=_PITCH_ALIGNMENT)
    else:
        extent = width or 1, height or 1, 1
        layout = Layout(address=address, format=texel, geometry=Geometry.PLANE, extent=extent, pitch=pitch)
    for size, most in zip(layout.extent, (_MOST_LINEAR,) if kind == _LINEAR else _MOST_PITCHED, strict=False):
        if size > most:
            raise Rejected("api-error.texture-size", size=size, most=most)
    return block, layout, channels[-1] in SCALED_KINDS


def _memory_at(context: Context, address: int) -> MemoryBlock:
    block = context.blocks.find(address)
    if block and block.is_pinned:
        raise Halt.because("unsupported.texture", what="textures in pinned host memory")
    if not block or not block.is_on_device or block.is_freed or not block.holds(address):
        freed_on = block.freed_on if block else None
        raise Rejected("api-error.texture-memory", freed_on, is_freed=bool(freed_on))
    if (address - block.address) % _ALIGNMENT:
        raise Rejected("api-error.texture-alignment", block=block.variable, unit=_ALIGNMENT)
    if block.kind is MemoryKind.SYMBOL or block.is_static:  # Where a variable lies on a card is up to the driver.
        raise Halt.because("unsupported.texture", what="textures over a `__device__` variable")
    return block


def _sampling(description: bytes, layout: Layout, *, needs_scaling: bool) -> Sampling:
    x, y, z, filters, reads, is_srgb, *rest = _SAMPLING.unpack(description)
    red, green, blue, alpha, is_normalised, _, blends_levels, *levels, blends_exactly, is_seamless = rest
    texel, is_scaled = layout.format, reads == 1
    if filters not in (0, 1):
        raise Rejected("api-error.flags", flags=filters)
    if (is_scaled and (texel.bits == 32 or texel.kind == "float")) or (needs_scaling and not is_scaled):
        raise Rejected("api-error.read-mode", error=Error.INVALID_NORM_SETTING, texel=texel.c_name, is_scaled=is_scaled)
    if filters and texel.kind != "float" and not is_scaled:
        raise Rejected("api-error.filter-mode", error=Error.INVALID_FILTER_SETTING, texel=texel.c_name)
    modes = [get_args(AddressMode)[each if each in range(4) else 0] for each in (x, y, z)]
    bias, least, most = (max(-64.0, min(64.0, each)) for each in levels)
    return Sampling(
        address=(modes[0], modes[1], modes[2]),
        is_filtered=bool(filters),
        is_normalised=bool(is_normalised),
        is_scaled=is_scaled,
        is_srgb=bool(is_srgb),
        is_seamless=bool(is_seamless),
        border=(red, green, blue, alpha),
        blends_levels=blends_levels == 1 and (texel.kind == "float" or is_scaled),
        blends_exactly=bool(blends_exactly),
        level_bias=bias,
        level_range=(least, most),
    )
