"""The tensor cores' instructions: `wmma`, `mma`, `ldmatrix` and `movmatrix`.

Memory is read and written by ordinary loads and stores, so every check applies. The steps of `native/matrices.cpp`
find their addresses, move values between lanes, and multiply.
"""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cache

import numpy as np

from worker.simulator.instructions.addressing import addressing
from worker.simulator.instructions.fragments import BITS, Fragment, Sides, Tile, permutation, square_places
from worker.simulator.instructions.table import decodes
from worker.simulator.program.operands import Operation
from worker.simulator.program.shape import WARP
from worker.simulator.program.steps import Op, OpKind, Step, ValueUse
from worker.simulator.program.types import TYPES, U32, U64

_WIDE = ((16, 16, 16), (8, 32, 16), (32, 8, 16))
_WMMA_SIDES = {
    **dict.fromkeys(("f16", "bf16", "s8", "u8"), _WIDE),
    **dict.fromkeys(("s4", "u4"), ((8, 8, 32),)),
    "b1": ((8, 8, 128),),
    "tf32": ((16, 16, 8),),
    "f64": ((8, 8, 4),),
    "f32": (*_WIDE, (16, 16, 8)),
    "s32": (*_WIDE, (8, 8, 32), (8, 8, 128)),
}
_MMA_SIDES = {
    **dict.fromkeys(("s8", "u8"), ((8, 8, 16), (16, 8, 16), (16, 8, 32))),
    **dict.fromkeys(("s4", "u4"), ((8, 8, 32), (16, 8, 32), (16, 8, 64))),
    "b1": ((8, 8, 128), (16, 8, 128), (16, 8, 256)),
    "f16": ((8, 8, 4), (16, 8, 8), (16, 8, 16)),
    "bf16": ((16, 8, 8), (16, 8, 16)),
    "tf32": ((16, 8, 4), (16, 8, 8)),
    "f64": ((8, 8, 4),),
}
_ACCUMULATORS = {"f16": ("f16", "f32"), "bf16": ("f32",), "tf32": ("f32",), "f64": ("f64",)}
"""For the rest it is `s32`."""
_DIRECTIONS = ("rn", "rz", "rm", "rp")
_ALIGNMENT = 16
"""Of every line of a tile. CUDA asks for 32 bytes at its start, which NVIDIA's own samples do not always give."""


class _MatrixStep(IntEnum):
    """As in `native/routine.h`."""

    ORDER = 0
    LOCATE = auto()
    PERMUTE = auto()
    MULTIPLY = auto()


class _Summing(IntEnum):
    """As in `native/operations/products.h`."""

    ALIGNED = 0
    SINGLES = auto()
    FUSED = auto()
    WRAPPING = auto()
    SATURATING = auto()
    XOR_COUNT = auto()
    AND_COUNT = auto()


@decodes("wmma")
def _wmma(op: Operation) -> Step:
    action, sides, types = op.need("load", "store", "mma"), _sides(op), _types(op)
    if action == "mma":
        op.need("row", "col")
        op.need("row", "col")
        return _multiply(op, sides, types if len(types) == 4 else [types[0], "f16", "f16", *types[1:]])
    role, (type,) = op.need(*("d" if action == "store" else "abc")).replace("d", "c"), types
    fragment, by_column = Fragment(role, sides, type, is_wmma=True), op.need("row", "col") == "col"
    if sides not in _WMMA_SIDES[type] or (fragment.bits < 8 and by_column != (role == "b")):
        raise op.unsupported()
    if type not in (("f16", "f32", "f64", "s32") if role == "c" else _MMA_SIDES):
        raise op.unsupported()
    tile, length = _tile_of(fragment, by_column), fragment.extents[not by_column]
    stride = op.source(op.operands[2], U32) if len(op.operands) > 2 else op.constant(length)
    pieces = _temporaries(op, tile.size)
    if action == "store":
        _permute(op, pieces, _sources(op, 1, fragment), _to_tile(fragment, by_column))
    alignment = tile.width if type == "f64" else min(_ALIGNMENT, tile.line_bytes)
    _access(op, tile, pieces, (stride,), fragment.bits, alignment, writes=action == "store")
    if action == "load":
        _permute(op, _targets(op, fragment), pieces, _from_tile(fragment, by_column))
    return op.step(effect=ValueUse.USED if action == "store" else ValueUse.NONE, needs_whole_warp=True)


