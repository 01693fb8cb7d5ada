"""Loads the build of the core that suits this CPU, and declares the functions of `native/api.cpp`."""

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int64, c_uint32, c_uint64, c_void_p
from functools import cache
from pathlib import Path

from worker.model.errors import WarpgradeError

_BUILD = Path(__file__).parents[1] / "native" / "build"
NO_ROOM, REJECTED = -1, -2

Decode = CFUNCTYPE(c_int64, c_uint32, c_uint32)
Place = CFUNCTYPE(c_int64, c_uint32)
Print = CFUNCTYPE(c_int64, c_uint64, c_uint64)
Serve = CFUNCTYPE(c_int64, POINTER(c_uint64), c_uint64)


class Host(Structure):
    _fields_ = (("decode", Decode), ("place", Place), ("print", Print), ("serve", Serve))


_NUMBER, _POINTER = c_uint64, c_void_p
_ARGUMENTS: dict[str, list[type]] = {
    "reset": [_NUMBER],
    "grow_heap": [_NUMBER],
    "load": [_POINTER, _NUMBER],
    "add": [_NUMBER, _NUMBER, c_int64, _NUMBER, _NUMBER, c_char_p],
    "dimension": [_NUMBER, _NUMBER],
    "release": [_NUMBER],
    "write": [_NUMBER, _NUMBER, c_char_p, _NUMBER],
    "copy": [_NUMBER] * 5,
    "look": [_NUMBER, _NUMBER, _NUMBER, _POINTER],
    "spoil": [_NUMBER, _POINTER, _NUMBER, _NUMBER],
    "scatter": [_NUMBER, _NUMBER, c_char_p, _NUMBER, c_char_p, _NUMBER],
    "bind": [_NUMBER, _POINTER, _NUMBER],
    "unbind": [_NUMBER],
    "suits": [_NUMBER, _NUMBER],
    "launch": [_POINTER, _POINTER],
    "frame": [_NUMBER, _POINTER],
    "origin": [_NUMBER, _POINTER],
    "heap_block": [_NUMBER, _POINTER],
    "reserve": [_NUMBER],
    "discard": [_NUMBER],
    "argument": [_NUMBER, _NUMBER, _POINTER],
    "string": [_NUMBER, c_char_p, _NUMBER],
    "print": [c_char_p, _NUMBER],
}
"""Of the functions that take a machine first."""


def path() -> Path:
    """Tests name another build in WARPGRADE_CORE, which never reaches a sandboxed process."""
    if named := os.environ.get("WARPGRADE_CORE"):
        return Path(named)
    baseline = _BUILD / "core-baseline.so"
    return _BUILD / "core-x86-64-v3.so" if _load(baseline).wg_has_x86_64_v3() else baseline


def cpu_level() -> str:
    """Of the build that this machine uses. Raises WarpgradeError where that cannot be loaded."""
    library()
    return path().stem.removeprefix("core-")


def _load(file: Path) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(file))
    except OSError as error:
        advice = "Install Warpgrade again on this machine, or run `make core` in its clone."
        raise WarpgradeError(f"The simulator's core cannot be loaded ({error}). {advice}") from None


@cache
def library() -> ctypes.CDLL:
    loaded = _load(path())
    for name, arguments in _ARGUMENTS.items():
        function = getattr(loaded, f"wg_{name}")
        function.argtypes, function.restype = [_POINTER, *arguments], c_int64
    loaded.wg_open.argtypes, loaded.wg_open.restype = [POINTER(Host), _POINTER, _NUMBER], _POINTER
    loaded.wg_close.argtypes, loaded.wg_close.restype = [_POINTER], None
    loaded.wg_operation.restype = loaded.wg_update.restype = c_int64
    return loaded


def numbers(*values: int) -> "ctypes.Array[c_uint64]":
    return (c_uint64 * len(values))(*values)
