"""A probe is a few lines of PTX or CUDA C++, run on many operands. A suite is the probes of one family."""

import re
from dataclasses import dataclass
from itertools import product

from tests.hardware.agreement import Leeway

OPERANDS = "abcz"
RESULTS = "defg"


@dataclass(frozen=True)
class Probe:
    code: str
    """It reads the variables a, b, c and z, and sets d, e, f and g."""
    results: tuple[str, ...]
    operands: tuple[str, ...]
    """Kinds of value, as `values.KINDS` names them."""
    leeway: tuple[Leeway, ...] = ()
    """With none, every bit must agree."""
    shape: tuple[tuple[int, int, int], tuple[int, int, int]] | None = None
    """The grid and the block, where they matter."""
    oldest: int = 75
    """The first architecture that has it."""

    @property
    def name(self):
        return f"{self.code} ({' '.join(self.results)} = {' '.join(self.operands)})"


@dataclass(frozen=True)
class Suite:
    name: str
    probes: list[Probe]
    preamble: str = ""
    is_ptx: bool = True


def spellings(pattern):
    """Every way to choose one alternative from each `$(this|that)`."""
    parts = re.split(r"\$\(([^()]*)\)", pattern)
    choices = [part.split("|") if n % 2 else [part] for n, part in enumerate(parts)]
    return ["".join(chosen) for chosen in product(*choices)]


def _kinds(signature):
    return (tuple(side.split()) for side in signature.split("="))


def ptx(pattern, signature, *leeway, **options):
    """`signature` reads "results = operands". An instruction with no operands written gets the obvious ones."""
    results, operands = _kinds(signature)
    registers = "" if " " in pattern else " " + ", ".join("d" + OPERANDS[: len(operands)])
    return [Probe(code + registers, results, operands, leeway, **options) for code in spellings(pattern)]


def cuda(pattern, signature, *leeway, **options):
    """`pattern` is a function's name, an expression, or statements that end in a semicolon or a brace."""
    results, operands = _kinds(signature)

    def statements(code):
        call = f"({', '.join(OPERANDS[: len(operands)])})" if code.isidentifier() else ""
        return code if code.endswith((";", "}")) else f"d = {code}{call};"

    return [Probe(statements(code), results, operands, leeway, **options) for code in spellings(pattern)]
