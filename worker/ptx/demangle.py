"""C++ symbols as their authors wrote them."""

import ctypes
import re
from collections.abc import Collection
from functools import cache

_demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
_demangle.argtypes = [ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p]
_demangle.restype = ctypes.c_void_p
_free = ctypes.CDLL(None).free  # The process's own, which a preloaded allocator replaces.
_free.argtypes = [ctypes.c_void_p]
_UNIT = re.compile(r"\$\$\d+$")
_POINTER = "$$at"
_STATIC = re.compile(r"__nv_static_(\d+)_")
"""In relocatable code, what is static begins with this, so many letters that name its file, and an underscore."""


def in_unit(symbol: str, unit: int) -> str:
    """What a program's unit calls something private to it, where an earlier one has the same name."""
    return f"{symbol}$${unit}"


def pointer_to_managed(symbol: str) -> str:
    """In a card's build, the variable that holds a managed one's address."""
    return symbol + _POINTER


def managed_behind(symbol: str) -> str | None:
    return symbol.removesuffix(_POINTER) if symbol.endswith(_POINTER) else None


@cache
def demangle(symbol: str) -> str:
    """The whole declaration, such as `lab::add(int*, int*, int*)`; an `extern "C"` name as it is."""
    symbol = _UNIT.sub("", symbol)
    if static := _STATIC.match(symbol):
        symbol = symbol[static.end() + int(static[1]) + 1 :]
    text = _demangle(symbol.encode(), None, None, None) if symbol.startswith("_Z") else None
    if not text:
        return symbol
    declaration = ctypes.string_at(text).decode(errors="replace")
    _free(text)
    return declaration


@cache
def bare_name(symbol: str) -> str:
    """The name without namespaces, template arguments and parameters."""
    name, removed = demangle(symbol), 1
    while removed:
        name, removed = re.subn(r"<[^<>()]*>|\([^<>()]*\)", "", name)
    return name.rpartition("::")[2].rpartition(" ")[2]


def counterpart(symbol: str, symbols: Collection[str]) -> str | None:
    """The same kernel or variable in another build, where what is private to the file has another name."""
    if symbol in symbols:
        return symbol
    return next((other for other in symbols if _in_any_build(other) == _in_any_build(symbol)), None)


def _in_any_build(symbol: str) -> str:
    return re.sub(r"\b_INTERNAL_?\w+::", "", demangle(symbol))
