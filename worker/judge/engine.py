"""What a harness needs of anything that runs kernels."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

from numpy.typing import NDArray

from worker.exercise.settings import Count
from worker.report.causes import Noticed
from worker.value import Value

POISON = 0x7B
"""Fills unwritten memory. As a float, an int or a double it is far too large to pass for a result."""
MAX_PRINTED = 8192


class Buffer(Value):
    name: str
    element: str
    element_size: int
    count: int
    is_input: bool = False

    @property
    def size(self) -> int:
        return self.element_size * self.count


class Launch(Value):
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    shared_bytes: int
    arguments: tuple[bytes, ...]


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
    noticed: tuple[Noticed, ...] = ()
    printed: str = ""
    counts: dict[Count, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Contents:
    data: bytes
    written: NDArray[Any] | None = None
    """For each byte, where the engine knows. Otherwise only the poison tells."""
    line: int | None = None
    """Of a store to the buffer."""


class Engine(Protocol):
    def reset(self) -> None:
        """Frees every buffer and loads the kernel's module afresh."""

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        """The buffer's address. Without data it starts unwritten."""

    def launch(self, launch: Launch) -> Outcome: ...

    def read(self, address: int) -> Contents: ...
