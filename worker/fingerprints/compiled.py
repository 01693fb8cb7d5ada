"""The optimised PTX as a graph of values, without its registers' names or its instructions' order."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from worker.fingerprints.graph import Feature, Node, features, reachable, variable
from worker.model.source import Location
from worker.ptx.parser import parse
from worker.ptx.syntax import Address, Author, Function, Instruction, Literal, Name, Operand, OperandList

_LIBRARY_FUNCTION = re.compile(
    r"^(?:\.\w+ +)*\.(?:entry|func) +(?:\([^()]*\) *)?_ZNK?(?:3cub|6thrust|4cuda)[^{;]*\{.*?^\}", re.M | re.S
)
"""One call of Thrust brings thousands of lines, which are not worth parsing."""
_NO_RESULT = {"st", "red", "bar", "barrier", "bra", "brx", "call", "ret", "exit", "membar", "fence", "trap", "cp"}
_COMMUTATIVE = {"add", "mul", "and", "or", "xor", "min", "max"}
_INCIDENTAL = {"nc", "uni", "rn"}
_MIRRORED = {"gt": "le", "ge": "lt", "ne": "eq", "gtu": "le", "geu": "lt", "leu": "le", "ltu": "lt", "neu": "eq"}
"""A test and its opposite are one: which of them the compiler picks depends on the order of the branches."""


def ptx_features(ptx: str, files: Sequence[str], line_of: Callable[[Location], int | None]) -> set[Feature]:
    """`line_of` gives None for what is not the student's work."""
    module = parse(_LIBRARY_FUNCTION.sub("", ptx), files)
    roots = [node for function in module.functions.values() for node in _FunctionGraph(function, line_of).nodes()]
    return features(reachable(roots))


class _FunctionGraph:
    def __init__(self, function: Function, line_of: Callable[[Location], int | None]) -> None:
        self._body, self._line_of = function.body or (), line_of
        self._registers = defaultdict[object, Node](variable)

    def nodes(self) -> Iterator[Node]:
        for instruction in self._body:
            opcode, *modifiers = instruction.name.split(".")
            operands = instruction.operands or ()
            has_result = bool(operands) and (opcode not in _NO_RESULT or "red" in modifiers)
            inputs = [node for each in operands[has_result:] for node in self._read(each, instruction)]
            if opcode in ("mov", "cvta") and len(inputs) == 1:
                (node,) = inputs
            else:
                node = self._operation(opcode, modifiers, inputs, instruction)
                yield node
            for result in self._read(operands[0], instruction) if has_result else ():
                result.inputs.append(node)

    def _operation(self, opcode: str, modifiers: list[str], inputs: list[Node], instruction: Instruction) -> Node:
        is_own = instruction.author is not Author.LIBRARY
        line = self._line_of(instruction.location) if instruction.location and is_own else None
        if opcode == "bra":
            inputs = []
        if instruction.guard:
            inputs += self._read(instruction.guard, instruction)
        if opcode in ("mad", "fma") and len(inputs) == 3:
            inputs = [Node("product", inputs[:2], is_unordered=True), inputs[2]]
        if opcode == "setp":
            modifiers = [_MIRRORED.get(each, each) for each in modifiers]
            if "le" in modifiers:  # The opposite of b < a.
                modifiers, inputs = ["lt", *modifiers[1:]], inputs[::-1]
        label = ".".join([opcode, *(each for each in modifiers if each not in _INCIDENTAL)])
        return Node(label, inputs, line, is_unordered=opcode in _COMMUTATIVE or "eq" in modifiers)

    def _read(self, operand: Operand, instruction: Instruction) -> list[Node]:
        match operand:
            case Literal(value):
                return [Node(repr(value))]
            case OperandList(items):
                return [node for each in items for node in self._read(each, instruction)]
            case Address(base):  # Its offset tells only how far a loop was unrolled.
                return self._read(base, instruction)
            case Name(text):
                if not (declared := instruction.scope.variable(text)):
                    return [Node(text if text.startswith("%") else "label")]
                return [self._registers[declared] if declared.space == "reg" else Node(declared.space)]
