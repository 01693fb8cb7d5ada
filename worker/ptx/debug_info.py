"""The names and types that the student wrote, from a -G build's debug information."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from worker.model.source import Location
from worker.ptx.dwarf import Entry, Section, read_entries
from worker.ptx.syntax import Module, Unit
from worker.ptx.tokens import PtxSyntaxError

_ARRAY, _CLASS, _PARAMETER, _MEMBER, _POINTER, _REFERENCE, _STRUCT = 0x01, 0x02, 0x05, 0x0D, 0x0F, 0x10, 0x13
_BASE, _SUBPROGRAM, _VARIABLE, _RVALUE_REFERENCE = 0x24, 0x2E, 0x34, 0x42
_ENUM = 0x04
_TRANSPARENT = {0x16, 0x26, 0x35, 0x37}  # typedef, const, volatile, restrict
_LOCATION, _NAME, _BYTE_SIZE, _UPPER_BOUND, _ABSTRACT_ORIGIN, _COUNT = 0x02, 0x03, 0x0B, 0x2F, 0x31, 0x37
_MEMBER_LOCATION, _DECL_FILE, _DECL_LINE, _TYPE, _LINKAGE_NAME = 0x38, 0x3A, 0x3B, 0x49, 0x2007
_OP_ADDR, _OP_PLUS_UCONST, _OP_REGX = 0x03, 0x23, 0x90


@dataclass(frozen=True)
class Type:
    name: str
    """Without typedefs and qualifiers."""
    size: int
    is_scalar: bool = False
    element: Type | None = None
    members: tuple[tuple[int, str, Type], ...] = ()
    target: Type | None = None
    """What a pointer points at."""
    is_enum: bool = False
    aliases: tuple[str, ...] = field(default=(), compare=False)
    """Its spellings through typedefs, the outermost last."""
    alignment: int = 1
    """Where the source asks for one."""
    is_trivial: bool = True
    """It has no destructor or copy constructor of its own. Only host code is asked."""

    @property
    def spelling(self) -> str:
        return self.aliases[-1] if self.aliases and self.name.startswith("?") else self.name

    def called(self, alias: str) -> Type:
        return replace(self, aliases=(*self.aliases, alias)) if alias else self

    def pointer(self, mark: str) -> Type:
        """`mark` is `*` or `&`."""
        aliases = tuple(f"{alias} {mark}" for alias in self.aliases)
        return Type(f"{self.name} {mark}", 8, is_scalar=True, target=self, aliases=aliases)

    def array(self, count: int) -> Type:
        return Type(f"{self.name}[]", self.size * count, element=self, aliases=self.aliases, alignment=self.alignment)

    @property
    def innermost(self) -> Type:
        return self.element.innermost if self.element else self

    @property
    def dimensions(self) -> list[tuple[int, int]]:
        """The stride and the extent of each, from the outermost."""
        row = self.element
        return [(row.size, self.size // row.size), *row.dimensions] if row and row.size else []

    def pointers(self, offset: int = 0) -> Iterator[tuple[int, Type]]:
        """Where each pointer lies in a value of this type, and what it points at."""
        if self.target:
            yield offset, self.target
        for start, _, member in self.members:
            yield from member.pointers(offset + start)

    def path(self, offset: int) -> str:
        """What follows the variable's name in the expression for this byte, such as `[2][5].x`."""
        if self.element and self.element.size:
            index, rest = divmod(offset, self.element.size)
            return f"[{index}]{self.element.path(rest)}"
        for start, name, member in self.members:
            if start <= offset < start + member.size and not name.startswith("_"):
                return f".{name}{member.path(offset - start)}"
        return ""


@dataclass(frozen=True)
class Declaration:
    name: str
    type: Type
    location: Location | None = None
    is_unused: bool = False
    """A parameter that no code reads, of which only the size is known."""


