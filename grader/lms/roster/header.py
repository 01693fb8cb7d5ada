"""Reading a roster's header: which LMS wrote it, and which column holds which field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.lms.formats import Lms, key
from grader.lms.systems import SYSTEMS, plain

FIELDS = ("login", "name", "first_name", "last_name", "email", "section", "student_id")


@dataclass(frozen=True)
class Header:
    lms: Lms
    cells: Sequence[str]
    positions: Mapping[str, int]
    """Each field that the file has, with its column."""


def as_header(cells: Sequence[str], columns: Mapping[str, str], lms: Lms | None = None) -> Header:
    """What a row would mean as the header. `columns` overrides the usual names, and `lms` the detection."""
    at = {key(cell): index for index, cell in reversed(list(enumerate(cells)))}
    lms = lms or next(each for each in (*SYSTEMS, plain.LMS) if all(key(mark) in at for mark in each.roster.marks))
    named = {field: at[key(header)] for field, header in columns.items() if key(header) in at}
    positions = {}
    for field, headers in lms.roster.headers.items():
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
    return Header(lms, cells, positions)
