"""Canvas's roster, gradebook and download. The download is one folder of `name_[LATE_]userid_attachmentid_file`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from grader.lms.files import Claim, Folder, Submitter, is_zip
from grader.lms.formats import (
    USUAL_HEADERS,
    ExportColumn,
    ExportRow,
    GradebookFormat,
    Lms,
    NotAStudent,
    RosterFormat,
    unique_titles,
)
from grader.lms.names import Coursework, stem
from grader.lms.person import Person
from grader.lms.spreadsheet import CsvCell

POINTS_POSSIBLE = "Points Possible"
_SUFFIX = re.compile(r"(?:[JS]n?r|Junior|Senior|II|III|IV|Esq|Ph\.?D)\.?", re.IGNORECASE)
# The importer drops a column whose title holds one of these, and takes the last two for the student's own columns.
_RESERVED = re.compile(r"(?:Current|Final|Override) (?:Score|Points|Grade|Status)|^Integration ID$|^Root Account$")
# An answer typed into Canvas, or a link, has no attachment.
_UPLOAD = r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_NAMED = re.compile(r"(?P<name>.+?)_(?P<late>late_)?(?P<user>\d+)" + _UPLOAD, re.I | re.S)
_NUMBERED = re.compile(r"(?P<name>.+?_\d+)_(?P<late>late_)?(?P<user>\d+)" + _UPLOAD, re.I | re.S)
_ANONYMOUS = re.compile(r"(?P<late>late_)?(?P<name>anon_(?P<user>[a-z0-9]+))" + _UPLOAD, re.I | re.S)


def claims(entries: Folder) -> dict[str, Claim]:
    found = _matches(entries)
    loose = {name: match for name, match in found.items() if entries[name].is_loose or is_zip(name)}
    uploads = {(match["attachment"], PurePosixPath(name).stem) for name, match in loose.items() if match["attachment"]}
    # Names such as `lab_1_2_ann.cu` and `lab_1_2_bob.cu` fit too, but Canvas gives each upload its own number.
    if not loose or (len(uploads) > 1 and len({number for number, _ in uploads}) == 1):
        return {}
    return {
        name: Claim(
            (Submitter(match["name"], match["user"], id_field="canvas_id"),),
            bool(match["late"]),
            prefix=name.removesuffix(match["file"] or name),
        )
        for name, match in found.items()
    }


def doubt(file_names: Iterable[str], work: Coursework) -> str | None:
    """Why names that fit Canvas's pattern may not be Canvas's, such as `hw_1_20231_ann.cu` and `hw_1_20232_bob.cu`."""
    uploads = [match for match in _matches(file_names).values() if match["attachment"]]
    names: dict[str, str] = {}
    for match in uploads:
        if (first := names.setdefault(match["user"], match["name"])) != match["name"]:
            return f"{first!r} and {match['name']!r} would share the Canvas ID {match['user']}"
    if len(set(names.values())) == 1 and len({match["attachment"] for match in uploads}) > 1:
        name = uploads[0]["name"]
        if name in work or not all(stem(match["file"]) in work for match in uploads):
            return f"every file would be from someone called {name!r}"
    return None


def _matches(names: Iterable[str]) -> dict[str, re.Match[str]]:
    """Groups called Team_1 and Team_2 would read as two students called `team`, with a number before each file."""
    found = {name: match for name in names if (match := _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name))}
    namesakes = defaultdict[str, list[re.Match[str]]](list)
    for match in found.values():
        namesakes[match["name"]].append(match)
    for matches in namesakes.values():
        as_groups = {each.string: group for each in matches if (group := _NUMBERED.fullmatch(each.string))}
        if len(as_groups) == len(matches) and len({each["user"] for each in matches}) > 1:
            found |= as_groups
    return found


def natural_name(listed: str) -> str:
    """`Lovelace, Ada` is Ada Lovelace. `King, Jr., Martin` and `King, Martin, Jr.` are both Martin King, Jr."""
    last, _, rest = listed.partition(",")
    if not last.strip():
        return rest.strip()
    parts = [part.strip() for part in rest.split(",") if part.strip()]
    given = [part for part in parts if not _SUFFIX.fullmatch(part)]
    suffixes = [part for part in parts if _SUFFIX.fullmatch(part)]
    if suffixes and not given and (len(suffixes) > 1 or " " not in last):
        given.append(suffixes.pop(0))  # Junior is a first name too.
    return ", ".join([" ".join([*given, last.strip()]), *suffixes])


def listed_name(name: str) -> str:
    """A form that `natural_name` turns back into the name. Which words are the surname is unknown, so none moves."""
    return f", {name}" if natural_name(name) != name or is_test_student(name) else name


def is_test_student(listed: str) -> bool:
    return listed.casefold() in ("student, test", "test student")


def importable_title(title: str) -> str:
    return _RESERVED.sub(lambda words: words[0].replace(" ", "-"), title)


def _read_name(listed: str, fields: Mapping[str, str]) -> str | None:
    has_details = any(value for field, value in fields.items() if not field.endswith("name"))
    if not has_details and listed.casefold() in ("", POINTS_POSSIBLE.casefold()):
        return None
    if is_test_student(listed):
        raise NotAStudent("Canvas's Test Student is not a student.")
    return natural_name(listed) if "name" in fields else listed


def _gradebook(columns: Sequence[ExportColumn], rows: Sequence[ExportRow]) -> Iterator[list[CsvCell]]:
    renamed = [replace(each, title=importable_title(" ".join(each.title.split()))) for each in columns]
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *unique_titles(renamed)]
    yield [f"    {POINTS_POSSIBLE}", "", "", "", "", *(column.max_points for column in columns)]
    for row in rows:
        person = row.person
        name, login = person.canvas_name or listed_name(person.name or ""), person.canvas_login or person.login
        yield [name, person.canvas_id, person.student_id, login, person.section, *row.points]


def _identity(person: Person) -> str | None:
    if person.canvas_id:
        return f"ID {person.canvas_id}"
    return f"SIS User ID {person.student_id}" if person.student_id else person.login


_ROSTER = RosterFormat(
    ("ID", "SIS Login ID"),
    USUAL_HEADERS | {"name": ("Student", *USUAL_HEADERS["name"]), "student_id": ("SIS User ID",), "canvas_id": ("ID",)},
    _read_name,
    lambda name, login: {"canvas_name": name, "canvas_login": login},
)
LMS = Lms("Canvas", _ROSTER, GradebookFormat("canvas", _gradebook, _identity), claims, doubt)
