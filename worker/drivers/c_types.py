"""C's types: one spelling for each, and the NumPy type that matches."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from worker.model.errors import ExerciseError

_DTYPES = {
    "bool": "?",
    "char": "i1",
    "unsigned char": "u1",
    "short": "i2",
    "unsigned short": "u2",
    "int": "i4",
    "unsigned int": "u4",
    "long": "i8",
    "unsigned long": "u8",
    "__half": "f2",
    "float": "f4",
    "double": "f8",
}
_TYPEDEFS = {
    **dict.fromkeys(("size_t", "uintptr_t", "ulong", "cudaTextureObject_t", "cudaSurfaceObject_t"), "unsigned long"),
    **dict.fromkeys(("ssize_t", "ptrdiff_t", "intptr_t"), "long"),
    **{f"u{name}": f"unsigned {name}" for name in ("char", "short", "int")},
    "half": "__half",
    **{
        f"{prefix}int{bits}_t": f"{sign}{name}"
        for prefix, sign in (("", ""), ("u", "unsigned "))
        for bits, name in ((8, "char"), (16, "short"), (32, "int"), (64, "long"))
    },
}
_IGNORED = {
    *("const", "volatile", "restrict", "__restrict", "__restrict__", "signed", "unsigned", "int"),
    *("struct", "enum", "class", "union"),
}
_MAX_ALIASES = 8


def canonical(c_type: str, aliases: Mapping[str, str] = {}) -> str:
    """Without qualifiers, namespaces and `aliases`, and with `long long` as `long`, which is as wide."""
    known = {**_TYPEDEFS, **aliases}
    for _ in range(_MAX_ALIASES):
        c_type = re.sub(r"\w+", lambda word: known.get(word[0], word[0]), re.sub(r"\w*\s*::\s*", " ", c_type))
    words = re.findall(r"[\w?]+", c_type)  # What has no name is called `?`.
    sign, core = ["unsigned"] * ("unsigned" in words), [word for word in words if word not in _IGNORED]
    return " ".join([*sign, *(dict.fromkeys(core) or ["int"]), *re.findall(r"\*|&(?!&)", c_type)])


def signless(c_type: str) -> str:
    return c_type.removeprefix("unsigned ")


def dtype_of(c_type: str) -> np.dtype[Any] | None:
    """None for all but a number."""
    return np.dtype(_DTYPES[name]) if (name := canonical(c_type)) in _DTYPES else None


def c_name(dtype: np.dtype[Any]) -> str:
    if dtype.names:
        for name in dtype.names:
            c_name(dtype[name].base)
        return "struct"
    for name, code in _DTYPES.items():
        if dtype == code:
            return name
    raise ExerciseError(f"a buffer cannot hold NumPy's {dtype}; use an integer, floating-point or structured type")
