"""A correct kernel with one barrier deleted."""

import re
from dataclasses import dataclass

_BARRIER = re.compile(r"\b(?:__syncthreads|__syncwarp|(?:\w+::|\w+(?:\(\))?\.)+sync)\((?:[^()]|\([^()]*\))*\)(?=\s*;)")


@dataclass(frozen=True)
class Mutant:
    line: int
    source: str


def without_one_barrier(source):
    for barrier in _BARRIER.finditer(source):
        before, after = source[: barrier.start()], source[barrier.end() :]
        if "//" not in before.rpartition("\n")[2]:
            yield Mutant(before.count("\n") + 1, f"{before}(void)0{after}")
