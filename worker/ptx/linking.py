"""Makes the PTX of a program's units fit to be joined: no two private names are the same, in any build."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from worker.ptx.demangle import in_unit

_DEFINITION = re.compile(
    r"^(?P<linkage>\.(?:visible|weak|common) )?"
    r"(?:\.(?:entry|func)\s+(?:\([^)]*\)\s*)?|\.(?:global|const|shared) [^=;\n]*?\.[a-z]+\d+ )(?P<name>[\w$]+)",
    re.M,
)
IDENTIFIER = re.compile(r"(?<![\w$%.])[A-Za-z_$][\w$]*")
_FOLDER_HASH = re.compile(r"(?<=_)[0-9a-f]{8}(?=_\d+_\w+_cu_)")
"""nvcc puts it in the name of what is private to a file, and each build is made in a folder of its own."""


class Unit(NamedTuple):
    checked: str
    optimised: str


def link_units(units: Sequence[Unit], *, is_relocatable: bool) -> list[Unit]:
    """Without relocatable code, each unit has its own copy even of what is visible. Both builds get the same names."""
    taken, linked = set[str](), []
    for number, unit in enumerate(units, 1):
        if found := _FOLDER_HASH.search(unit.optimised):
            unit = unit._replace(checked=_FOLDER_HASH.sub(found[0], unit.checked))
        definitions = (each for text in unit for each in _DEFINITION.finditer(text))
        own = {each["name"] for each in definitions if not (is_relocatable and each["linkage"])}
        own.update(name for text in unit for name in re.findall(r"\b__local_depot\d+", text))
        rename = partial(IDENTIFIER.sub, partial(_renamed, own & taken, number))
        linked.append(Unit(*map(rename, unit)) if own & taken else unit)
        taken |= own
    return linked


def _renamed(names: set[str], unit: int, word: re.Match[str]) -> str:
    return in_unit(word[0], unit) if word[0] in names else word[0]