@decodes("mma")
def _mma(op: Operation) -> Step:
    return _multiply(op, _sides(op), _types(op))


@decodes("ldmatrix", types=["b16"])
def _ldmatrix(op: Operation) -> Step:
    count, is_transposed = int(op.need("x1", "x2", "x4")[1]), bool(op.take("trans"))
    if _sides(op) != (8, 8, 0) or len(op.items(0)) != count:
        raise op.unsupported()
    tile = Tile(8 * count, 16, 16)
    pieces, targets = _temporaries(op, tile.size), [op.target(each, U32) for each in op.items(0)]
    _access(op, tile, pieces, (), 16, _ALIGNMENT, writes=False)
    _permute(op, targets, pieces, permutation(tile.places(), square_places(count, is_transposed=is_transposed)))
    return op.step(needs_whole_warp=True)


@decodes("movmatrix", types=["b16"])
def _movmatrix(op: Operation) -> Step:
    op.need("trans")
    if _sides(op) != (8, 8, 0):
        raise op.unsupported()
    table = permutation(square_places(1, is_transposed=False), square_places(1, is_transposed=True))
    _permute(op, [op.target(op.operands[0], U32)], [op.source(op.operands[1], U32)], table)
    return op.step(needs_whole_warp=True)


def _sides(op: Operation) -> Sides:
    op.need("sync")
    op.take("aligned")
    for modifier in op.modifiers:
        if found := re.fullmatch(r"m(\d+)n(\d+)(?:k(\d+))?", modifier):
            op.take(modifier)
            return Sides(*map(int, found.groups("0")))
    raise op.unsupported()


def _types(op: Operation) -> list[str]:
    op.modifiers = [part for part in op.modifiers if part not in BITS]
    return [part for part in op.instruction.name.split(".") if part in BITS]


def _multiply(op: Operation, sides: Sides, types: list[str]) -> Step:
    is_wmma, (d_type, a_type, b_type, c_type) = op.opcode == "wmma", types
    layouts = ("row", "col") if is_wmma else [part for part in op.modifiers if part in ("row", "col")]
    op.modifiers = [part for part in op.modifiers if part not in layouts]
    a, b = (
        Fragment(role, sides, type, is_wmma, layout == "col")
        for role, type, layout in zip("ab", (a_type, b_type), layouts, strict=True)
    )
    c, d = Fragment("c", sides, c_type, is_wmma), Fragment("c", sides, d_type, is_wmma)
    if (
        a_type not in _MMA_SIDES
        or sides not in (_WMMA_SIDES if is_wmma else _MMA_SIDES)[a_type]
        or b_type.replace("u", "s") != a_type.replace("u", "s")
        or not {c_type, d_type} <= set(_ACCUMULATORS.get(a_type, ["s32"]))
        or (a.batch == 1 and (a.is_by_column or not b.is_by_column))
    ):
        raise op.unsupported()
    operands: list[int] = []
    for position, fragment in enumerate((a, b, c), 1):
        table = _to_array(fragment, by_column=fragment is b and c_type == "s32")
        operands += _permute(op, _temporaries(op, fragment.size), _sources(op, position, fragment), table)
    results, kinds = _temporaries(op, d.size), (list(BITS).index(each.type) for each in (a, b, c, d))
    numbers = (_MatrixStep.MULTIPLY, a.batch, *sides, *kinds, *_summing(op, a))
    op.ops.append(Op(OpKind.MATRIX, tuple(results), tuple(operands), numbers))
    _permute(op, _targets(op, d), results, _from_array(d))
    return op.step(needs_whole_warp=True)


