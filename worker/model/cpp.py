"""What can be told of C++ text without compiling it."""

import re

_COMMENT = r"//(?:\\\n|[^\n])*|/\*.*?(?:\*/|\Z)"
_LITERAL = (
    r"""R"(?P<mark>[^\s()\\]{0,16})\(.*?(?:\)(?P=mark)"|\Z)|"(?:\\.|[^"\\\n])*"?|(?<![\w'])'(?:\\.|[^'\\\n])*'?"""
)
_NOT_CODE = re.compile(rf"(?P<comment>{_COMMENT})|{_LITERAL}", re.S)
_IDENTIFIER = re.compile(r"\b[^\W\d]\w*")


def without_comments(text: str) -> str:
    """Every line and column stays where it was."""
    return _NOT_CODE.sub(lambda found: _blank(found) if found["comment"] else found[0], text)


def only_code(text: str) -> str:
    """Without its strings and characters either."""
    return _NOT_CODE.sub(_blank, text)


def identifiers(text: str) -> set[str]:
    return set(_IDENTIFIER.findall(only_code(text)))


def defines_main(text: str) -> bool:
    return bool(re.search(r"\bmain\s*\([^;{}]*\{", only_code(text)))


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])
