"""Writes a routine as the list of numbers that `native/routine.cpp` reads."""

from array import array
from functools import cache

from worker.ptx.syntax import Author
from worker.simulator.core.library import library
from worker.simulator.program.routine import Routine
from worker.simulator.program.steps import BasicBlock, Op, OpKind, Passed

_TEMPORARY, _KEPT, _CONSTANT, _SPECIAL = range(4)
_AUTHORS = {Author.STUDENT: 0, Author.LIBRARY: 1, Author.CALLER: 2}
_UNKNOWN = 0xFFFFFFF0
_ACCESS_NUMBERS = {OpKind.LOAD: 6, OpKind.STORE: 6, OpKind.ATOMIC: 6, OpKind.COPY_START: 12}
"""How many of an op's numbers describe its accesses."""
_ACCESS_NUMBERS |= {OpKind.SURFACE_LOAD: 6, OpKind.SURFACE_STORE: 6}


@cache
def _function(name: str, is_update: bool) -> int:
    number: int = (library().wg_update if is_update else library().wg_operation)(name.encode())
    return number if number >= 0 else _UNKNOWN


def encode(routine: Routine) -> "array[int]":
    activation = routine.activation
    name = activation.function.name
    words = [routine.is_maths, "shfl" in name.lower(), min(routine.stack_bytes, 1 << 30), len(activation.dtypes)]
    constants, specials, kept = activation.constants, activation.specials, routine.kept
    for register, dtype in enumerate(activation.dtypes):
        if register in constants:
            words += _CONSTANT, dtype.itemsize == 8, constants[register]
        elif register in specials:
            words += _SPECIAL, False, specials[register]
        else:
            words += _KEPT if register in kept else _TEMPORARY, dtype.itemsize == 8, 0
    words += len(activation.slots), *activation.slots.values()
    for passed in (routine.parameters, routine.results):
        words += len(passed), *(word for each in passed for word in _passed(each))
    words.append(len(routine.unset))
    for register, unset in routine.unset.items():
        dtype = activation.dtypes[register]
        words += register, 1 if dtype.kind == "b" else 8 * dtype.itemsize, unset is not None
    words.append(len(routine.blocks))
    heads = {target for number, block in enumerate(routine.blocks) for target in block.successors if target <= number}
    first_step = 0
    for number, block in enumerate(routine.blocks):
        live = block.live if number in heads else ()
        words += block.length, len(block.successors), *block.successors, len(live), *live
        _add_ops(words, block, first_step)
        first_step += len(block.steps) + 1
    return array("Q", words)


def _passed(passed: Passed) -> tuple[int, ...]:
    return (passed.slot or 0,) if passed.register is None else (0, passed.register)


def _add_ops(words: list[int], block: BasicBlock, first_step: int) -> None:
    steps = (*block.steps, block.end)
    words.append(sum(len(step.ops) for step in steps))
    for number, step in enumerate(steps, first_step):
        author, use = _AUTHORS[step.instruction.author], step.value_use.value
        for kind, targets, sources, numbers, function, moves in step.ops:
            moved = sum(1 << position for position in moves if position < 16) if moves else 0
            words += kind, number, author, use, moved, _function(function, kind is not OpKind.COMPUTE), len(targets)
            words += targets
            if kind in _ACCESS_NUMBERS:
                _add_access(words, Op(kind, targets, sources, numbers, function), step.terms)
            else:
                words += len(sources), *sources, 0, len(numbers), *numbers


def _add_access(words: list[int], op: Op, terms: tuple[tuple[int, int | None], ...]) -> None:
    words += len(op.sources) + len(terms), *op.sources, *(register for register, _ in terms), len(terms)
    count = _ACCESS_NUMBERS[op.kind]
    words += op.numbers[:count]
    if op.kind is OpKind.ATOMIC:  # Only a single-precision addition differs between the spaces.
        words.append(_function("add.f32.shared" if op.function == "add.f32" else op.function, True))
    words += len(op.numbers) - count, *op.numbers[count:]
