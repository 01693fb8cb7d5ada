"""What can be told of C++ text without compiling it."""

import re
from collections import Counter

_COMMENT = r"//(?:\\\n|[^\n])*|/\*.*?(?:\*/|\Z)"
_LITERAL = (
    r"""R"(?P<mark>[^\s()\\]{0,16})\(.*?(?:\)(?P=mark)"|\Z)|"(?:\\.|[^"\\\n])*"?|(?<![\w'])'(?:\\.|[^'\\\n])*'?"""
)
_NOT_CODE = re.compile(rf"(?P<comment>{_COMMENT})|{_LITERAL}", re.S)
_IDENTIFIER = re.compile(r"\b[^\W\d]\w*")
_ALIASES = [
    re.compile(r"\btypedef\s+(?P<type>[\w\s:]+[\s*]+)(?P<name>\w+)\s*;"),
    re.compile(r"\busing\s+(?P<name>\w+)\s*=\s*(?P<type>[\w\s:*]+);"),
    re.compile(r"^[ \t]*#[ \t]*define[ \t]+(?P<name>\w+)[ \t]+(?P<type>[A-Za-z_][\w \t:*]*)$", re.M),
]


def without_comments(text: str) -> str:
    """Every line and column stays where it was."""
    return _NOT_CODE.sub(lambda found: _blank(found) if found["comment"] else found[0], text)


def only_code(text: str) -> str:
    """Without its strings and characters either."""
    return _NOT_CODE.sub(_blank, text)


def identifiers(text: str) -> set[str]:
    return set(_IDENTIFIER.findall(only_code(text)))


def type_aliases(text: str) -> dict[str, str]:
    """What each plain `typedef`, `using` or `#define` of a type stands for. A name with two meanings is left out."""
    code = only_code(text)
    found = {(each["name"], " ".join(each["type"].split())) for form in _ALIASES for each in form.finditer(code)}
    counts = Counter(name for name, _ in found)
    return {name: c_type for name, c_type in sorted(found) if counts[name] == 1 and name not in c_type.split()}


def line_defining(name: str, text: str) -> int | None:
    """Of the first function of that name."""
    found = re.search(rf"\b{re.escape(name)}\s*\([^;{{}}]{{0,2000}}\{{", code := only_code(text))
    return code.count("\n", 0, found.start()) + 1 if found else None


def defines_main(text: str) -> bool:
    return line_defining("main", text) is not None


def with_main_renamed(text: str, name: str) -> str:
    """It gains the `return 0` that only `main` may leave out. Every line stays where it was."""
    code = only_code(text)
    if not (found := re.search(r"\bint\s+(main)\s*\([^;{}]{0,2000}\{", code)):
        return text
    depth = 1
    for brace in re.compile("[{}]").finditer(code, found.end()):
        if not (depth := depth + (1 if brace[0] == "{" else -1)):
            (start, end), last = found.span(1), brace.start()
            return f"{text[:start]}{name}{text[end:last]}; return 0;{text[last:]}"
    return text


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])
