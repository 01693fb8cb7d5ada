"""Even under -G, nvcc folds a variable that is plainly never set into a constant, which no checker could see.

It does warn of such a use. Passing the variable by reference there keeps it in memory, where the simulator
follows it like any other, and so reports it only if it runs and matters.
"""

import re

from worker.model.source import MAIN_FILE

HEADER_NAME = "unset.inc"
HEADER = "template <class T> __host__ __device__ __noinline__ T &__warpgrade_keep(T &variable) { return variable; }\n"
_WARNING = re.compile(
    r'^(?P<file>[^\n(]+)\((?P<line>\d{1,9})\): warning #549-D: variable "(?P<name>\w+)".*\n'
    r"(?P<quoted>.*)\n(?P<indent> *)\^$",
    re.M,
)


def with_unset_kept(source: str, printed: str, file: str = MAIN_FILE) -> str:
    """The source, line for line, with each use that the compiler warned of passed through the header's function."""
    lines = source.split("\n")
    for warning in _WARNING.finditer(printed):
        number, name = int(warning["line"]) - 1, warning["name"]
        if warning["file"] != file or number >= len(lines):
            continue
        # The compiler quotes the preprocessed line, so columns differ, but the name comes as often.
        earlier = len(re.findall(rf"\b{name}\b", warning["quoted"][: len(warning["indent"])]))
        text = lines[number]
        uses = [use for use in re.finditer(rf"/\*.*?\*/|\b({name})\b", text) if use[1]]
        if earlier < len(uses):
            start, end = uses[earlier].span()
            lines[number] = f"{text[:start]}__warpgrade_keep({name}){text[end:]}"
    return "\n".join(lines)
