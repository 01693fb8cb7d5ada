"""From PTX text to a module."""

import math
import re
from collections.abc import Sequence

from worker.model.source import MAIN_FILE, Location, locate
from worker.ptx.syntax import (
    Author,
    Function,
    Instruction,
    Literal,
    Module,
    Name,
    Operand,
    PtxVariable,
    Reference,
    Scope,
    Unit,
)
from worker.ptx.tokens import PtxSyntaxError, Tokens

_SECTION = re.compile(r"^[ \t]*\.section[ \t]+(\.\w+)\s*\{([^}]*)\}", re.M)
_FILE = re.compile(r'^[ \t]*\.file[ \t]+(\d{1,9})[ \t]+"([^"\n]*)"', re.M)
_UNIT = re.compile(r"^(?=\.version\b)", re.M)
_DEBUG = re.compile(r"^\.target .*debug", re.M)
_LIBRARY = re.compile(r"/(cub|cuda|thrust)/|/cooperative_groups")
_LOCATION = re.compile(r"(?:\.loc|inlined_at)\s+(\d{1,9})\s+(\d{1,9})")
_TYPE = re.compile(r"\.(?:[bsuf]|bf)(8|16|32|64|128)(x2)?")
_SPACES = {".reg", ".param", ".local", ".shared", ".global", ".const"}
_LINKAGE = {".visible", ".extern", ".weak", ".common"}
_MAX_SCOPES = 64


def parse(text: str, files: Sequence[str] = (MAIN_FILE,)) -> Module:
    """`files` are the student's. The text may be that of several units, whose private names must differ."""
    scope, functions = Scope(None), dict[str, Function]()
    units = tuple(_parse_unit(each, files, scope, functions) for each in _UNIT.split(text))
    return Module(scope, functions, units, bool(_DEBUG.search(text)))


def _parse_unit(text: str, files: Sequence[str], scope: Scope, functions: dict[str, Function]) -> Unit:
    sections: dict[str, str] = {}
    for name, body in _SECTION.findall(text):
        sections[name] = sections.get(name, "") + body
    text = _SECTION.sub("", text)
    paths = {int(number): _unescaped(path) for number, path in _FILE.findall(text)}
    students = {number: first.file for number, path in paths.items() if (first := locate(path, 1, files))}
    libraries = [number for number, path in paths.items() if _LIBRARY.search(path.rpartition("/include")[2])]
    authors = dict.fromkeys(libraries, Author.LIBRARY) | dict.fromkeys(students, Author.STUDENT)
    _Parser(Tokens(text), authors, students, scope, functions).module()
    return Unit(sections, students)


def _unescaped(path: str) -> str:
    """nvcc writes each byte of a name that is not ASCII in octal."""
    return re.sub(rb"\\([0-3][0-7]{2})", lambda byte: bytes([int(byte[1], 8)]), path.encode()).decode(errors="replace")


