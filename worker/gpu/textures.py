"""Texture and surface objects on a card.

To the judge a CUDA array is a plain buffer, so that every copy and check applies to it. The card needs a real array,
which is filled from that buffer before each launch. What a kernel may have written to it is copied back afterwards.
"""

import struct
from typing import Any

from cuda.bindings import driver

from worker.gpu.bindings import checked
from worker.model.textures import Format, Geometry, Layout, Sampling, Texture

_ARRAY_FLAGS = {
    Geometry.LAYERED_LINES: driver.CUDA_ARRAY3D_LAYERED,
    Geometry.LAYERED_PLANES: driver.CUDA_ARRAY3D_LAYERED,
    Geometry.CUBE: driver.CUDA_ARRAY3D_CUBEMAP,
    Geometry.LAYERED_CUBES: driver.CUDA_ARRAY3D_CUBEMAP | driver.CUDA_ARRAY3D_LAYERED,
}


def _format(texel: Format) -> Any:
    name = f"{texel.kind.upper()}_INT{texel.bits}" if texel.kind != "float" else "FLOAT" if texel.bits == 32 else "HALF"
    return getattr(driver.CUarray_format, f"CU_AD_FORMAT_{name}")


class _Array:
    def __init__(self, layout: Layout, *, is_surface: bool) -> None:
        shape, (width, height, depth) = driver.CUDA_ARRAY3D_DESCRIPTOR(), layout.extent
        shape.Width, shape.Format, shape.NumChannels = width, _format(layout.format), layout.format.channels
        shape.Height = 0 if layout.geometry in (Geometry.LINE, Geometry.LAYERED_LINES) else height
        shape.Depth = 0 if layout.geometry in (Geometry.LINE, Geometry.PLANE) else depth
        shape.Flags = _ARRAY_FLAGS.get(layout.geometry, 0) | driver.CUDA_ARRAY3D_SURFACE_LDST * is_surface
        self._layout, self.resource = layout, driver.CUDA_RESOURCE_DESC()
        if layout.levels:
            self._whole = self.resource.res.mipmap.hMipmappedArray = checked(
                driver.cuMipmappedArrayCreate(shape, layout.levels)
            )
            self.resource.resType = driver.CUresourcetype.CU_RESOURCE_TYPE_MIPMAPPED_ARRAY
            self._levels = [checked(driver.cuMipmappedArrayGetLevel(self._whole, n)) for n in range(layout.levels)]
        else:
            self._whole = self.resource.res.array.hArray = checked(driver.cuArray3DCreate(shape))
            self.resource.resType = driver.CUresourcetype.CU_RESOURCE_TYPE_ARRAY
            self._levels = [self._whole]

    def copy(self, *, to_buffer: bool) -> None:
        own, buffer = ("src", "dst") if to_buffer else ("dst", "src")
        for array, level in zip(self._levels, self._layout.split(), strict=True):
            copy = driver.CUDA_MEMCPY3D()
            copy.WidthInBytes, copy.Height, copy.Depth = level.row_bytes, *level.extent[1:]
            for field, value in {
                f"{own}MemoryType": driver.CUmemorytype.CU_MEMORYTYPE_ARRAY,
                f"{own}Array": array,
                f"{buffer}MemoryType": driver.CUmemorytype.CU_MEMORYTYPE_DEVICE,
                f"{buffer}Device": level.address,
                f"{buffer}Pitch": level.row_bytes,
                f"{buffer}Height": level.extent[1],
            }.items():
                setattr(copy, field, value)
            checked(driver.cuMemcpy3D(copy))

    def destroy(self) -> None:
        checked((driver.cuMipmappedArrayDestroy if self._layout.levels else driver.cuArrayDestroy)(self._whole))


def _plain_memory(layout: Layout) -> Any:
    resource = driver.CUDA_RESOURCE_DESC()
    if layout.pitch:
        resource.resType, memory = driver.CUresourcetype.CU_RESOURCE_TYPE_PITCH2D, resource.res.pitch2D
        memory.width, memory.height, memory.pitchInBytes = *layout.extent[:2], layout.pitch
    else:
        resource.resType, memory = driver.CUresourcetype.CU_RESOURCE_TYPE_LINEAR, resource.res.linear
        memory.sizeInBytes = layout.row_bytes
    memory.devPtr, memory.format, memory.numChannels = layout.address, _format(layout.format), layout.format.channels
    return resource


def _description(how: Sampling) -> Any:
    made = driver.CUDA_TEXTURE_DESC()
    made.addressMode = [getattr(driver.CUaddress_mode, f"CU_TR_ADDRESS_MODE_{each.upper()}") for each in how.address]
    made.filterMode, made.mipmapFilterMode = (
        driver.CUfilter_mode(int(each)) for each in (how.is_filtered, how.blends_levels)
    )
    made.mipmapLevelBias, made.minMipmapLevelClamp, made.maxMipmapLevelClamp = how.level_bias, *how.level_range
    made.borderColor = list(struct.unpack("4f", struct.pack("4I", *how.border)))
    made.flags = (
        driver.CU_TRSF_READ_AS_INTEGER * (not how.is_scaled)
        | driver.CU_TRSF_NORMALIZED_COORDINATES * how.is_normalised
        | driver.CU_TRSF_SRGB * how.is_srgb
        | driver.CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION * how.blends_exactly
        | driver.CU_TRSF_SEAMLESS_CUBEMAP * how.is_seamless
    )
    return made


def _key(texture: Texture) -> tuple[Layout, bool]:
    return texture.layout, texture.sampling is None


class Textures:
    def __init__(self) -> None:
        self._arrays: dict[tuple[Layout, bool], _Array] = {}
        """Each with whether it is for surfaces."""
        self._objects: dict[int, Texture] = {}

    def bind(self, texture: Texture) -> int:
        layout, is_surface = key = _key(texture)
        if layout.is_array and key not in self._arrays:
            self._arrays[key] = _Array(layout, is_surface=is_surface)
        resource = self._arrays[key].resource if layout.is_array else _plain_memory(layout)
        if texture.sampling:
            handle = int(checked(driver.cuTexObjectCreate(resource, _description(texture.sampling), None)))
        else:
            handle = int(checked(driver.cuSurfObjectCreate(resource)))
        self._objects[handle] = texture
        return handle

    def unbind(self, handle: int) -> None:
        gone = self._objects.pop(handle)
        checked((driver.cuTexObjectDestroy if gone.sampling else driver.cuSurfObjectDestroy)(handle))
        if _key(gone) in self._arrays and _key(gone) not in map(_key, self._objects.values()):
            self._arrays.pop(_key(gone)).destroy()

    def clear(self) -> None:
        for handle in list(self._objects):
            self.unbind(handle)

    def before_launch(self) -> None:
        for array in self._arrays.values():
            array.copy(to_buffer=False)

    def after_launch(self) -> None:
        for (_, is_surface), array in self._arrays.items():
            if is_surface:
                array.copy(to_buffer=True)
