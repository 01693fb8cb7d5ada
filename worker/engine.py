"""The interface of an engine, which runs kernels: the simulator or the GPU."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self

from worker.model.limits import DEVICE_HEAP_BYTES, DEVICE_LIMITS
from worker.model.raw_findings import RawFinding
from worker.model.source import Location
from worker.model.textures import Texture
from worker.model.value import Value
from worker.ptx.demangle import counterpart

if TYPE_CHECKING:  # The grading process imports this module, and has no use for NumPy.
    from numpy.typing import NDArray

POISON = 0x7B
"""Fills unwritten memory. As a float, an int or a double it is far too large to pass for a result."""
MAX_PRINTED = 8192
Dim3 = tuple[int, int, int]


class Buffer(Value):
    name: str
    element: str
    element_size: int
    count: int
    is_input: bool = False
    is_students: bool = False
    """Their host code allocated it, so it has no element type, and nothing is expected of it."""
    is_managed: bool = False
    """Its address is to lie in `limits.MANAGED`."""
    location: Location | None = None

    @classmethod
    def untyped(cls, name: str, size: int, location: Location | None, *, is_managed: bool = False) -> Self:
        return cls(
            name=name,
            element="",
            element_size=1,
            count=size,
            is_students=True,
            is_managed=is_managed,
            location=location,
        )

    @property
    def size(self) -> int:
        return self.element_size * self.count


class DeviceSettings(Value):
    """What the device runtime goes by, in a kernel that launches others."""

    limits: tuple[int, ...] = DEVICE_LIMITS
    attributes: tuple[tuple[int, int], ...] = ()
    shared_allowances: tuple[tuple[str, int], ...] = ()
    """The dynamic shared memory of the kernels that have asked for more."""


class Launch(Value):
    kernel: str
    """Its symbol in any one of the builds."""
    grid: Dim3
    block: Dim3
    shared_bytes: int
    arguments: tuple[bytes, ...]
    alignments: tuple[int, ...]
    is_cooperative: bool = False
    wants_footprints: bool = False
    heap_bytes: int = DEVICE_HEAP_BYTES
    """For `malloc` in device code."""
    device: DeviceSettings | None = None


Touch = Literal["read", "write", "atomic"]


class Footprint(Value):
    """The bytes of one buffer that a launch or a copy touches in one way."""

    kind: Touch
    address: int
    size: int
    bits: bytes | None = None
    """One for each byte from `address` on, the lowest first. None where it touches them all."""


class Ending(Enum):
    FINISHED = auto()
    FAULTED = auto()
    """A finding says why."""
    ENDLESS = auto()
    OVER_BUDGET = auto()
    """A thread ran too long, though it may have been about to finish."""
    TOO_BIG = auto()
    UNSUPPORTED = auto()


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    noticed: tuple[RawFinding, ...] = ()
    printed: str = ""
    longest_thread: int = 0
    """In instructions, where the engine knows."""
    bytes_read: dict[int, int] | None = None
    """By the address of each buffer and variable in global memory, where the engine knows."""
    bad_address: int | None = None
    """That of an access which stopped the launch."""
    work: int = 0
    """What it spent of the simulator's budget."""
    footprints: tuple[Footprint, ...] = ()
    """Where they were wanted, and the engine knows."""
    may_write_anywhere: bool = False
    """The engine cannot tell what it wrote."""


@dataclass(frozen=True)
class Contents:
    data: bytes
    written: "NDArray[Any] | None" = None
    """For each byte, where the engine knows. Otherwise only the poison tells."""
    known: "NDArray[Any] | None" = None
    """For each byte, a mask of its defined bits, where the engine knows of any that are not."""
    location: Location | None = None
    """Of a store to the buffer."""
    garbage: tuple[RawFinding, ...] = ()
    """The errors that hold if these bytes are an output: one for each origin of the garbage that kernels stored."""


class NoRoom(Exception):
    """The engine cannot hold this much, though a card could."""


class NotInBuild(Exception):
    """The file gives the builds different kernels or variables."""


def present(symbol: str, symbols: Collection[str]) -> str:
    """An engine's own symbol for one of any build."""
    if found := counterpart(symbol, symbols):
        return found
    raise NotInBuild


class Engine(Protocol):
    """The caller keeps every range within one buffer or variable."""

    def reset(self) -> None:
        """Frees every buffer and loads the module afresh."""

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        """The buffer's address. Without data it starts unwritten."""

    def bind(self, texture: Texture) -> int:
        """The handle of a new texture or surface object. One of a CUDA array is unbound before that is freed."""

    def unbind(self, handle: int) -> None: ...

    def free(self, address: int) -> None: ...

    def locate(self, symbol: str) -> int:
        """The address of a `__device__` or `__constant__` variable."""

    def write(self, address: int, data: bytes) -> None: ...

    def scatter(self, where: Footprint, data: bytes, error: RawFinding | None = None) -> None:
        """Writes only the footprint's bytes. With an error they are garbage, and it holds if they matter."""

    def copy(self, target: int, source: int, size: int) -> None: ...

    def read(self, address: int, size: int) -> Contents: ...

    def launch(self, launch: Launch) -> Outcome: ...
