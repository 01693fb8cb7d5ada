"""The headers of each kind of roster, and which column holds which field."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

FIELDS = ("login", "name", "first_name", "last_name", "email", "section", "student_id")

# Compared by `key`. Where a file has two headers for one field, the earlier in its list is read.
_USUAL: dict[str, Sequence[str]] = {
    "login": ("login", "SIS Login ID", "login ID", "username", "NetID"),
    "name": ("name", "full name", "student name", "student"),
    "first_name": ("first name", "given name", "forename", "first"),
    "last_name": ("last name", "surname", "family name", "last"),
    "email": ("email", "email address", "student email", "mail"),
    "section": ("section", "sections", "section name", "group", "groups"),
    "student_id": ("student ID", "SID", "SIS User ID", "ID number", "student number", "ID"),
    "role": ("role",),
}


@dataclass(frozen=True)
class Layout:
    kind: str
    marks: tuple[str, ...]
    """The headers that together tell this kind from the others."""
    headers: Mapping[str, Sequence[str]]


CANVAS = Layout(
    "Canvas",
    ("ID", "SIS Login ID"),
    _USUAL | {"name": ("Student", *_USUAL["name"]), "student_id": ("SIS User ID",), "canvas_id": ("ID",)},
)
_LAYOUTS = (
    CANVAS,
    Layout("Gradescope", ("SID", "Email"), _USUAL),
    Layout("Moodle", ("ID number", "Email address"), _USUAL),
    Layout("plain", (), _USUAL),
)


@dataclass(frozen=True)
class Header:
    layout: Layout
    cells: Sequence[str]
    positions: Mapping[str, int]
    """Each field that the file has, with its column."""


def key(header: str) -> str:
    """`E-mail`, `email` and `EMAIL ` are one header."""
    return re.sub(r"[\s_.*-]", "", unicodedata.normalize("NFKC", header).casefold())


_KNOWN = {key(header) for layout in _LAYOUTS for headers in layout.headers.values() for header in headers}


def is_known(header: str) -> bool:
    return key(header) in _KNOWN


def as_header(cells: Sequence[str], columns: Mapping[str, str]) -> Header:
    """What a row would mean as the header. `columns` overrides the usual names."""
    at = {key(cell): index for index, cell in reversed(list(enumerate(cells)))}
    layout = next(layout for layout in _LAYOUTS if all(key(mark) in at for mark in layout.marks))
    named = {field: at[key(header)] for field, header in columns.items() if key(header) in at}
    positions = {}
    for field, headers in layout.headers.items():
        free = [index for header in headers if (index := at.get(key(header))) not in (None, *named.values())]
        if free and free[0] is not None and field not in columns:
            positions[field] = free[0]
    positions |= named
    parts = {"first_name", "last_name"}
    if "name" in positions and "name" not in named and parts & named.keys() and parts - positions.keys():
        # Beside a "Vorname", a "Name" is the other half.
        positions[(parts - positions.keys()).pop()] = positions.pop("name")
    elif "name" not in named and parts <= positions.keys():
        positions.pop("name", None)
    elif "name" in positions:
        positions = {field: index for field, index in positions.items() if field not in parts}
    return Header(layout, cells, positions)
