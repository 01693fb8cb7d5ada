"""The handles of cuBLAS and the generators of cuRAND, and how their calls fail."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from typing import Any, Generic, TypeVar

from worker.cudart.libraries.generators import Generator
from worker.model.raw_findings import RawFinding

_Kept = TypeVar("_Kept")


class Status(IntEnum):
    """The values of `cublasStatus_t` and of `curandStatus_t`."""

    CUBLAS_STATUS_NOT_INITIALIZED = 1
    CUBLAS_STATUS_INVALID_VALUE = 7
    CUBLAS_STATUS_MAPPING_ERROR = 11
    CUBLAS_STATUS_EXECUTION_FAILED = 13
    CUBLAS_STATUS_NOT_SUPPORTED = 15
    CURAND_STATUS_VERSION_MISMATCH = 100
    CURAND_STATUS_NOT_INITIALIZED = 101
    CURAND_STATUS_ALLOCATION_FAILED = 102
    CURAND_STATUS_TYPE_ERROR = 103
    CURAND_STATUS_OUT_OF_RANGE = 104
    CURAND_STATUS_LENGTH_NOT_MULTIPLE = 105
    CURAND_STATUS_DOUBLE_PRECISION_REQUIRED = 106
    CURAND_STATUS_LAUNCH_FAILURE = 201
    CURAND_STATUS_PREEXISTING_FAILURE = 202
    CURAND_STATUS_INITIALIZATION_FAILED = 203
    CURAND_STATUS_ARCH_MISMATCH = 204
    CURAND_STATUS_INTERNAL_ERROR = 999


class Refused(Exception):
    """The library would refuse this call. CUDA's last error stays as it is."""

    def __init__(self, kind: str, status: Status = Status.CUBLAS_STATUS_INVALID_VALUE, **facts: Any) -> None:
        self.finding, self.status = RawFinding.of(kind, **facts), status


class Table(Generic[_Kept]):
    def __init__(self, what: str, status: Status, first: int) -> None:
        self._what, self._status, self._next = what, status, count(first, 16)
        self._kept: dict[int, _Kept] = {}

    def add(self, made: _Kept) -> int:
        self._kept[handle := next(self._next)] = made
        return handle

    def find(self, handle: int) -> _Kept:
        if handle not in self._kept:
            raise Refused("api-error.handle", self._status, what=self._what)
        return self._kept[handle]

    def destroy(self, handle: int) -> None:
        self.find(handle)
        del self._kept[handle]


@dataclass
class Blas:
    stream: int = 0
    pointer_mode: int = 0
    """1 where scalars lie on the device."""
    math_mode: int = 0
    atomics_mode: int = 0


class Libraries:
    def __init__(self) -> None:
        self.blas = Table[Blas]("cuBLAS handle", Status.CUBLAS_STATUS_NOT_INITIALIZED, 0x4000_0008)
        self.generators = Table[Generator]("generator", Status.CURAND_STATUS_NOT_INITIALIZED, 0x6000_0008)
        self.operations = 0
        """The multiplications that they have done."""
