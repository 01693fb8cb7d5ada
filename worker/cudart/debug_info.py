"""The functions and lines of the student's linked program, from its DWARF."""

import io
import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any, cast

from worker.model.source import Location, locate
from worker.ptx.debug_info import Declaration, Type

_SUFFIXES = {"DW_TAG_pointer_type": "*", "DW_TAG_reference_type": "&", "DW_TAG_rvalue_reference_type": "&"}
_TRANSPARENT = {"DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type"}
_RECORDS = {"DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type"}
_OWN_UNIT = re.compile(r"unit\d+\.")
_ATOMICS_HEADER = re.compile(r"/(?:atomic|bits/atomic_base\.h|cuda/std/__atomic/.*)$")
_LIBRARIES = {"std", "__gnu_cxx", "cub", "thrust", "cuda"}


@dataclass(frozen=True)
class HostFunction:
    name: str
    location: Location | None
    address: int
    """0 for one that has no code in the program."""
    parameters: list[Declaration]
    is_plain: bool
    """It is outside every namespace."""
    result: Type


class HostDebugInfo:
    def __init__(self, program: Path, own_files: Sequence[str]) -> None:
        from elftools.elf.elffile import ELFFile  # Slow to import, and of no use to a kernel exercise.

        elf = ELFFile(io.BytesIO(program.read_bytes()))
        dwarf = elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
        self.start: int = elf["e_entry"]
        states: list[tuple[int, bool, Location | None, bool]] = []
        self._units: list[tuple[Any, dict[int, str]]] = []
        # The program's own come first. Our runtime has none, and a system's static libraries may have hundreds.
        for unit in takewhile(lambda each: _OWN_UNIT.search(_name(each.get_top_DIE())), dwarf.iter_CUs()):
            self._unit, table = unit, cast(Any, dwarf.line_program_for_CU(unit))
            files = enumerate(table["file_entry"], start=table["version"] < 5)
            folders = [b""] * (table["version"] < 5) + list(table["include_directory"])
            paths = {number: os.fsdecode(folders[file.dir_index] + b"/" + file.name) for number, file in files}
            self._own = {number: first.file for number, path in paths.items() if (first := locate(path, 1, own_files))}
            self._units.append((unit, self._own))
            atomics = {number for number, path in paths.items() if _ATOMICS_HEADER.search(path)}
            rows = (entry.state for entry in table.get_entries() if entry.state) if self._own else ()
            # Optimised code may have a row of no length at its very end, whose line must not spread to what follows.
            states += [
                (s.address, False, None, False)
                if s.end_sequence
                else (s.address, True, self._locate(s.file, s.line), s.file in atomics)
                for s in _last_at_each_address(rows)
            ]
        states.sort(key=lambda state: state[:2])
        self._addresses = [address for address, *_ in states]
        self._locations = [location for _, _, location, _ in states]
        self._atomic_rows = {row for row, (*_, is_atomic) in enumerate(states, 1) if is_atomic}

    def locations(self, addresses: Iterable[int]) -> tuple[Location, ...]:
        """Those of the student's lines that these addresses lie in, in the same order."""
        rows = (bisect_right(self._addresses, address) for address in addresses)
        return tuple(dict.fromkeys(found for row in rows if row and (found := self._locations[row - 1])))

    def is_in_atomics_header(self, address: int) -> bool:
        """Of the C++ library or of libcu++."""
        return bisect_right(self._addresses, address) in self._atomic_rows

    def functions(self, wanted: str) -> list[HostFunction]:
        """Those that the student's files define, and any with this name, members of classes aside."""
        found = []
        for unit, own in self._units:
            self._unit, self._own = unit, own
            found += self._in_unit(wanted)
        return found

    def _in_unit(self, wanted: str) -> list[HostFunction]:
        found = []
        for entry in _subprograms(self._unit.get_top_DIE()):
            # Under `#pragma GCC optimize`, the code may be described apart from its source, and lie in pieces.
            written = _follow(entry, "DW_AT_abstract_origin") or entry
            declaration = _follow(written, "DW_AT_specification") or written
            file = _value(written, "DW_AT_decl_file") or _value(declaration, "DW_AT_decl_file")
            if _value(entry, "DW_AT_declaration") or not (_name(declaration) == wanted or self._locate(file, 1)):
                continue
            scope = declaration.get_parent().tag
            if scope in ("DW_TAG_compile_unit", "DW_TAG_namespace"):
                name, location = _name(declaration), self._locate(file, _value(written, "DW_AT_decl_line"))
                taken = (each for each in written.iter_children() if each.tag == "DW_TAG_formal_parameter")
                parameters = [self._declared(each, name == wanted) for each in taken]
                result = _type_of(written if _value(written, "DW_AT_type") else declaration, name == wanted)
                is_plain = scope == "DW_TAG_compile_unit"
                found.append(HostFunction(name, location, self._start(entry), parameters, is_plain, result))
        return found

    def _locate(self, file: int, number: int | None) -> Location | None:
        return Location(self._own[file], number) if number and file in self._own else None

    def _declared(self, parameter: Any, in_full: bool) -> Declaration:
        where = self._locate(_value(parameter, "DW_AT_decl_file"), _value(parameter, "DW_AT_decl_line"))
        return Declaration(_name(parameter), _type_of(parameter, in_full), where)

    def _start(self, function: Any) -> int:
        """0 for one that has no code."""
        if (ranges := _value(function, "DW_AT_ranges")) is None:
            return int(_value(function, "DW_AT_low_pc") or 0)
        lists: Any = self._unit.dwarfinfo.range_lists()
        return int(lists.get_range_list_at_offset(ranges, cu=self._unit)[0].begin_offset)


