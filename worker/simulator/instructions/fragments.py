"""Which elements of a matrix each lane holds, and the tables that move them between lanes, memory and plain arrays.

The PTX ISA gives the layouts of `mma`. Those of `wmma` it leaves open, so they are as an H200 has them.
A list of *places* says, for each byte of some registers, which byte of a plain array lies there.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from worker.simulator.program.shape import WARP
from worker.simulator.program.types import Array

BITS = {"f64": 64, "f32": 32, "tf32": 32, "f16": 16, "bf16": 16, "s32": 32, "s8": 8, "u8": 8, "s4": 4, "u4": 4, "b1": 1}
"""In the order of `Number` in `native/operations/products.h`."""
_LANES = np.arange(WARP)[:, None]


class Sides(NamedTuple):
    m: int
    n: int
    k: int


@dataclass(frozen=True)
class Fragment:
    role: str
    """`a` or `b`, or `c` for an accumulator."""
    sides: Sides
    type: str
    is_wmma: bool
    is_by_column: bool = False
    """It matters only where each lane holds a whole line."""

    @property
    def bits(self) -> int:
        return BITS[self.type]

    @property
    def extents(self) -> tuple[int, int]:
        m, n, k = self.sides
        return {"a": (m, k), "b": (k, n), "c": (m, n)}[self.role]

    @property
    def batch(self) -> int:
        """In one form of `mma`, each eight lanes multiply matrices of their own."""
        return 4 if self.sides == (8, 8, 4) and self.type != "f64" else 1

    @property
    def size(self) -> int:
        rows, columns = self.extents
        return self.batch * rows * columns * self.bits // 8

    @property
    def width(self) -> int:
        return 8 if self.type == "f64" else 4

    @property
    def registers(self) -> int:
        """`wmma` keeps the eight that a Volta needs for halves, and repeats their values."""
        return 8 if self.is_wmma and self.type == "f16" and self.role != "c" else self.size // WARP // self.width

    def places(self, *, by_column: bool = False) -> Array:
        (rows, columns), own_bytes = self.extents, np.arange(self.registers * self.width)
        elements = own_bytes % (self.size // WARP) * 8 // self.bits
        row, column = self._in_lines(elements) if self.batch > 1 else self._in_tiles(elements)
        index = _LANES // 4 % self.batch * rows * columns + (
            column * rows + row if by_column else row * columns + column
        )
        return _by_register(index * self.bits // 8 + own_bytes % max(self.bits // 8, 1), self.width)

    def _in_tiles(self, elements: Array) -> tuple[Array, Array]:
        """A matrix is cut into tiles of eight lines. Four lanes share a line, and each holds a run of it."""
        run = 2 if self.role == "c" else max(32 // self.bits, 1)
        # A card multiplies this shape as its transpose.
        is_turned = self.sides[:2] == (8, 32)
        is_by_column = self.role == "b" or (self.role == "c" and is_turned)
        lines, length = self.extents[::-1] if is_by_column else self.extents
        down = 1 if lines == 8 or (self.role == "b" and not is_turned) else 2
        tile, across = elements // run, length // (4 * run)
        line = (tile // (down * across) * down + tile % down) * 8 + _LANES // 4
        along = tile // down % across * 4 * run + _LANES % 4 * run + elements % run
        return (along, line) if is_by_column else (line, along)

    def _in_lines(self, elements: Array) -> tuple[Array, Array]:
        own, half = _LANES % 4, _LANES // 16 * 4
        if self.type == "f32":
            return (own & 1) + (elements & 2) + half, (elements & 5) + (own & 2)
        if self.role == "c":
            return own + half, elements
        if self.role == "a":
            return (elements + half, own) if self.is_by_column else (own + half, elements)
        return (elements, own + half) if self.is_by_column else (own, elements + half)


@dataclass(frozen=True)
class Tile:
    """A matrix in memory, and the pieces in which a warp's lanes read or write it."""

    lines: int
    line_bytes: int
    segment: int
    """The lanes go down the lines taking this many bytes of each, so that they meet in the banks as a card's do."""

    @property
    def size(self) -> int:
        return self.lines * self.line_bytes

    @property
    def width(self) -> int:
        return min(self.size // WARP, 16)

    def pieces(self) -> tuple[Array, Array]:
        """For each access and lane, the line, and the first byte in that."""
        segment = min(self.segment, self.line_bytes)
        number, within = np.divmod(np.arange(0, self.size, self.width).reshape(-1, WARP), segment)
        return number % self.lines, number // self.lines * segment + within

    def places(self) -> Array:
        line, start = self.pieces()
        firsts = (line * self.line_bytes + start).T
        return _by_register((firsts[:, :, None] + np.arange(self.width)).reshape(WARP, -1), 4)


def square_places(count: int, *, is_transposed: bool) -> Array:
    """Of 8 by 8 matrices of 16-bit values, each in one register."""
    values = np.arange(64 * count).reshape(count, 8, 8)
    return ((values.transpose(0, 2, 1) if is_transposed else values).reshape(-1, 1) * 2 + (0, 1)).ravel()


def permutation(source: Array, target: Array) -> tuple[int, ...]:
    """The size of a piece, and which piece of the source each of the target is. Of repeated values the first counts."""
    table = np.unique(source, return_index=True)[1][target]
    for unit in (8, 4, 2):
        pieces = table.reshape(-1, unit)
        if (pieces == pieces[:, :1] // unit * unit + np.arange(unit)).all():
            return unit, *(pieces[:, 0] // unit).tolist()
    return 1, *table.tolist()


def _by_register(by_lane: Array, width: int) -> Array:
    return by_lane.reshape(WARP, -1, width).transpose(1, 0, 2).ravel()
