"""Recognises the usual compile errors of a CUDA course."""

import difflib
import re
import unicodedata
from collections.abc import Callable

from worker.model.cpp import line_defining
from worker.model.raw_findings import Fact, RawFinding
from worker.model.source import MAIN_FILE, Location
from worker.ptx.demangle import demangle

Advice = tuple[str, dict[str, Fact]]
"""A kind of compile error, and its facts."""

_REMOVED = """
    __shfl __shfl_up __shfl_down __shfl_xor __any __all __ballot cudaThreadSynchronize cudaThreadExit
    texture cudaBindTexture cudaBindTexture2D cudaBindTextureToArray cudaUnbindTexture
"""
_BUILT_IN = """
    __syncthreads __syncwarp __threadfence __threadfence_block __shared__ __global__ __device__ __constant__
    threadIdx blockIdx blockDim gridDim warpSize atomicAdd atomicSub atomicMax atomicMin atomicCAS atomicExch
    __shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __any_sync __all_sync
"""
_HEADERS = {
    "printf": "cstdio",
    "assert": "cassert",
    "uint32_t": "cstdint",
    "FLT_MAX": "cfloat",
    "__half": "cuda_fp16.h",
}
_NOT_INSTALLED = ("nvtx", "nvToolsExt", "opencv", "boost/")
_LOOKALIKES = (
    dict.fromkeys("\u201c\u201d\uff02", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u2013\u2014\u2212", "-")
)


def _undefined(name: str) -> Advice | None:
    if name in _REMOVED.split():
        return "removed", {"name": name}
    if name in _HEADERS:
        return "needs-header", {"name": name, "header": _HEADERS[name]}
    by_shape = {_shape(known): known for known in _BUILT_IN.split()}
    if close := difflib.get_close_matches(_shape(name), by_shape, 1, 0.85):
        return "misspelt", {"name": name, "meant": by_shape[close[0]]}
    return None


def _shape(name: str) -> str:
    return name.lower().replace("_", "")


def _pasted(character: str) -> Advice:
    plain = _LOOKALIKES.get(character) or unicodedata.normalize("NFKC", character)
    name = unicodedata.name(character, "special character").lower()
    return "pasted", {"name": name, "code_point": f"{ord(character):04X}", "plain": plain}


def _host_call(name: str) -> Advice:
    if name == "cudaDeviceSynchronize":
        return "device-synchronize", {}
    return "cout" if name.startswith("std::") and "operator <<" in name else "host-call", {"name": name}


_RULES: list[tuple[str, Callable[[str], Advice | None]]] = [
    (
        r"^(\S+): (?:No such file or directory|Permission denied)",
        lambda name: ("missing-header", {"name": name, "is_library": name.startswith(_NOT_INSTALLED)}),
    ),
    (r"extended character (.) is not valid", _pasted),
    (r'calling a (?:constexpr )?__host__ function\("([^("]+)', _host_call),
    (r'identifier "(\w+)" is undefined$', _undefined),
    (r"^(texture) is not a template", _undefined),
    (r"(kernel launch from __device__ or __global__ functions requires)", lambda _: ("needs-rdc", {})),
    (r"(const uint3|const dim3)", lambda _: ("without-axis", {})),
    (r"too much shared data \((0x[0-9a-f]+) bytes", lambda size: ("too-much-shared", {"size": int(size, 16)})),
    (r"Unresolved extern function '(\w+)'", lambda symbol: ("unresolved", {"name": demangle(symbol)})),
    (r"undefined reference to `(main)'", lambda _: ("no-main", {})),
    (r"multiple definition of `(.+)'", lambda symbol: ("defined-twice", {"name": demangle(symbol)})),
    (r"Multiple definition of '(\w+)'", lambda symbol: ("defined-twice", {"name": demangle(symbol)})),
    (r"Undefined reference to '(\w+)'", lambda symbol: ("unresolved", {"name": demangle(symbol)})),
    (r"undefined reference to `(.+)'", lambda symbol: ("unresolved", {"name": demangle(symbol)})),
    (r"(relocation truncated)", lambda _: ("too-much-static", {})),
]


def _unfinished_line(lines: list[str], noticed_on: int) -> int:
    """The compiler notices at the next word, which is usually on the next line."""
    for number in range(min(noticed_on, len(lines)) - 1, 0, -1):
        if code := lines[number - 1].partition("//")[0].strip():
            is_complete = code.endswith((";", "{", "}", ",", ":", "*/", "else")) or re.match(
                r"#|(if|for|while)\b", code
            )
            return noticed_on if is_complete else number
    return noticed_on


def _macro_as_name(message: str, lines: list[str], line: int) -> Advice | None:
    if not message.startswith("expected ") or line > len(lines):
        return None
    macros = re.findall(r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+[\d(]", "\n".join(lines[: line - 1]), re.M)
    for name in re.findall(r"\b(?:int|unsigned|long|size_t|float|double)[ \t*]+(\w+)", lines[line - 1]):
        if name in macros:
            return "macro-as-name", {"name": name}
    return None


def advise(message: str, location: Location | None, sources: dict[str, str]) -> RawFinding:
    advice = next(
        (advice for pattern, rule in _RULES if (m := re.search(pattern, message)) and (advice := rule(m[1]))), None
    )
    file, line = location or (MAIN_FILE if MAIN_FILE in sources else next(iter(sources)), None)
    lines = sources[file].split("\n")
    # These votes get past the front end. Only ptxas refuses them, and it knows no source line.
    if "without '.sync'" in message:
        for number, text in enumerate(lines, 1):
            if vote := re.search(r"\b(__any|__all|__ballot)\s*\(", text.partition("//")[0]):
                advice, line = _undefined(vote[1]), number
                break
    if message == 'expected a ";"' and line:
        advice, line = ("semicolon", {}), _unfinished_line(lines, line)
    elif line and not advice:
        advice = _macro_as_name(message, lines, line)
    kind, facts = advice or ("other", {})
    if kind == "unresolved" and not line:  # The exercise calls it. Most often theirs has other parameters.
        name = re.split(r"::|\s", str(facts["name"]).partition("(")[0])[-1]
        near = ((path, at) for path, text in sources.items() if name and (at := line_defining(name, text)))
        file, line = next(near, (file, None))
        lines = sources[file].split("\n")
    return RawFinding.of(
        f"compile-error.{kind}", Location(file, min(line, len(lines))) if line else None, text=message, **facts
    )
