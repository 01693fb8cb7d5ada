"""Moodle's roster, gradebook and download, whose folders or files start with `Full Name_n_assignsubmission_`."""

import re
from collections.abc import Iterator, Sequence

from grader.lms.files import Claim, Folder, Submitter
from grader.lms.formats import ExportColumn, ExportRow, GradebookFormat, Lms, RosterFormat, unique_titles
from grader.lms.spreadsheet import CsvCell

# A group is named as a student is, but for the default group, which has no number.
_NAME = re.compile(r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_(?:file_(?=.))?")
_GROUP = "This is a group's work, and the id is the group's."
_DEFAULT_GROUP = "This is the work of Moodle's default group: the students who are in no group, or in several."


def claims(entries: Folder) -> dict[str, Claim]:
    found = {name: match for name in entries if (match := _NAME.match(name))}
    note = "" if all(match["number"] for match in found.values()) else _GROUP
    return {
        name: Claim(
            (Submitter(match["name"], match["number"] or ""),),
            note=note if match["number"] else _DEFAULT_GROUP,
            prefix=match[0],
        )
        for name, match in found.items()
    }


def _gradebook(columns: Sequence[ExportColumn], rows: Sequence[ExportRow]) -> Iterator[list[CsvCell]]:
    yield ["Email address", "Username", "ID number", *unique_titles(columns)]
    for row in rows:
        yield [row.person.email, row.person.login, row.person.student_id, *row.points]


_GRADEBOOK = GradebookFormat("moodle", _gradebook, lambda person: (person.email or "").lower())
LMS = Lms("Moodle", RosterFormat(("ID number", "Email address")), _GRADEBOOK, claims)
