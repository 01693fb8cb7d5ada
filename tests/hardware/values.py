"""Operands: edge values crossed with each other, then random ones. All are bit patterns from integer arithmetic."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import count, product

import numpy as np

BLOCK = 64
RANDOM_CASES = 128
"""At the least; more fill the last block."""
_CROSSED = {1: None, 2: 16, 3: 7, 4: 4}
"""How many of each kind's edges meet all the others', by the number of operands."""


@dataclass(frozen=True)
class Kind:
    bits: int
    c_type: str
    edges: list[int]
    """The most telling first."""
    random: Callable[[int], int]
    """From 128 random bits."""
    precision: int = 0
    """Of a float, or of each in a pair."""
    lanes: int = 1


def _integer(bits, c_type):
    top = 1 << bits - 1
    edges = [0, -1, top, 1, top - 1, 2, -7, top + 1, 3, -2, 1 << bits // 2, (1 << bits // 2) - 1, 2 * top // 3]
    edges += [0x807F00FF7F8001FE % (2 * top), 0x7F80FF0180007FFF % (2 * top), 0x00800000 % (2 * top - 1)]
    edges += [sign * ((1 << n) + by) for n in (7, 8, 15, 16, 31, 32) if n < bits for by in (-1, 0) for sign in (1, -1)]
    # Ties and near-ties for each float format's precision.
    for precision in (p for p in (8, 11, 24, 53) if p < bits - 2):
        tie = (top >> 1) + (top >> 1 + precision)
        edges += [(1 << precision) + 1, (1 << precision) + 3, tie, tie + 1, -tie, -tie - 1]
    edges += [65519, 65520]

    def random(noise):
        value = noise % (2 * top) >> (noise >> 64) % bits * (noise >> 80 & 1)
        return (-value if noise >> 81 & 1 else value) % (2 * top)

    return Kind(bits, c_type, list(dict.fromkeys(edge % (2 * top) for edge in edges)), random)


def _float(bits, precision, c_type):
    sign, unit = 1 << bits - 1, 1 << precision - 1
    infinity = sign - unit
    bias = infinity // unit // 2
    one = bias * unit

    def at(number):
        """The float next below a positive number, or infinity."""
        exponent = max(math.frexp(number)[1] - 1, 1 - bias)
        digits = int(Fraction(number) * Fraction(2) ** (precision - 1 - exponent))
        return min((exponent + bias - 1) * unit + digits, infinity)

    quiet, signalling = infinity + unit // 2 + 5, sign + infinity + 3
    edges = [0, sign + one, quiet, infinity, unit, one - 1, sign + unit - 1, sign, one, infinity - 1, signalling]
    edges += [sign + infinity, 1, one + 1, sign + at(3), at(2.0**-precision)]
    numbers = [0.5, 1.5, 2, 2.5, 0.1, math.pi, math.pi / 2, 10, 88.7, 127.5, 255.5, 709.7, 32767.5, 65504, 65520]
    numbers += [1e5, 1e22, 1e38, 1e300, *(2.0**n for n in (-150, -149, -127, -25, -24, 23, 31, 32, 52, 63, 64, 127))]
    edges += [side + at(number) for number in numbers for side in (0, sign)]
    edges += [max(at(2.0**n) - 1, 0) for n in (-126, -14, -1, 31, 63, 128)]
    for narrower in (p for p in (8, 11, 24) if p < precision):
        tie = unit >> narrower
        edges += [one + tie, one + tie + 1, sign + one + 3 * tie, sign + one + 3 * tie - 1]

    def random(noise):
        spread = (2, 2, 8, min(bias, 40))[noise >> 64 & 3]
        exponent = bias - spread + (noise >> 72) % (2 * spread + 1)
        anywhere = noise >> 66 & 7 == 0
        return noise % (2 * sign) if anywhere else noise & (sign + unit - 1) | exponent * unit

    return Kind(bits, c_type, list(dict.fromkeys(edges)), random, precision)


def _pair(half, c_type):
    edges = [low | high << 16 for low, high in zip(half.edges, [*half.edges[3:], *half.edges[:3]], strict=True)]

    def random(noise):
        return half.random(noise) | half.random(noise >> 16 & 0xFFFF | noise >> 96 << 64) << 16

    return Kind(32, c_type, edges, random, half.precision, lanes=2)


_F16, _BF16 = _float(16, 11, "__half"), _float(16, 8, "__nv_bfloat16")
_COUNTS = [0, 32, 1, 31, 8, 64, 0xFFFFFFFF, 33, 15, 16, 17, 63, 65, 255, 256, 0x80000004]
KINDS = {
    "pred": Kind(8, "bool", [0, 1], lambda noise: noise & 1),
    **{
        f"{letter}{bits}": _integer(bits, f"{signedness} {c_type}")
        for bits, c_type in ((8, "char"), (16, "short"), (32, "int"), (64, "long long"))
        for letter, signedness in (("b", "unsigned"), ("u", "unsigned"), ("s", "signed"))
    },
    "count": Kind(32, "int", _COUNTS, lambda noise: noise % 70),
    "f16": _F16,
    "bf16": _BF16,
    "f16x2": _pair(_F16, "__half2"),
    "bf16x2": _pair(_BF16, "__nv_bfloat162"),
    "f32": _float(32, 24, "float"),
    "f64": _float(64, 53, "double"),
}


@cache
def cases(names, total=None):
    """A row for each thread and a column for each operand."""
    kinds = [KINDS[name] for name in names]
    rows = list(product(*(kind.edges[: _CROSSED[len(kinds)]] for kind in kinds)))
    total = total or -(-(len(rows) + RANDOM_CASES) // BLOCK) * BLOCK
    noise = (int.from_bytes(hashlib.sha256(b"%d" % n).digest()[:17]) for n in count())

    def draw(kind):
        bits, chance = divmod(next(noise), 256)
        return kind.edges[bits % len(kind.edges)] if len(kinds) > 1 and chance < 32 else kind.random(bits)

    rows += [tuple(map(draw, kinds)) for _ in range(total - len(rows))]
    return np.array(rows[:total], np.uint64)
