"""What PyCUDA lacks, through NVIDIA's own bindings, in the context that PyCUDA made: textures and occupancy."""

from typing import Any

import numpy as np
from cuda.bindings import driver

from worker.engine import Texture
from worker.gpu.messages import DriverError

_FORMATS = {"float": "FLOAT", "int": "SIGNED_INT32", "unsigned int": "UNSIGNED_INT32"}


def checked(answer: tuple[Any, ...]) -> Any:
    status, *results = answer
    if status != driver.CUresult.CUDA_SUCCESS:
        raise DriverError(status.name)
    return results[0] if results else None


class TextureObject:
    def __init__(self, texture: Texture, data: bytes) -> None:
        texels, resource = np.frombuffer(data, np.uint8), driver.CUDA_RESOURCE_DESC()
        layout = getattr(driver.CUarray_format, f"CU_AD_FORMAT_{_FORMATS[texture.element]}")
        self._memory = self._array = None
        if len(texture.shape) == 1:
            self._memory = checked(driver.cuMemAlloc(len(data)))
            checked(driver.cuMemcpyHtoD(self._memory, texels.ctypes.data, len(data)))
            resource.resType, linear = driver.CUresourcetype.CU_RESOURCE_TYPE_LINEAR, resource.res.linear
            linear.devPtr, linear.format, linear.numChannels, linear.sizeInBytes = self._memory, layout, 1, len(data)
        else:
            self._array = _array_of(texels, texture.shape, layout)
            resource.resType, resource.res.array.hArray = driver.CUresourcetype.CU_RESOURCE_TYPE_ARRAY, self._array
        sampling = driver.CUDA_TEXTURE_DESC()
        sampling.addressMode = [getattr(driver.CUaddress_mode, f"CU_TR_ADDRESS_MODE_{texture.address.upper()}")] * 3
        sampling.filterMode = getattr(driver.CUfilter_mode, f"CU_TR_FILTER_MODE_{texture.filter.upper()}")
        sampling.flags = driver.CU_TRSF_READ_AS_INTEGER | driver.CU_TRSF_NORMALIZED_COORDINATES * texture.normalised
        self.handle = checked(driver.cuTexObjectCreate(resource, sampling, None))

    def destroy(self) -> None:
        checked(driver.cuTexObjectDestroy(self.handle))
        checked(driver.cuMemFree(self._memory) if self._array is None else driver.cuArrayDestroy(self._array))


def _array_of(texels: np.ndarray, shape: tuple[int, ...], layout: Any) -> Any:
    (height, width), description, copy = shape, driver.CUDA_ARRAY_DESCRIPTOR(), driver.CUDA_MEMCPY2D()
    description.Width, description.Height, description.Format, description.NumChannels = width, height, layout, 1
    array = checked(driver.cuArrayCreate(description))
    copy.srcMemoryType, copy.srcHost = driver.CUmemorytype.CU_MEMORYTYPE_HOST, texels.ctypes.data
    copy.dstMemoryType, copy.dstArray = driver.CUmemorytype.CU_MEMORYTYPE_ARRAY, array
    copy.srcPitch = copy.WidthInBytes = len(texels) // height
    copy.Height = height
    checked(driver.cuMemcpy2D(copy))
    return array


def resident_blocks(cubin: bytes, kernel: str, threads: int, shared_bytes: int) -> int:
    """How many blocks of this launch one multiprocessor holds at once."""
    module = checked(driver.cuModuleLoadData(cubin))
    function = checked(driver.cuModuleGetFunction(module, kernel.encode()))
    allowance = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
    checked(driver.cuFuncSetAttribute(function, allowance, shared_bytes))
    blocks = checked(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(function, threads, shared_bytes))
    checked(driver.cuModuleUnload(module))
    return int(blocks)
