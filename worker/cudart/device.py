"""The device that host code sees. It is the same on every engine, so that a program takes the same path on each."""

from dataclasses import dataclass, field
from typing import NamedTuple

from worker.model import limits

NAME = b"Warpgrade virtual GPU"
SHARED_BYTES_ON_REQUEST = {75: 64 << 10, 80: 163 << 10}
"""By compute capability."""
THREADS_A_MULTIPROCESSOR = 1024
BLOCKS_A_MULTIPROCESSOR = 16
MULTIPROCESSORS = 8
PROPERTIES_SIZE = 1008
LAST_ATTRIBUTE = 147

PERSISTING_L2_BYTES = 3 * limits.MIB
_EXTENTS = {
    "maxTexture1D": (396, {21: 131072}),
    "maxTexture2D": (404, {22: 131072, 23: 65536}),
    "maxTexture2DLinear": (420, {70: 131072, 71: 65000, 72: 2097120}),
    "maxTexture2DGather": (432, {45: 32768, 46: 32768}),
    "maxTexture3D": (440, {24: 16384, 25: 16384, 26: 16384}),
    "maxTextureCubemap": (464, {52: 32768}),
    "maxTexture1DLayered": (468, {42: 32768, 43: 2048}),
    "maxTexture2DLayered": (476, {27: 32768, 28: 32768, 29: 2048}),
    "maxSurface1D": (496, {55: 32768}),
    "maxSurface2D": (500, {56: 131072, 57: 65536}),
    "maxSurface3D": (508, {58: 16384, 59: 16384, 60: 16384}),
    "maxSurface1DLayered": (520, {61: 32768, 62: 2048}),
    "maxSurface2DLayered": (528, {63: 32768, 64: 32768, 65: 2048}),
}
"""Each array's offset, and its values by their attributes."""


@dataclass
class Settings:
    """What a program has asked of the device, until it resets it."""

    flags: int = 0
    cache_config: int = 0
    sizes: dict[int, int] = field(default_factory=dict)
    """By `cudaLimit`."""
    heap_bytes: int = limits.DEVICE_HEAP_BYTES
    shared_allowances: dict[str, int] = field(default_factory=dict)
    carveouts: dict[str, int] = field(default_factory=dict)
    """Both by kernel."""


class Fact(NamedTuple):
    attribute: int | None
    """Its `cudaDeviceAttr`."""
    offset: int | None
    """In CUDA 13's `cudaDeviceProp`."""
    layout: str
    value: int


def facts(architecture: int, memory_bytes: int) -> dict[str, Fact]:
    """Any other attribute is 0. There are few multiprocessors, so that a grid sized by them is quick to simulate."""
    return {
        "totalGlobalMem": Fact(None, 288, "Q", memory_bytes),
        "sharedMemPerBlock": Fact(8, 296, "Q", limits.SHARED_BYTES),
        "regsPerBlock": Fact(12, 304, "i", 65536),
        "warpSize": Fact(10, 308, "i", 32),
        "memPitch": Fact(11, 312, "Q", 2**31 - 1),
        "maxThreadsPerBlock": Fact(1, 320, "i", limits.MAX_THREADS),
        "maxThreadsDim[0]": Fact(2, 324, "i", limits.MAX_BLOCK[0]),
        "maxThreadsDim[1]": Fact(3, 328, "i", limits.MAX_BLOCK[1]),
        "maxThreadsDim[2]": Fact(4, 332, "i", limits.MAX_BLOCK[2]),
        "maxGridSize[0]": Fact(5, 336, "i", limits.MAX_GRID[0]),
        "maxGridSize[1]": Fact(6, 340, "i", limits.MAX_GRID[1]),
        "maxGridSize[2]": Fact(7, 344, "i", limits.MAX_GRID[2]),
        "totalConstMem": Fact(9, 352, "Q", 65536),
        "major": Fact(75, 360, "i", architecture // 10),
        "minor": Fact(76, 364, "i", architecture % 10),
        "textureAlignment": Fact(14, 368, "Q", 512),
        "multiProcessorCount": Fact(16, 384, "i", MULTIPROCESSORS),
        "canMapHostMemory": Fact(19, 392, "i", 1),
        "concurrentKernels": Fact(31, 560, "i", 1),
        "asyncEngineCount": Fact(40, 584, "i", 2),
        "unifiedAddressing": Fact(41, 588, "i", 1),
        "memoryBusWidth": Fact(37, 592, "i", 256),
        "l2CacheSize": Fact(38, 596, "i", 4 * limits.MIB),
        "maxThreadsPerMultiProcessor": Fact(39, 604, "i", THREADS_A_MULTIPROCESSOR),
        "streamPrioritiesSupported": Fact(78, 608, "i", 1),
        "sharedMemPerMultiprocessor": Fact(81, 624, "Q", SHARED_BYTES_ON_REQUEST[architecture]),
        "regsPerMultiprocessor": Fact(82, 632, "i", 65536),
        "managedMemory": Fact(83, 636, "i", 1),
        "concurrentManagedAccess": Fact(89, 656, "i", 1),
        "cooperativeLaunch": Fact(95, 668, "i", 1),
        "sharedMemPerBlockOptin": Fact(97, 672, "Q", SHARED_BYTES_ON_REQUEST[architecture]),
        "maxBlocksPerMultiProcessor": Fact(106, 688, "i", BLOCKS_A_MULTIPROCESSOR),
        "hostRegisterSupported": Fact(99, 704, "i", 1),
        "memoryPoolsSupported": Fact(115, 720, "i", 1),
        "clockRate": Fact(13, None, "i", 1_500_000),
        "memoryClockRate": Fact(36, None, "i", 5_000_000),
        "deviceOverlap": Fact(15, None, "i", 1),
        "texturePitchAlignment": Fact(51, 376, "Q", 32),
        "surfaceAlignment": Fact(30, 552, "Q", 512),
        "maxTexture1DLinear": Fact(69, None, "i", 1 << 28),
        "globalL1CacheSupported": Fact(79, 612, "i", 1),
        "localL1CacheSupported": Fact(80, 616, "i", 1),
        "computePreemptionSupported": Fact(90, 660, "i", 1),
        "canUseHostPointerForRegisteredMem": Fact(91, 664, "i", 1),
        "singleToDoublePrecisionPerfRatio": Fact(87, None, "i", 2 if architecture >= 80 else 32),
        "persistingL2CacheMaxSize": Fact(108, 600, "i", PERSISTING_L2_BYTES * (architecture >= 80)),
        "accessPolicyMaxWindowSize": Fact(109, 692, "i", 128 * limits.MIB * (architecture >= 80)),
        **{
            f"{name}[{axis}]": Fact(attribute, offset + 4 * axis, "i", value)
            for name, (offset, values) in _EXTENTS.items()
            for axis, (attribute, value) in enumerate(values.items())
        },
    }
