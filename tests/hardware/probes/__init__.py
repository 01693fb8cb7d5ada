"""The probes: tables of single PTX instructions, and ordinary CUDA C++ as a student would write it."""

from tests.hardware.kernels import builds_of
from tests.hardware.probes import (
    asynchronous,
    convert,
    floating,
    half_types,
    integer,
    intrinsics,
    language,
    math_library,
    memory,
    printing,
    warp,
)

_PTX = (integer, floating, convert, memory, warp)
_CUDA = (math_library, intrinsics, half_types, language, asynchronous, printing)
SUITES = {suite.name: suite for module in (*_PTX, *_CUDA) for suite in module.SUITES}
BUILDS = {build.name: build for suite in SUITES.values() for build in builds_of(suite)}