class _Parser:
    def __init__(
        self,
        tokens: Tokens,
        authors: dict[int, Author],
        students: dict[int, str],
        scope: Scope,
        functions: dict[str, Function],
    ) -> None:
        self._tokens, self._authors, self._students = tokens, authors, students
        self._location: Location | None = None
        self._author = Author.CALLER
        self.globals, self.functions = scope, functions

    def module(self) -> None:
        tokens = self._tokens
        while token := tokens.peek():
            if token in (".entry", ".func"):
                function = self._function()
                if function.body is not None or function.name not in self.functions:
                    self.functions[function.name] = function
            elif token == ".extern" and tokens.peek(1) in _SPACES:
                tokens.next()
                self._declaration(declared := Scope(None))
                for name, variable in declared.variables.items():  # Another unit may have defined it.
                    self.globals.variables.setdefault(name, variable)
            elif token in _SPACES:
                self._declaration(self.globals)
            elif token in _LINKAGE or token == ";" or len(token.split()) > 1:
                tokens.next()
            else:
                tokens.skip_past(";")

    def _function(self) -> Function:
        tokens, scope = self._tokens, Scope(self.globals)
        is_kernel = tokens.next() == ".entry"
        results = self._parameters(scope)
        name = tokens.next()
        parameters = self._parameters(scope)
        max_threads = None
        while (token := tokens.next()) not in ("{", ";"):
            if token == ".maxntid":
                extents = [tokens.integer()]
                while tokens.accept(","):
                    extents.append(tokens.integer())
                max_threads = math.prod(extents)
        body: list[Instruction] = []
        if token == "{":
            self._location, self._author = None, Author.CALLER
            self._block(scope, body, 0)
        return Function(name, is_kernel, parameters, results, tuple(body) if token == "{" else None, max_threads)

    def _parameters(self, scope: Scope) -> tuple[PtxVariable, ...]:
        found = []
        if self._tokens.accept("("):
            while not self._tokens.accept(")"):
                found.append(self._declarator(scope, *self._qualifiers()))
                self._tokens.accept(",")
        return tuple(found)

    def _block(self, scope: Scope, body: list[Instruction], depth: int) -> None:
        if depth > _MAX_SCOPES:
            raise PtxSyntaxError("scopes are nested too deeply")
        tokens = self._tokens
        while not tokens.accept("}"):
            token = tokens.peek()
            if token in _SPACES:
                self._declaration(scope)
            elif tokens.accept("{"):
                self._block(Scope(scope), body, depth + 1)
            elif token.startswith(".loc"):
                self._locate(tokens.next())
            elif token.startswith((".", ";")):
                tokens.skip_past(";")
            elif tokens.peek(1) == ":":
                tokens.position += 2
                if tokens.accept(".branchtargets"):
                    scope.tables[token] = tuple(label for label in tokens.skip_past(";") if label != ",")
                else:
                    scope.labels[token] = len(body)
            else:
                body.append(self._instruction(scope))

    def _locate(self, directive: str) -> None:
        # Innermost first. Under -G, inlined code names no caller, so the last line seen has to stand.
        places = [(int(file), int(number)) for file, number in _LOCATION.findall(directive) if int(number)]
        own = (Location(self._students[file], number) for file, number in places if file in self._students)
        self._location = next(own, self._location)
        self._author = next((self._authors[file] for file, _ in places if file in self._authors), self._author)

    def _instruction(self, scope: Scope) -> Instruction:
        tokens = self._tokens
        guard = Name(negated=tokens.accept("!"), text=tokens.next()) if tokens.accept("@") else None
        name = tokens.next()
        while tokens.peek().startswith("."):
            name += tokens.next()
        start = tokens.position
        operands: tuple[Operand, ...] | None
        try:
            operands = tokens.operands(";")
        except PtxSyntaxError:
            tokens.position, operands = start, None
            tokens.skip_past(";")
        return Instruction(name, operands, guard, scope, self._location, self._author)

    def _declaration(self, scope: Scope) -> None:
        qualifiers = self._qualifiers()
        self._declarator(scope, *qualifiers)
        while self._tokens.accept(","):
            self._declarator(scope, *qualifiers)
        self._tokens.expect(";")

    def _qualifiers(self) -> tuple[str, int, int, bool, int, bool]:
        tokens = self._tokens
        space, bits, lanes, is_float, alignment = tokens.next()[1:], 64, 1, False, 0
        is_pointer = is_managed = False
        while tokens.peek().startswith("."):
            token = tokens.next()
            if token == ".align":
                # After `.ptr` it is that of what the parameter points at.
                stated = tokens.integer()
                alignment = alignment if is_pointer else stated
            elif token == ".ptr":
                is_pointer = True
            elif token == ".attribute":
                is_managed = ".managed" in tokens.skip_past(")")
            elif token in (".v2", ".v4"):
                lanes = int(token[2])
            elif token == ".pred":
                bits = 1
            elif match := _TYPE.fullmatch(token):
                bits, is_float = int(match[1]) * (2 if match[2] else 1), token[1] == "f"
        return space, bits, lanes, is_float, alignment or bits // 8, is_managed

    def _declarator(
        self, scope: Scope, space: str, bits: int, lanes: int, is_float: bool, alignment: int, is_managed: bool
    ) -> PtxVariable:
        tokens = self._tokens
        name, count, names = tokens.next(), None if lanes == 1 else lanes, scope.variables
        if tokens.accept("<"):
            tokens.skip_past(">")
            names = scope.ranges
        while tokens.accept("["):
            count = (count or 1) * (0 if tokens.peek() == "]" else tokens.integer())
            tokens.expect("]")
        initial = self._initialiser() if tokens.accept("=") else ()
        names[name] = PtxVariable(
            name, space, bits, len(initial) if count == 0 else count, initial, is_float, alignment, is_managed
        )
        return names[name]

    def _initialiser(self) -> tuple[Literal | Reference, ...]:
        tokens = self._tokens
        values: list[Literal | Reference] = []
        while tokens.peek() != ";":
            if tokens.peek() in ("{", "}", ","):
                tokens.next()
            elif tokens.peek()[:1].isdigit() and tokens.peek(1) == "(":
                byte = (tokens.integer().bit_length() - 1) // 8
                tokens.expect("(")
                values.append(Reference(self._referred(), byte))
                tokens.expect(")")
            elif tokens.peek()[:1].isdigit() or tokens.peek() == "-":
                values.append(tokens.literal())
            else:
                values.append(Reference(self._referred()))
        return tuple(values)

    def _referred(self) -> Name:
        tokens = self._tokens
        name = tokens.next()
        if name == "generic" and tokens.accept("("):
            name = tokens.next()
            tokens.expect(")")
        return Name(name, tokens.integer() if tokens.accept("+") else 0)