def _last_at_each_address(rows: Iterable[Any]) -> Iterator[Any]:
    listed: list[Any] = [*rows, None]
    for row, following in pairwise(listed):
        if row.end_sequence or not following or following.address != row.address:
            yield row


def _subprograms(scope: Any) -> Iterator[Any]:
    for entry in scope.iter_children():
        if entry.tag == "DW_TAG_subprogram":
            yield entry
        elif entry.tag == "DW_TAG_namespace" and _name(entry) not in _LIBRARIES:
            yield from _subprograms(entry)


def _value(entry: Any, attribute: str) -> Any:
    return entry.attributes[attribute].value if attribute in entry.attributes else None


def _follow(entry: Any, attribute: str) -> Any:
    return entry.get_DIE_from_attribute(attribute) if attribute in entry.attributes else None


def _name(entry: Any) -> str:
    return bytes(_value(entry, "DW_AT_name") or b"").decode(errors="replace")


def _type_of(holder: Any, in_full: bool) -> Type:
    """`in_full` is with the members of a struct, unless only a pointer leads to it."""
    entry = _follow(holder, "DW_AT_type")
    if entry is None:
        return Type("void", 0)
    if entry.tag in _TRANSPARENT:
        return _type_of(entry, in_full).called(_name(entry))
    if mark := _SUFFIXES.get(entry.tag):
        return _type_of(entry, in_full and mark == "&" and holder.tag != "DW_TAG_member").pointer(mark)
    if entry.tag == "DW_TAG_array_type":
        array = _type_of(entry, in_full)
        for extent in reversed(list(entry.iter_children())):
            array = array.array(bound + 1 if isinstance(bound := _value(extent, "DW_AT_upper_bound"), int) else 0)
        return array
    is_scalar, is_enum = entry.tag == "DW_TAG_base_type", entry.tag == "DW_TAG_enumeration_type"
    plain = Type(_name(entry) or "?", _value(entry, "DW_AT_byte_size") or 0, is_scalar=is_scalar, is_enum=is_enum)
    return _with_members(plain, entry) if in_full and entry.tag in _RECORDS else plain


def _with_members(plain: Type, record: Any) -> Type:
    members: list[tuple[int, str, Type]] = []
    is_trivial = True
    for child in record.iter_children():
        offset = _value(child, "DW_AT_data_member_location") or 0
        if child.tag == "DW_TAG_member" and not _value(child, "DW_AT_declaration"):
            members.append((offset, _name(child), _type_of(child, in_full=True)))
        elif child.tag == "DW_TAG_inheritance" and isinstance(offset, int):
            base = _type_of(child, in_full=True)
            members += ((offset + at, name, member) for at, name, member in base.members)
            is_trivial &= base.is_trivial
        elif child.tag == "DW_TAG_subprogram" and not (
            _value(child, "DW_AT_artificial") or _value(child, "DW_AT_defaulted")
        ):
            taken = [_type_of(each, in_full=False).name for each in child.iter_children()][1:]
            is_copy = _name(child) == plain.name.partition("<")[0] and taken == [f"{plain.name} &"]
            is_trivial &= not (is_copy or _name(child).startswith("~"))
    return replace(
        plain,
        members=tuple(members),
        alignment=max([_value(record, "DW_AT_alignment") or 1, *(member.alignment for _, _, member in members)]),
        is_trivial=is_trivial and all(member.innermost.is_trivial for _, _, member in members),
    )
