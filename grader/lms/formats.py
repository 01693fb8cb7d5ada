"""What a module of `systems` defines: how to read its LMS's roster and download, and how to write its gradebook."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from grader.lms.files import Claim, Folder
from grader.lms.names import Coursework
from grader.lms.person import Person
from grader.lms.spreadsheet import CsvCell

# Compared by `key`. Where a file has two headers for one field, the earlier in its list is read.
USUAL_HEADERS: dict[str, Sequence[str]] = {
    "login": ("login", "SIS Login ID", "login ID", "username", "NetID"),
    "name": ("name", "full name", "student name", "student"),
    "first_name": ("first name", "given name", "forename", "first"),
    "last_name": ("last name", "surname", "family name", "last"),
    "email": ("email", "email address", "student email", "mail"),
    "section": ("section", "sections", "section name", "group", "groups"),
    "student_id": ("student ID", "SID", "SIS User ID", "ID number", "student number", "ID"),
    "role": ("role",),
}


def key(header: str) -> str:
    """`E-mail`, `email` and `EMAIL ` are one header."""
    return re.sub(r"[\s_.*-]", "", unicodedata.normalize("NFKC", header).casefold())


_KNOWN = {key(header) for headers in USUAL_HEADERS.values() for header in headers}


def is_known(header: str) -> bool:
    return key(header) in _KNOWN


class NotAStudent(Exception):
    """The row is somebody else's. The message says whose."""


@dataclass(frozen=True)
class RosterFormat:
    marks: tuple[str, ...]
    """The headers that together tell this LMS's roster from the others."""
    headers: Mapping[str, Sequence[str]] = field(default_factory=lambda: USUAL_HEADERS)
    read_name: Callable[[str, Mapping[str, str]], str | None] = lambda name, _: name
    """From the name as listed and the row's fields. None for a row that names nobody. May raise `NotAStudent`."""
    spellings: Callable[[str, str], Mapping[str, str]] = lambda name, login: {}
    """Fields of `Person` that keep the name and the login as this LMS wrote them."""
    identifiers: tuple[str, ...] = ("login", "email")
    """The file needs a column for one of these fields, and each row a value."""


@dataclass(frozen=True)
class ExportColumn:
    slug: str
    title: str
    max_points: float


@dataclass(frozen=True)
class ExportRow:
    person: Person
    points: tuple[float | None, ...]
    """One for each column. None is no grade: an empty cell, never 0."""
    provisional: tuple[str, ...] = ()
    """The slugs of the columns in which points for speed or marks are still to come."""


@dataclass(frozen=True)
class GradebookFormat:
    name: str
    lines: Callable[[Sequence[ExportColumn], Sequence[ExportRow]], Iterator[list[CsvCell]]]
    identity: Callable[[Person], str | None]
    """What the LMS knows a student by. A row that lacks or shares it would put a grade in the wrong place."""
    flags_provisional: bool = False
    """The file says which grades are provisional. In another they would pass for final."""


@dataclass(frozen=True)
class Lms:
    name: str
    roster: RosterFormat
    gradebook: GradebookFormat | None = None
    claims: Callable[[Folder], Mapping[str, Claim]] = lambda _: {}
    """Whose each entry of a downloaded folder is. Empty where this LMS did not write the folder."""
    doubt: Callable[[Iterable[str], Coursework], str | None] | None = None
    """For an LMS whose file names a student might also use: why the names that it claimed may not be its own."""


def unique_titles(columns: Sequence[ExportColumn]) -> list[str]:
    """Headers that differ from each other and from those of the student's own columns."""
    # Canvas takes a closing "(2)" for the id of an assignment, and would write the grades there.
    titles = [re.sub(r"\((\d+)\)$", r"[\1]", " ".join(column.title.split())) or column.slug for column in columns]
    while True:
        uses = Counter(title.casefold() for title in titles)
        unclear = [uses[title.casefold()] > 1 or is_known(title) for title in titles]
        if not any(unclear):
            return titles
        titles = [
            f"{title} [{column.slug}]" if rename else title
            for title, column, rename in zip(titles, columns, unclear, strict=True)
        ]
