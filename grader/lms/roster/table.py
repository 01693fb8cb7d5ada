"""Finding the roster in a file: its sheet or separator, its header, and the rows below that."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from grader.errors import Refused, TooLarge
from grader.lms.formats import Lms, key
from grader.lms.roster import delimited, workbook
from grader.lms.roster.encoding import decode
from grader.lms.roster.header import FIELDS, Header, as_header
from grader.lms.roster.limits import HEADER_WITHIN, MAX_BYTES, MAX_ROWS, MAX_SHEET_COLUMNS, TOO_MANY_ROWS

Rows = Iterable[tuple[int, list[str]]]
_ReadHeader = Callable[[Sequence[str]], Header]
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "a gzip archive",
    b"{\\rtf": "a rich-text document",
}
# What copying from a web page or an email leaves behind. Joiners stay: Persian and Indic names need them.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_SPACES = re.compile("[ \u00a0\u2000-\u200a\u202f]+")


@dataclass(frozen=True)
class Table:
    header: Header
    rows: Sequence[tuple[int, list[str]]]
    """The filled rows below the header, with the numbers that a spreadsheet shows."""
    guessed_encoding: str | None
    """Set where nobody named the encoding and the bytes do not prove it, as those of Unicode do."""


@dataclass(frozen=True)
class _Candidate:
    number: int
    header: Header

    @property
    def has_identifier(self) -> bool:
        return not self.header.positions.keys().isdisjoint(self.header.lms.roster.identifiers)

    @property
    def merit(self) -> tuple[int, int]:
        # With nothing recognised, the widest row is the one to show in the refusal.
        known = len(self.header.positions)
        return known, self.has_identifier if known else sum(map(bool, self.header.cells))


def read_table(data: bytes, columns: Mapping[str, str], encoding: str | None, lms: Lms | None = None) -> Table:
    """`lms` is the format of a file that is not a roster."""
    fields = lms.roster.headers if lms else FIELDS
    for field, header in columns.items():
        if field not in fields:
            raise Refused(f"{field!r} is not a field of a roster. The fields are {', '.join(fields)}.")
        if not key(header):
            raise Refused(f"The header given for {field} is empty.")
    if len(data) > MAX_BYTES:
        raise TooLarge(f"The file is over the limit of {MAX_BYTES >> 20} MiB. Send the roster alone, without grades.")
    for magic, kind in _OTHER_FILES.items():
        if data.startswith(magic):
            raise Refused(f"The file is {kind}. Save the roster as CSV UTF-8, or as .xlsx with no password.")
    read_header = partial(as_header, columns=columns, lms=lms)
    if data.startswith(b"PK\x03\x04"):
        (best, rows), guessed = _in_workbook(data, read_header), None
    else:
        text, guessed = decode(data, encoding)
        best, rows = _in_text(text, read_header)
    _check(best, columns)
    below = list(islice((row for row in _filled(rows) if row[0] > best.number), MAX_ROWS + 1))
    if len(below) > MAX_ROWS:
        raise TooLarge(TOO_MANY_ROWS)
    return Table(best.header, below, guessed)


def _in_text(text: str, read_header: _ReadHeader) -> tuple[_Candidate, Rows]:
    readings = delimited.readings(text)
    found = {reading: _likeliest(delimited.rows(*reading, strict=False), read_header) for reading in readings}
    best = max(found, key=lambda reading: found[reading].merit)
    return found[best], delimited.rows(*best, strict=True)


def _in_workbook(data: bytes, read_header: _ReadHeader) -> tuple[_Candidate, Rows]:
    sheets = workbook.sheets(data) or {"": []}
    found = {title: _likeliest(rows, read_header) for title, rows in sheets.items()}
    rosters = [title for title, candidate in found.items() if candidate.has_identifier]
    if len(rosters) > 1:
        raise Refused(f"Several sheets look like a roster: {_listed(rosters)}. Put all students on one sheet, alone.")
    best = max(rosters or found, key=lambda title: found[title].merit)
    return found[best], sheets[best]


def _likeliest(rows: Rows, read_header: _ReadHeader) -> _Candidate:
    top = islice(_filled((number, cells[:MAX_SHEET_COLUMNS]) for number, cells in rows), HEADER_WITHIN)
    candidates = [_Candidate(number, read_header(cells)) for number, cells in top]
    return max(candidates, key=lambda candidate: candidate.merit, default=_Candidate(0, read_header([])))


def _check(candidate: _Candidate, columns: Mapping[str, str]) -> None:
    cells = candidate.header.cells
    if not cells:
        raise Refused("The file has no rows that can be read. Check that it is the roster, and that you saved it.")
    if "\0" in cells[0]:
        raise Refused("The file is binary, or in another encoding. Save it as CSV UTF-8 or as .xlsx.")
    keys = [key(cell) for cell in cells]
    seen = f"Row {candidate.number} has the headers {_listed([cell for cell in cells if cell])}."
    for field, header in columns.items():
        if key(header) not in keys:
            raise Refused(f"No column has the header {header!r}, given for {field}. {seen}")
    if not candidate.has_identifier:
        raise Refused(
            f"No header names a login or an email column. {seen} "
            "Add a header row with 'login' or 'email', or name the columns."
        )
    for index in candidate.header.positions.values():
        if keys.count(keys[index]) > 1:
            raise Refused(f"Row {candidate.number} has the header {cells[index]!r} twice. Rename or remove one.")


def _filled(rows: Rows) -> Iterator[tuple[int, list[str]]]:
    for number, cells in rows:
        if any(tidied := [cell and _tidy(cell) for cell in cells]):
            yield number, tidied


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", _SPACES.sub(" ", _INVISIBLE.sub("", cell))).strip()


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:12]) + ", ..." * (len(names) > 12)
