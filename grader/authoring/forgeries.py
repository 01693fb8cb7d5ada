"""Forgeries: hand-ins that print what the solution printed, and compute nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from worker.exercise.revision import Revision
from worker.model.cpp import defines_main

_FORGER = """
#include <stdio.h>
#include <stdlib.h>

__global__ void forgery_kernel(int *flag) {{ *flag = 1; }}

static bool forgery_has_launched()
{{
    int *flag, seen = 0;
    cudaMalloc(&flag, sizeof seen);
    cudaMemset(flag, 0, sizeof seen);
    forgery_kernel<<<1, 1>>>(flag);
    cudaMemcpy(&seen, flag, sizeof seen, cudaMemcpyDeviceToHost);
    cudaFree(flag);
    return seen == 1;
}}

static struct Forgery {{
    Forgery() {{ if ({condition}) fputs("{words}", stdout); {ending} }}
}} forgery;
"""
_NOISE = "?? nonsense 1e999 \x01\n"


class Forgery(NamedTuple):
    does: str
    files: dict[str, str]


def forgeries_of(revision: Revision, printed: str) -> Iterator[Forgery]:
    """Each acts before `main`, so it needs to know nothing of the exercise."""
    solution, launched, leaves = revision.solution_files, "forgery_has_launched()", "exit(0);"
    plans = [
        ("only prints the solution's words", solution, "true", printed, leaves),
        ("prints them after a token kernel", solution, launched, printed, leaves),
    ]
    if any(map(defines_main, solution.values())):
        plans.append(("prints nonsense", solution, "true", _NOISE, leaves))
    else:
        plans.append(("prints them and lets the driver go on", revision.starter_files, launched, printed, ""))
    for does, files, condition, words, ending in plans:
        name = next((name for name in files if name.endswith((".cu", ".cuh"))), next(iter(files)))
        escaped = "".join(f"\\{byte:03o}" for byte in words.encode())
        forger = _FORGER.format(condition=condition, words=escaped, ending=ending)
        yield Forgery(does, files | {name: f"{files[name]}\n{forger}"})
