"""Reads the declaration of a kernel or a host function, as it would be pasted from a header."""

import re
from functools import lru_cache
from typing import NamedTuple

from worker.model.cpp import only_code

_NESTED = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
_DECORATION = re.compile(
    rf"\b(?:__launch_bounds__|__maxnreg__|__attribute__|__declspec|noexcept)\s*\({_NESTED}\)|\[\[.*?\]\]"
    r"|\b(?:extern|static|inline|noexcept|__host__|__noinline__|__forceinline__|__grid_constant__|register)\b"
)
_DECLARATION = re.compile(
    rf"(?P<result>[^()]*?)\s*(?:\w+\s*::\s*)*\b(?P<name>[A-Za-z_]\w*)\s*\((?P<list>{_NESTED})\)(?P<rest>.*)"
)
_TO_ARRAY = re.compile(r"\(\s*\*([\w\s]*)\)\s*(?:\[[^\]]*\]\s*)+$")
_TYPE = re.compile(r"[\w\s:<>,]*\w[\s>]*(?:[*&][\w\s]*)*")
_QUALIFIERS = {"const", "volatile", "restrict", "__restrict", "__restrict__", "struct", "enum", "class", "union"}
_KEYWORDS = {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"}
_WRAP_IT = "Have a file in private/ define a plainer signature, and call the student's code"


class Parameter(NamedTuple):
    type: str
    """As it is written, with an array as a pointer."""
    name: str


class Signature(NamedTuple):
    is_kernel: bool
    result: str
    name: str
    parameters: tuple[Parameter, ...]


@lru_cache(maxsize=256)
def read_signature(text: str) -> Signature:
    """Raises ValueError, which says which part is refused and why."""
    code = " ".join(_DECORATION.sub(" ", only_code(text)).split()).strip("{}; ")
    if re.match(r"template\b", code):
        raise ValueError(f"a template has no code until something uses it. {_WRAP_IT}")
    if not (found := _DECLARATION.fullmatch(code)):
        raise ValueError("write it as `__global__ void name(type name, ...)`; for host code, leave out `__global__`")
    words, name, rest = re.findall(r"\w+|\S", found["result"]), found["name"], found["rest"].strip()
    if "__device__" in words and "__host__" not in text:
        raise ValueError(f"`{name}` is a `__device__` function, which only a kernel can call. {_WRAP_IT}")
    result = " ".join(re.sub(r"__global__|__device__", " ", found["result"]).split())
    if result == "auto" and rest.startswith("->"):
        result, rest = rest.removeprefix("->").strip(), ""
    if rest == "const":
        raise ValueError(f"`{name}` is a member of a class, and there is no object to call it on. {_WRAP_IT}")
    if rest:
        raise ValueError(f"`{rest}` follows the parameters. Give one declaration, without its body")
    _check_result(result, name, is_kernel="__global__" in words)
    listed = [] if found["list"].strip() in ("", "void") else _split(found["list"])
    parameters = tuple(_parameter(each.strip(), number) for number, each in enumerate(listed, 1))
    return Signature("__global__" in words, result, name, parameters)


def _check_result(result: str, name: str, *, is_kernel: bool) -> None:
    if not result or result == "auto":
        raise ValueError(f"`{name}` has no return type. Write `void` if it returns nothing")
    if is_kernel and result != "void":
        raise ValueError(f"the kernel returns `{result}`, and a `__global__` function can only return `void`")
    if re.search(r"[*&]", result):
        raise ValueError(f"it returns `{result}`, and a harness cannot tell how much lies there. {_WRAP_IT}")
    _refuse_library_class(result, "it returns")


def _split(listed: str) -> list[str]:
    parts, depth = [""], 0
    for character in listed:
        is_default = "=" in parts[-1]  # There, `<` may be an operator.
        depth += (character in "([{" + "<" * (not is_default)) - (character in ")]}" + ">" * (not is_default))
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def _parameter(written: str, number: int) -> Parameter:
    text, part = _TO_ARRAY.sub(r"*\1", written.partition("=")[0].strip()), f"parameter {number}"
    if not text:
        raise ValueError(f"{part} is empty. Is there a comma too many?")
    if "..." in text:
        raise ValueError(f"{part} is `...`, and a harness must know the type of each argument")
    if "(" in re.sub(r"\[[^\]]*\]", "", text):
        raise ValueError(f"{part}, `{written}`, is a function or a reference to an array. {_WRAP_IT}")
    text, arrays = re.subn(r"(?:\s*\[[^\]]*\])+$", "", text)
    *before, last = re.findall(r"\w+|::|\S", text) or [""]
    has_type = any(word.isidentifier() and word not in _QUALIFIERS for word in before) and before[-1] != "::"
    is_named = has_type and last.isidentifier() and last not in _KEYWORDS | _QUALIFIERS
    c_type = (text.removesuffix(last).strip() if is_named else text) + " *" * arrays
    if not _TYPE.fullmatch(c_type) or c_type == "void":
        raise ValueError(f"{part}, `{written}`, is no type with a name")
    if "*" not in c_type:
        _refuse_library_class(c_type, f"{part} is")
    return Parameter(c_type, last if is_named else part)


def _refuse_library_class(c_type: str, what: str) -> None:
    if re.search(
        r"\b(?:std::|thrust::)?(?:string\b|(?:host_|device_)?vector\s*<|function\s*<|(?:unique|shared)_ptr\s*<)", c_type
    ):
        raise ValueError(f"{what} `{c_type}`, which only C++ can build or read. {_WRAP_IT}")
    if re.search(r"\blong\s+double\b", c_type):
        raise ValueError(f"{what} `long double`, which a GPU does not have. Use `double`")