def _summing(op: Operation, a: Fragment) -> tuple[_Summing, int]:
    if a.type == "f64":
        return _Summing.FUSED, _DIRECTIONS.index(op.take(*_DIRECTIONS) or "rn")
    if a.type == "b1":
        op.need("popc")
        return _Summing.XOR_COUNT if op.need("xor", "and") == "xor" else _Summing.AND_COUNT, 0
    if a.bits <= 8:
        return _Summing.SATURATING if op.take("satfinite") else _Summing.WRAPPING, 0
    if a.batch > 1:
        return _Summing.SINGLES, 0
    return _Summing.ALIGNED, 4 if a.is_wmma and a.type == "tf32" else a.sides.k


def _access(
    op: Operation, tile: Tile, pieces: list[int], stride: tuple[int, ...], bits: int, alignment: int, *, writes: bool
) -> None:
    """The warp makes it as one, so it comes after all that its lanes did before, and before all that they do next."""
    count = tile.width // 4
    base, (flags, space, displacement, *rest) = addressing(
        op, op.operands[not writes], U32, count, reads=not writes, writes=writes
    )
    op.ops.append(Op(OpKind.MATRIX, numbers=(_MatrixStep.ORDER,)))
    for n, places in enumerate(np.stack(tile.pieces(), axis=2)):
        address = op.temporary(U64 if op.activation.dtypes[base].itemsize == 8 else U32)
        numbers = (_MatrixStep.LOCATE, displacement, bits, alignment, *places.ravel().tolist())
        op.ops.append(Op(OpKind.MATRIX, (address,), (base, *stride), numbers))
        own, access = tuple(pieces[n * count : (n + 1) * count]), (flags, space, 0, *rest)
        op.ops.append(
            Op(OpKind.STORE, (), (address, *own), access) if writes else Op(OpKind.LOAD, own, (address,), access)
        )
    op.ops.append(Op(OpKind.MATRIX, numbers=(_MatrixStep.ORDER,)))


def _permute(op: Operation, targets: list[int], sources: Sequence[int], table: tuple[int, ...]) -> list[int]:
    numbers, moves = (_MatrixStep.PERMUTE, *table), tuple(range(len(sources)))
    op.ops.append(Op(OpKind.MATRIX, tuple(targets), tuple(sources), numbers, moves=moves))
    return targets


def _temporaries(op: Operation, size: int) -> list[int]:
    return [op.temporary(U32) for _ in range(size // WARP // 4)]


def _sources(op: Operation, position: int, fragment: Fragment) -> list[int]:
    dtype = TYPES[fragment.type] if fragment.type in ("f32", "f64") else U32
    return [op.source(each, dtype) for each, _ in zip(op.items(position), range(fragment.registers), strict=True)]


def _targets(op: Operation, fragment: Fragment) -> list[int]:
    dtype = U64 if fragment.width == 8 else U32
    return [op.target(each, dtype) for each, _ in zip(op.items(0), range(fragment.registers), strict=True)]


def _tile_of(fragment: Fragment, by_column: bool) -> Tile:
    lines, length = fragment.extents[::-1] if by_column else fragment.extents
    return Tile(lines, length * fragment.bits // 8, 32 if fragment.bits >= 32 and fragment.role == "c" else 16)


@cache
def _to_tile(fragment: Fragment, by_column: bool) -> tuple[int, ...]:
    return permutation(fragment.places(by_column=by_column), _tile_of(fragment, by_column).places())


@cache
def _from_tile(fragment: Fragment, by_column: bool) -> tuple[int, ...]:
    return permutation(_tile_of(fragment, by_column).places(), fragment.places(by_column=by_column))


@cache
def _to_array(fragment: Fragment, *, by_column: bool) -> tuple[int, ...]:
    return permutation(fragment.places(by_column=by_column), np.arange(fragment.size))


@cache
def _from_array(fragment: Fragment) -> tuple[int, ...]:
    return permutation(np.arange(fragment.size), fragment.places())
