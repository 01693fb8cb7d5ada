"""What a student's code may use in one case, and where things lie in the process of its host code."""

from worker.model.value import Value

MIB = 1 << 20

# The simulator enforces these two, and a card is given room for them.
DEVICE_HEAP_BYTES = 32 * MIB
MAX_DEVICE_HEAP_BYTES = 512 * MIB
"""Where host code asks for more."""
THREAD_STACK_BYTES = 64 << 10
"""The local variables of all the calls that a thread is in, in the optimised build."""
MAX_RECURSION = 300
DEVICE_LIMITS = (THREAD_STACK_BYTES, 8 * MIB, DEVICE_HEAP_BYTES, 2, 2048, 64, 0)
"""As they start, by `cudaLimit`."""
PENDING_LAUNCHES = 4
"""That `cudaLimit`."""

# Of a launch, from the host or from a kernel.
MAX_THREADS = 1024
MAX_BLOCK = (1024, 1024, 64)
MAX_GRID = (2**31 - 1, 65535, 65535)
SHARED_BYTES = 48 << 10

CPU_SECONDS = 5
HOST_BYTES = 512 * MIB
STACK_BYTES = 64 * MIB
DEVICE_BYTES = 512 * MIB
ALLOCATIONS = 10_000
LAUNCHES = 5_000
CALLS = 50_000
LIBRARY_OPERATIONS = 1 << 37
BYTES_MOVED = 4096 * MIB
THREADS = 256
# A graded program also reads, checks and writes its data.
PROGRAM_SECONDS = 20
FILES = 1000
FILE_BYTES = 64 * MIB
FOLDER_BYTES = 256 * MIB

# Below the simulator's first slot, and far from where a driver puts a card's memory.
GUARDED_HEAP = range(0xA0 << 32, 0xB0 << 32)
MAPPED = range(0xB0 << 32, 0xF0 << 32)
"""The harness's host buffers, and pinned memory."""
MANAGED = range(1 << 40, 32 << 40)
"""The same addresses on the host and in the simulator."""
STACK = range(0x7F00 << 32, 0x8000 << 32)
STALE = 0x7A
"""Fills host memory that holds nothing yet. Like the device's poison, it cannot pass for a result."""
UNWRITTEN_WORD = 0x7A9DE3B1
"""Stands for it in managed memory. Its bytes differ, so that no `memset`, text or flat image matches it."""


class HostLimits(Value):
    """Those of an exercise, unless a whole program is given others."""

    cpu_seconds: int = CPU_SECONDS
    host_bytes: int = HOST_BYTES
    device_bytes: int = DEVICE_BYTES
