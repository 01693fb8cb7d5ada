"""What PyCUDA lacks, through NVIDIA's own bindings, in the context that PyCUDA made: textures and occupancy."""

from typing import Any

from cuda.bindings import driver

from worker.gpu.messages import DriverError


def checked(answer: tuple[Any, ...]) -> Any:
    status, *results = answer
    if status != driver.CUresult.CUDA_SUCCESS:
        raise DriverError(status.name)
    return results[0] if results else None


def resident_blocks(cubin: bytes, kernel: str, threads: int, shared_bytes: int) -> int:
    """How many blocks of this launch one multiprocessor holds at once."""
    module = checked(driver.cuModuleLoadData(cubin))
    function = checked(driver.cuModuleGetFunction(module, kernel.encode()))
    allowance = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
    checked(driver.cuFuncSetAttribute(function, allowance, shared_bytes))
    blocks = checked(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(function, threads, shared_bytes))
    checked(driver.cuModuleUnload(module))
    return int(blocks)
