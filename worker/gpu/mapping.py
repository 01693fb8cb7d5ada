"""Plain device memory at an address of our choice. Managed memory is made of it, so the driver is asked for none."""

from cuda.bindings import driver

from worker.gpu.bindings import checked
from worker.gpu.messages import DriverError

_RESERVED = 1 << 30
"""The driver takes a small range from among its own, whatever address is asked for."""


class MappedMemory:
    def __init__(self, address: int, size: int) -> None:
        kind, access = driver.CUmemAllocationProp(), driver.CUmemAccessDesc()
        kind.type = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
        for location in (kind.location, access.location):
            location.type = driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
            location.id = int(checked(driver.cuCtxGetDevice()))
        access.flags = driver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE
        smallest = driver.CUmemAllocationGranularity_flags.CU_MEM_ALLOC_GRANULARITY_MINIMUM
        self._address, self._size = (
            address,
            size + -size % checked(driver.cuMemGetAllocationGranularity(kind, smallest)),
        )
        self._reserved = size + -size % _RESERVED

        if int(checked(driver.cuMemAddressReserve(self._reserved, 0, address, 0))) != address:
            raise DriverError(f"the driver does not give out the address {address:#x}")
        memory = checked(driver.cuMemCreate(self._size, kind, 0))
        checked(driver.cuMemMap(address, self._size, 0, memory, 0))
        checked(driver.cuMemRelease(memory))  # It lasts as long as it is mapped.
        checked(driver.cuMemSetAccess(address, self._size, [access], 1))

    def __int__(self) -> int:
        return self._address

    def free(self) -> None:
        checked(driver.cuMemUnmap(self._address, self._size))
        checked(driver.cuMemAddressFree(self._address, self._reserved))
