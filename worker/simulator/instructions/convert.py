"""Conversions between integers and floats of every width."""

from worker.simulator.instructions.move import named, unsigned
from worker.simulator.instructions.pure import simple
from worker.simulator.instructions.rounding import DIRECTIONS, TO_WHOLE, packed, take_modifiers
from worker.simulator.instructions.table import FLOATS, HALVES, decodes
from worker.simulator.program.operands import Operation
from worker.simulator.program.steps import Step
from worker.simulator.program.types import S64, TYPES, U16, U32, U64, Dtype, storage

_FORMATS = (*FLOATS, *HALVES)
_COMMON = {
    "cvt.f32.f64",
    "cvt.f64.f32",
    "cvt.f32.f16",
    "cvt.sat.f32.f32",
    *(f"cvt.{direction}.{name}.{name}" for direction in TO_WHOLE for name in FLOATS),
    *(f"cvt.{name}.{sign}{bits}" for name in FLOATS for sign in "us" for bits in (8, 16, 32, 64)),
}
"""These conversions into a float have functions of their own, which are faster than the general ones."""


@decodes("cvt")
def _cvt(op: Operation) -> Step:
    (target_name, source_name), (target, source) = op.type_names, op.types
    if source_name.endswith("x2"):
        raise op.unsupported()
    if (target_name, source_name) == ("tf32", "f32"):
        op.need("rna")
        return simple(op, "cvt.rna.tf32.f32", U32, source, extra=[bool(op.take("satfinite"))])
    # These leave the bits alone, even a NaN's.
    if not op.modifiers and target_name == source_name and target_name in FLOATS:
        return simple(op, f"cvt.{unsigned(target)}.{unsigned(source)}", storage(target), source, moves=[0])
    if not op.modifiers and (target_name, source_name) == ("f32", "bf16"):
        return simple(op, "cvt.f32.bf16", U32, U16, moves=[0])
    if target_name in _FORMATS:
        _to_float(op, target_name, source_name)
    elif source_name in _FORMATS:
        _to_integer(op, target, source_name)
    elif op.take("sat"):
        result, operand = op.operands
        name, value = _widened(op, op.source(operand, source), source)
        op.compute(f"cvt.sat.{named(target)}.{name}", op.target(result, target), value)
    else:
        return simple(op, f"cvt.{named(target)}.{named(source)}", target, source, moves=[0])
    return op.step()


def _widened(op: Operation, value: int, dtype: Dtype) -> tuple[str, int]:
    """An integer in 64 bits, and the name of its type there."""
    wide = S64 if dtype.kind == "i" else U64
    if dtype != wide:
        value = op.compute(f"cvt.{named(wide)}.{named(dtype)}", op.temporary(wide), value)
    return named(wide), value


def _convert(op: Operation, target: int, value: int, to: str, source: str, modifiers: list[str]) -> int:
    """Into the float format `to`."""
    if (function := ".".join(("cvt", *modifiers, to, source))) in _COMMON:
        return op.compute(function, target, value)
    if source not in _FORMATS:
        source, value = _widened(op, value, TYPES[source])
    return op.compute(f"cvt.modes.{to}.{source}", target, value, op.constant(packed(modifiers)))


def _to_float(op: Operation, to: str, source: str) -> None:
    modifiers = take_modifiers(op, (*TO_WHOLE, *DIRECTIONS), "ftz", "sat", "relu")
    target = op.target(op.operands[0], storage(TYPES[to]))
    values = [op.source(operand, op.type) for operand in op.operands[1:]]
    if to.endswith("x2"):
        high, low = (_convert(op, op.temporary(U16), x, to.removesuffix("x2"), source, modifiers) for x in values)
        op.compute("pack.u32.u16", target, low, high)
    else:
        (value,) = values
        _convert(op, target, value, to, source, modifiers)


def _to_integer(op: Operation, target: Dtype, source: str) -> None:
    """The value is rounded to a whole float first, unless truncating it is enough."""
    direction, flushes = op.need(*TO_WHOLE), op.take("ftz")
    op.take("sat")  # It always does.
    result, operand = op.operands
    value = op.source(operand, op.type)
    if flushes or source in HALVES:
        modes = op.constant(packed(["ftz"] if flushes else []))
        source, value = "f32", op.compute(f"widen.{source}", op.temporary(U32), value, modes)
    if direction != "rzi":
        value = _convert(op, op.temporary(TYPES[source]), value, source, source, [direction])
    op.compute(f"cvt.rzi.{named(target)}.{source}", op.target(result, target), value)
