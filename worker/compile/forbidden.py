"""Finds the use of a forbidden library in the student's own files.

The preprocessed text is searched, so a macro hides nothing, and what `#if` leaves out does not count. Nor does an
`#include` alone, or a function that nothing calls, such as a check against the library in the student's own `main`.
"""

import re
from collections.abc import Collection, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from worker.compile.toolchain import CPU_SECONDS, MEMORY_MIB
from worker.compile.units import Build
from worker.exercise.settings import Library
from worker.model.cpp import only_code
from worker.model.errors import StudentError
from worker.model.findings import Code
from worker.model.raw_findings import RawFinding
from worker.model.source import Location

_NAMESPACES = ("thrust", "cub", "cooperative_groups")
_MARKER = re.compile(r'^# (\d+) "((?:\\.|[^"\\\n])*)".*\n', re.M)
_TOKEN = re.compile(r"\w+|::|\S")
_MAX_TOKENS = 2_000_000
_NOT_A_NAME = {"__attribute__", "__launch_bounds__", "alignas", "decltype"}


class _Token(NamedTuple):
    text: str
    location: Location


def refuse_forbidden(build: Build, libraries: Collection[Library], called: set[str]) -> None:
    """`called` has every name by which the exercise may reach the student's code. Raises StudentError."""
    own = "\n".join(build.sources.values())
    everything = "\n".join(file.text for unit in build.units for file in unit.files.values())
    if not (suspects := [each for each in sorted(libraries) if each in everything or "##" in own]):
        return
    declarations, room = list[list[_Token]](), _MAX_TOKENS
    for text in build.preprocessed():
        tokens = list(islice(_tokens(text, build.sources), room))
        if not (room := room - len(tokens)):
            raise StudentError(RawFinding.of("compile-error.over-limit", seconds=CPU_SECONDS, mib=MEMORY_MIB))
        declarations += _declarations(tokens)
    defined = {_function_name(each) for each in declarations if each and each[-1].text == "}"}
    uses = (use for each in _reached(declarations, called) for use in _uses(each, suspects, defined))
    if found := min(uses, default=None):
        raise StudentError(RawFinding.of("compile-error.forbidden", found[0], library=found[1], header=None))


def as_forbidden(finding: RawFinding, libraries: Collection[Library]) -> RawFinding:
    """What we lack of a forbidden library needs no review by staff: the student has to do without it anyway."""
    header = finding.facts.get("header")
    lacked = str(header or finding.facts.get("call")).lower() if finding.code is Code.UNSUPPORTED else ""
    if library := next((each for each in libraries if lacked.startswith(each)), None):
        return RawFinding.of("compile-error.forbidden", finding.location, library=library, header=header)
    return finding


def _tokens(preprocessed: str, files: Collection[str]) -> Iterator[_Token]:
    _, *parts = _MARKER.split(preprocessed)
    for first, file, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        for number, line in enumerate(only_code(text).split("\n") if file in files else (), int(first)):
            if not line.lstrip().startswith("#"):
                location = Location(file, number)
                yield from (_Token(word[0], location) for word in _TOKEN.finditer(line))


def _declarations(tokens: list[_Token]) -> Iterator[list[_Token]]:
    """Those outside every function and class."""
    start = depth = 0
    for position, (text, _) in enumerate(tokens):
        opens_scope = text == "{" and not depth and _is_scope([each.text for each in tokens[start:position]])
        depth = max(0, depth + (text == "{" and not opens_scope) - (text == "}"))
        if not depth and text in ("{", "}", ";"):
            yield tokens[start : position + 1]
            start = position + 1
    yield tokens[start:]


def _is_scope(head: list[str]) -> bool:
    return "namespace" in head[:2] or head == ["extern"]


def _function_name(declaration: list[_Token]) -> str | None:
    """None for all but a function that only its name can reach."""
    words, depth = [each.text for each in declaration], 0
    for position, word in enumerate(words):
        if word in ("{", "=", "operator", "constructor", "destructor"):
            break
        if word == "(" and not depth and position and words[position - 1] not in _NOT_A_NAME:
            is_member = words[position - 2] in ("::", "~")
            is_prototype = words[-1] == ";" and words[0] == "void"
            return words[position - 1] if not is_member and (words[-1] == "}" or is_prototype) else None
        depth += (word == "(") - (word == ")")
    return None


def _reached(declarations: list[list[_Token]], called: set[str]) -> Iterator[list[_Token]]:
    functions: dict[str | None, list[list[_Token]]] = {}
    for each in declarations:
        functions.setdefault(_function_name(each), []).append(each)
    pending: list[str | None] = [None, *called]
    while pending:
        for declaration in functions.pop(pending.pop(), ()):
            yield declaration
            pending += {token.text for token in declaration} & functions.keys()


def _uses(
    declaration: list[_Token], libraries: list[Library], defined: set[str | None]
) -> Iterator[tuple[Location, str]]:
    is_directive = "namespace" in (token.text for token in declaration)
    for (text, location), (following, _) in pairwise(declaration):
        for library in libraries:
            if library in _NAMESPACES:
                is_used = text == library and (following == "::" or (is_directive and following == ";"))
            else:
                is_used = (
                    following == "(" and text not in defined and bool(re.fullmatch(rf"{library}(?:[A-Z_]\w*)?", text))
                )
            if is_used:
                yield location, library
