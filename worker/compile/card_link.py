"""Makes one cubin of a program's PTX, for which the driver allocates no managed memory.

A managed variable becomes a plain one that only holds the initial value. The code reaches the variable through a
pointer, which the GPU's engine sets to memory at an address that the host's process has too.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial

from worker.compile.steps import BuildOutput, BuildStep
from worker.compile.toolchain import Toolchain
from worker.ptx.demangle import pointer_to_managed
from worker.ptx.linking import IDENTIFIER

_CUBIN = "linked.cubin"
_MANAGED = re.compile(
    r"^(?P<linkage>(?:\.\w+ )?)\.global \.attribute\(\.managed\) (?P<rest>[^=;\n]*?\.[a-z]+\d+ (?P<name>[\w$]+).*)",
    re.M,
)
_INSTRUCTION = re.compile(r"^\t[@a-z][^;\n]*;$", re.M)


def has_managed_variables(ptx: str) -> bool:
    return bool(_MANAGED.search(ptx))


def link_for_card(
    units: Sequence[str], architecture: str, toolchain: Toolchain, make: Callable[..., list[BuildOutput]]
) -> bytes:
    """The units are optimised PTX, in which no two private names are the same."""
    ptxas, nvlink = (str(toolchain.nvcc.with_name(tool)) for tool in ("ptxas", "nvlink"))
    steps = [
        BuildStep(
            name=f"card{number}",
            command=(ptxas, "-c", "-lineinfo", f"-arch={architecture}", "unit.ptx", "-o", "unit.o"),
            files={"unit.ptx": without_managed_variables(unit).encode()},
            products=("unit.o",),
        )
        for number, unit in enumerate(units)
    ]
    objects = {f"unit{number}.o": made.products["unit.o"] for number, made in enumerate(make(*steps))}
    # The library has the calls that a kernel may make, such as a launch.
    library = (f"-L{toolchain.cudart.parent}", "-lcudadevrt")
    command = (nvlink, f"-arch={architecture}", *objects, *library, "-o", _CUBIN)
    (linked,) = make(BuildStep(name="card-linked", command=command, files=objects, products=(_CUBIN,)))
    return linked.products[_CUBIN]


def without_managed_variables(ptx: str) -> str:
    if not (names := {each["name"] for each in _MANAGED.finditer(ptx)}):
        return ptx
    return _MANAGED.sub(_declarations, _INSTRUCTION.sub(partial(_through_pointer, names), ptx))


def _declarations(variable: re.Match[str]) -> str:
    linkage, pointer = variable["linkage"], pointer_to_managed(variable["name"])
    return f"{linkage}.global {variable['rest']}\n{linkage}.global .align 8 .u64 {pointer};"


def _through_pointer(names: set[str], instruction: re.Match[str]) -> str:
    text = instruction[0]
    if not (word := next((each for each in IDENTIFIER.finditer(text) if each[0] in names and each.start() > 1), None)):
        return text
    load = f".reg .u64 %managed; ld.global.nc.u64 %managed, [{pointer_to_managed(word[0])}];"
    return f"\t{{ {load} {text[: word.start()]}%managed{text[word.end() :]} }}"
