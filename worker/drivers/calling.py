"""Where a host function takes its arguments and leaves its result, by the System V convention for x86-64.

`native/runtime.cpp` passes a list of words and eight doubles. The first words so land in registers, and the rest on the
stack. For numbers and pointers alone, that holds on other processors too.
"""

import platform
from collections.abc import Iterator, Sequence

from worker.cudart import wire
from worker.drivers.arguments import Argument
from worker.model.errors import ExerciseError
from worker.ptx.debug_info import Type

_IS_X86 = platform.machine() == "x86_64"
_REGISTERS = 6 if _IS_X86 else 8
RESULT_AT, RESULT_BYTES = 8 * (wire.WORDS + wire.FLOATS + 1), 16
ADDRESS = Type("void *", 8, is_scalar=True)


def frame(arguments: Sequence[Argument], result: Type | None) -> bytes:
    """For the runtime's `given`. A result that is returned in memory has its address first among the arguments."""
    integers: list[bytes] = []
    floats: list[bytes] = []
    stack: list[bytes] = []
    for data, c_type, _ in arguments:
        is_signed = c_type.is_scalar and not c_type.name.startswith("unsigned") and not _is_float(c_type)
        data += (b"\xff" if is_signed and data[-1] > 127 else b"\0") * (-len(data) % 8)
        words, kinds = [data[at : at + 8] for at in range(0, len(data), 8)], _are_floats(c_type)
        if (
            kinds
            and len(integers) + kinds.count(False) <= _REGISTERS
            and len(floats) + kinds.count(True) <= wire.FLOATS
        ):
            for word, is_float in zip(words, kinds, strict=True):
                (floats if is_float else integers).append(word)
        else:
            stack += [bytes(8)] * (len(stack) % 2 and c_type.alignment > 8) + words
    if len(stack) > wire.WORDS - _REGISTERS or any(each.type.alignment > 16 for each in arguments):
        raise ExerciseError(
            f"call() passes at most {8 * (wire.WORDS - _REGISTERS)} bytes by value, aligned to at most 16"
        )
    kinds = _are_floats(result) if result else []
    shape = 1 if kinds and all(kinds) else 2 if any(kinds) else 0
    words_part = b"".join(integers).ljust(8 * _REGISTERS, b"\0") + b"".join(stack)
    return (
        words_part.ljust(8 * wire.WORDS, b"\0")
        + b"".join(floats).ljust(8 * wire.FLOATS, b"\0")
        + bytes([shape, *bytes(7)])
    )


def is_returned_in_memory(result: Type) -> bool:
    return not _are_floats(result)


def returned(registers: bytes, result: Type) -> bytes:
    """Of a word and a double, the runtime stores the word first."""
    return registers[8:] + registers[:8] if _are_floats(result) == [True, False] else registers


def _are_floats(c_type: Type) -> list[bool]:
    """For each of its words, if it can travel in registers."""
    if not _IS_X86 and (c_type.members or c_type.element):
        raise ExerciseError("a host function can take or return a struct by value only on x86-64")
    leaves = list(_leaves(c_type, 0)) if c_type.size <= 16 and c_type.is_trivial else []
    if not leaves or any(offset % leaf.size for offset, leaf in leaves if leaf.size):
        return []
    return [all(_is_float(leaf) for at, leaf in leaves if at // 8 == word) for word in range(-(-c_type.size // 8))]


def _leaves(c_type: Type, offset: int) -> Iterator[tuple[int, Type]]:
    if c_type.element and c_type.element.size:
        for at in range(0, c_type.size, c_type.element.size):
            yield from _leaves(c_type.element, offset + at)
    elif c_type.members:
        for at, _, member in c_type.members:
            yield from _leaves(member, offset + at)
    else:
        yield offset, c_type


def _is_float(c_type: Type) -> bool:
    return c_type.name in ("float", "double")
