"""Turns what a harness passes into the bytes that the student's function takes, and what that returns into numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from worker.drivers.buffers import HarnessBuffer
from worker.drivers.c_types import dtype_of
from worker.model.errors import ExerciseError, StudentError
from worker.model.raw_findings import RawFinding
from worker.ptx.debug_info import Declaration, Type


class Pointer(NamedTuple):
    buffer: HarnessBuffer
    offset: int = 0
    """In bytes."""


class Argument(NamedTuple):
    data: bytes
    type: Type
    is_indirect: bool = False
    """The data is to lie in the host's memory, and its address is to be passed."""


@dataclass(frozen=True)
class Interface:
    """The entry as the student has declared it, with the signature's names and signs."""

    parameters: Sequence[Declaration] = ()
    result: Type | None = None
    is_on_host: bool = False
    unsigned: Mapping[int, RawFinding] = field(default_factory=dict)
    """The error for each parameter that the student's code cannot take a negative value in."""

    def pack(self, given: Sequence[object], by: str) -> list[Argument]:
        """Raises StudentError where the student's types cannot take what is given."""
        if len(given) != len(self.parameters):
            raise ExerciseError(f"{by} was given {len(given)} arguments; the signature has {len(self.parameters)}")
        for position, error in self.unsigned.items():
            values: Any = given[position]
            if isinstance(values, Pointer):
                values = (
                    0 if values.buffer.starts_unwritten or values.buffer.initial.dtype.names else values.buffer.initial
                )
            if isinstance(values, np.ndarray | np.number | int | float) and np.any(np.less(values, 0)):
                raise StudentError(error)
        return [self._argument(value, parameter, by) for value, parameter in zip(given, self.parameters, strict=True)]

    def _argument(self, value: object, parameter: Declaration, by: str) -> Argument:
        c_type, target = parameter.type, parameter.type.target
        if parameter.is_unused:
            return Argument(bytes(c_type.size), c_type)
        if self.is_on_host and target and c_type.name.endswith("&"):
            if not isinstance(value, Pointer):
                return Argument(_encode(value, replace(parameter, type=target), by), c_type, is_indirect=True)
            if not value.buffer.is_on_host:
                raise ExerciseError(f"{by} needs a buffer with host=True for the reference `{parameter.name}`")
        if self.is_on_host and target and target.size == 1 and isinstance(value, str):
            return Argument(value.encode() + b"\0", c_type, is_indirect=True)
        return Argument(_encode(value, parameter, by), c_type, is_indirect=not c_type.is_trivial)


def _encode(value: Any, declared: Declaration, by: str) -> bytes:
    c_type, what = declared.type, f"`{declared.type.spelling} {declared.name}`"
    if c_type.target:
        if isinstance(value, Pointer):
            return (value.buffer.address + value.offset).to_bytes(8, "little")
        if value is None or (isinstance(value, int) and not value and "stream" in c_type.name):
            return bytes(8)
        raise ExerciseError(f"{by} needs a buffer for {what}")
    if (dtype := _number_type(c_type)) is not None:
        if not isinstance(value, int | float | np.generic | np.ndarray) or np.size(value) != 1:
            raise ExerciseError(f"{by} needs a number for {what}")
        return np.array(
            int(np.asarray(value).item()) % (1 << 8 * c_type.size) if c_type.is_enum else value, dtype
        ).tobytes()

    parts = _parts(c_type)
    if isinstance(value, np.void | np.ndarray) and value.dtype.names and value.size == 1 and not c_type.element:
        by_name = {name: value.reshape(())[name][()] for name in value.dtype.names}
        value = (
            by_name
            if by_name.keys() == {name for _, name, _ in parts}
            else [*by_name.values()]
            if parts
            else value.tobytes()
        )
    if isinstance(value, bytes):
        if len(value) != c_type.size:
            raise _unlike(declared, passed=f"{len(value):,} bytes")
        return value
    if isinstance(value, Mapping):
        if value.keys() != {name for _, name, _ in parts}:
            raise _unlike(declared, passed=", ".join(f"`{name}`" for name in value))
        value = [value[name] for _, name, _ in parts]
    if isinstance(value, Pointer | str) or not isinstance(value, Sequence | np.ndarray):
        raise ExerciseError(f"{by} needs a tuple or a dict of its members for {what}")
    if len(value) != len(parts):
        raise _unlike(declared, passed=f"{len(value):,} values")
    data = bytearray(c_type.size)
    for each, (offset, name, part) in zip(value, parts, strict=True):
        member = Declaration(f"{declared.name}{'' if c_type.element else '.'}{name}", part, declared.location)
        data[offset : offset + part.size] = _encode(each, member, by)
    return bytes(data)


def decode(data: bytes, c_type: Type) -> Any:
    """A struct becomes a dict, and an array a list."""
    if (dtype := np.dtype("u8") if c_type.target else _number_type(c_type)) is not None:
        return np.frombuffer(data, f"i{c_type.size}" if c_type.is_enum else dtype, 1)[0].item()
    values = {name: decode(data[offset:], part) for offset, name, part in _parts(c_type)}
    return [*values.values()] if c_type.element else values


def _number_type(c_type: Type) -> np.dtype[Any] | None:
    if c_type.is_enum:
        return np.dtype(f"u{c_type.size}")
    return None if c_type.element else dtype_of(c_type.name)


def _parts(c_type: Type) -> Sequence[tuple[int, str, Type]]:
    if (element := c_type.element) and element.size:
        return [(at, f"[{at // element.size}]", element) for at in range(0, c_type.size, element.size)]
    return c_type.members


def _unlike(declared: Declaration, passed: str) -> StudentError:
    """The student may have changed a struct that the starter defines."""
    facts = {"name": declared.name, "type": declared.type.spelling, "size": declared.type.size, "passed": passed}
    members = tuple(name for _, name, _ in declared.type.members)
    return StudentError(RawFinding.of("wrong-signature.members", declared.location, members=members, **facts))
