"""The parts of a PTX module."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from worker.model.source import Location

DEVICE_RUNTIME = "__cudaCDP2"
"""What the names of its functions have in place of `cuda`."""


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    offset: int = 0
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Literal:
    value: int | float
    float_bits: int = 0
    """32 or 64 where `value` is the bit pattern of a float, written 0f... or 0d..."""


@dataclass(frozen=True, slots=True)
class Address:
    base: Name | Literal
    coordinates: Operand | None = None
    """Of a texture fetch."""


@dataclass(frozen=True, slots=True)
class OperandList:
    """`{a, b}`, `(a, b)` or `a|b`."""

    items: tuple[Operand, ...]


Operand = Name | Literal | Address | OperandList


class Author(Enum):
    STUDENT = auto()
    LIBRARY = auto()
    """CUB, cooperative groups or libcu++, which bend the rules on purpose."""
    CALLER = auto()
    """An intrinsic's wrapper, which acts for whoever called it."""


@dataclass(frozen=True, eq=False)
class Reference:
    """An address in an initialiser: `name+offset`, `generic(name)`, or one byte of either."""

    name: Name
    byte: int | None = None


@dataclass(frozen=True, eq=False)
class PtxVariable:
    name: str
    space: str
    bits: int
    """Of one element; 1 for a predicate."""
    count: int | None = None
    """None for a scalar; 0 for an array of unstated length."""
    initial: tuple[Literal | Reference, ...] = ()
    is_float: bool = False
    alignment: int = 1
    is_managed: bool = False

    @property
    def size(self) -> int:
        return self.bits // 8 * (1 if self.count is None else self.count)


@dataclass(eq=False)
class Scope:
    parent: Scope | None
    variables: dict[str, PtxVariable] = field(default_factory=dict)
    ranges: dict[str, PtxVariable] = field(default_factory=dict)
    """`%r<30>` is kept as `%r`, and makes its members as they are met."""
    labels: dict[str, int] = field(default_factory=dict)
    tables: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def variable(self, name: str) -> PtxVariable | None:
        if name in self.variables:
            return self.variables[name]
        if family := self.ranges.get(name.rstrip("0123456789")):
            return self.variables.setdefault(name, PtxVariable(name, family.space, family.bits))
        return self.parent.variable(name) if self.parent else None

    def label(self, name: str) -> int | None:
        return self.labels[name] if name in self.labels else self.parent.label(name) if self.parent else None

    def table(self, name: str) -> tuple[str, ...]:
        return self.tables.get(name) or (self.parent.table(name) if self.parent else ())


@dataclass(frozen=True, slots=True)
class Instruction:
    name: str
    """The opcode with its modifiers, such as `ld.shared.f32`."""
    operands: tuple[Operand, ...] | None
    """None where they are in a form that we do not read."""
    guard: Name | None
    scope: Scope
    location: Location | None
    """The last line seen in the student's file."""
    author: Author


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    is_kernel: bool
    parameters: tuple[PtxVariable, ...]
    results: tuple[PtxVariable, ...]
    body: tuple[Instruction, ...] | None
    max_threads: int | None = None


@dataclass(frozen=True)
class Unit:
    """What one `.cu` file has to itself."""

    sections: dict[str, str]
    student_files: dict[int, str]
    """Their paths, by their numbers."""


@dataclass(frozen=True)
class Module:
    scope: Scope
    functions: dict[str, Function]
    units: tuple[Unit, ...]
    is_debug: bool

    @cached_property
    def calls_device_runtime(self) -> bool:
        return any(name.startswith(DEVICE_RUNTIME) and each.body is None for name, each in self.functions.items())
