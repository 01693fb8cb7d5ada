"""The vectors and matrices that a library's call reads and writes."""

import math
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worker.engine import Footprint, Touch

Values = NDArray[Any]


class Element(Enum):
    """By its number in `cudaDataType`."""

    FLOAT = 0
    DOUBLE = 1
    HALF = 2
    CHAR = 3
    INT = 10
    BFLOAT = 14
    LONG = 25

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(_DTYPES[self])

    def widened(self, stored: Values) -> Values:
        exact = (stored.astype(np.uint32) << np.uint32(16)).view(np.float32) if self is Element.BFLOAT else stored
        return exact.astype(np.float64, order="K")

    def rounded(self, values: Values) -> Values:
        """Processors differ in which NaN they give, so each becomes the one that a card gives."""
        stored = np.asarray(values).astype(np.float32 if self is Element.BFLOAT else self.dtype, order="K")
        if stored.dtype.kind != "f":
            return stored
        bits = stored.view(f"u{stored.itemsize}")
        bits[np.isnan(stored)] = np.iinfo(bits.dtype).max >> 1
        if self is not Element.BFLOAT:
            return stored
        nearest = (bits.astype(np.uint64) + 0x7FFF + (bits >> 16 & 1)) >> 16
        return np.where(np.isnan(stored), 0x7FFF, nearest).astype(np.uint16)


_DTYPES = dict(zip(Element, ("f4", "f8", "f2", "i1", "i4", "u2", "u8"), strict=True))


@dataclass(frozen=True, eq=False)
class Operand:
    name: str
    """Of the parameter."""
    address: int
    """Of the element whose indices are all 0."""
    element: Element
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()
    """In elements."""
    triangle: int = 0
    """Only the elements on and below the diagonal are used if this is negative, on and above it if positive."""

    @classmethod
    def vector(cls, name: str, address: int, element: Element, count: int, step: int) -> "Operand":
        """With a negative step, BLAS starts at the far end."""
        return cls(name, address - min(step, 0) * (count - 1) * element.dtype.itemsize, element, (count,), (step,))

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def span(self) -> range:
        """From its lowest address to past its highest."""
        unit = self.element.dtype.itemsize
        reaches = [(size - 1) * stride * unit for size, stride in zip(self.shape, self.strides, strict=True)]
        first, last = (self.address + sum(end(reach, 0) for reach in reaches) for end in (min, max))
        return range(first, last + unit if self.count else first)

    @property
    def size(self) -> int:
        return self.span.stop - self.span.start

    @cached_property
    def used(self) -> Values:
        """Which of its elements take part."""
        if not self.triangle:
            return np.array(True)
        lower = np.tri(self.shape[-1], dtype=bool)
        return lower if self.triangle < 0 else lower.T

    def within(self, span: Values) -> Values:
        """A view of its elements, in an array that has an item for each element of its span."""
        offset = (self.address - self.span.start) // self.element.dtype.itemsize * span.itemsize
        strides = [stride * span.itemsize * (size > 1) for size, stride in zip(self.shape, self.strides, strict=True)]
        return np.ndarray(self.shape, span.dtype, span, offset, strides)

    def footprint(self, kind: Touch, chosen: Values | None = None) -> Footprint:
        unit, bits = self.element.dtype.itemsize, None
        marks = np.zeros(self.size // unit, bool)
        if chosen is None and not self.triangle:
            self.within(marks)[...] = True
        else:
            self.within(marks)[np.broadcast_to(self.used & (True if chosen is None else chosen), self.shape)] = True
        if not marks.all():
            bits = np.packbits(np.repeat(marks, unit), bitorder="little").tobytes()
        return Footprint(kind=kind, address=self.span.start, size=self.size, bits=bits)

    def overlaps(self, other: "Operand") -> bool:
        if self.span.start >= other.span.stop or other.span.start >= self.span.stop:
            return False
        low, high = sorted((each.footprint("read") for each in (self, other)), key=lambda each: each.address)
        first, second = (
            int.from_bytes(each.bits, "little") if each.bits else (1 << each.size) - 1 for each in (low, high)
        )
        return bool(first >> high.address - low.address & second)