class DebugInfo:
    """Covers what the student declared, and every kernel's parameters. It is empty for an optimised build."""

    def __init__(self, module: Module) -> None:
        self.parameters: dict[str, list[Declaration]] = {}
        """By the function's symbol."""
        self.symbols: dict[str, dict[int, Declaration]] = defaultdict(dict)
        """By symbol and offset: a function's local variables all lie in one depot."""
        self.registers: dict[tuple[str, str], Declaration] = {}
        """By the function's symbol and the register's name."""
        self._kernels = {name for name, function in module.functions.items() if function.is_kernel}
        for unit in reversed(module.units) if module.is_debug else ():
            if ".debug_info" in unit.sections:
                self._read(unit)

    def _read(self, unit: Unit) -> None:
        self._students = unit.student_files
        self._types: dict[int, Type] = {}
        try:
            self._info, self._lists, abbreviations = (
                Section(unit.sections.get(name, "")) for name in (".debug_info", ".debug_loc", ".debug_abbrev")
            )
            self._entries = read_entries(self._info, abbreviations)
            self._visit(next(iter(self._entries.values())), "")
        except (LookupError, ValueError, OverflowError, StopIteration, RecursionError):
            raise PtxSyntaxError("the debug sections are damaged") from None

    def _visit(self, entry: Entry, function: str) -> None:
        origin = self._origin(entry)
        if entry.tag == _SUBPROGRAM:
            function = origin.strings.get(_LINKAGE_NAME) or origin.strings.get(_NAME, "")
            if origin.numbers.get(_DECL_FILE) in self._students or function in self._kernels:
                self.parameters[function] = [self._declared(c) for c in entry.children if c.tag == _PARAMETER]
        elif entry.tag in (_VARIABLE, _PARAMETER) and origin.numbers.get(_DECL_FILE) in self._students:
            for section in self._expressions(entry):
                self._place(section, self._declared(entry), function)
        for child in entry.children:
            self._visit(child, function)

    def _origin(self, entry: Entry) -> Entry:
        return self._entries.get(entry.numbers.get(_ABSTRACT_ORIGIN, -1), entry)

    def _declared(self, entry: Entry) -> Declaration:
        entry = self._origin(entry)
        file, number = self._students.get(entry.numbers.get(_DECL_FILE, -1)), entry.numbers.get(_DECL_LINE)
        return Declaration(
            entry.strings.get(_NAME, ""), self._type_of(entry), Location(file, number) if file and number else None
        )

    def _expressions(self, entry: Entry) -> Iterator[Section]:
        """A section positioned at each of the variable's locations in turn."""
        if _LOCATION in entry.blocks:
            self._info.position = entry.blocks[_LOCATION]
            yield self._info
        elif _LOCATION in entry.numbers:
            lists, position = self._lists, entry.numbers[_LOCATION]
            while position in lists.symbols:
                lists.position = position + 16
                position += 18 + lists.fixed(2)
                yield lists

    def _place(self, section: Section, declared: Declaration, function: str) -> None:
        operation = section.fixed(1)
        if operation == _OP_REGX:  # NVIDIA packs the register's name into its number.
            number = section.leb128()
            name = number.to_bytes(math.ceil(number.bit_length() / 8), "big").decode(errors="replace")
            self.registers.setdefault((function, name), declared)
        elif operation == _OP_ADDR and (symbol := section.symbols.get(section.position)):
            section.take(8)
            in_depot = symbol.startswith("__local_depot") and section.fixed(1) == _OP_PLUS_UCONST
            self.symbols[symbol][section.leb128() if in_depot else 0] = declared

    def _type_of(self, holder: Entry) -> Type:
        offset = holder.numbers.get(_TYPE, -1)
        if offset not in self._entries:
            return Type("void", 0)
        if offset not in self._types:
            entry = self._entries[offset]
            # A struct may hold a pointer to itself.
            self._types[offset] = Type(entry.strings.get(_NAME, "?"), entry.numbers.get(_BYTE_SIZE, 0))
            self._types[offset] = self._read_type(entry, self._types[offset])
        return self._types[offset]

    def _read_type(self, entry: Entry, plain: Type) -> Type:
        if entry.tag in _TRANSPARENT:
            return self._type_of(entry).called(entry.strings.get(_NAME, ""))
        if entry.tag in (_POINTER, _REFERENCE, _RVALUE_REFERENCE):
            return self._type_of(entry).pointer("*" if entry.tag == _POINTER else "&")
        if entry.tag == _ARRAY:
            array = self._type_of(entry)
            for extent in reversed(entry.children):
                array = array.array(extent.numbers.get(_COUNT, extent.numbers.get(_UPPER_BOUND, -1) + 1))
            return array
        if entry.tag in (_STRUCT, _CLASS):
            fields = [child for child in entry.children if child.tag == _MEMBER and _MEMBER_LOCATION in child.blocks]
            members = tuple((self._member_offset(f), f.strings.get(_NAME, "_"), self._type_of(f)) for f in fields)
            return Type(plain.name, plain.size, members=members)
        return Type(plain.name, plain.size, is_scalar=entry.tag == _BASE, is_enum=entry.tag == _ENUM)

    def _member_offset(self, member: Entry) -> int:
        resume, self._info.position = self._info.position, member.blocks[_MEMBER_LOCATION] + 1
        offset = self._info.leb128()
        self._info.position = resume
        return offset
