"""Writing grades as plain CSV, or as a file that Canvas or Moodle imports unedited."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from grader.lms.formats import ExportColumn, ExportRow
from grader.lms.spreadsheet import write_csv
from grader.lms.systems import SYSTEMS, plain

FORMATS = {lms.gradebook.name: lms.gradebook for lms in (plain.LMS, *SYSTEMS) if lms.gradebook}


@dataclass(frozen=True)
class Export:
    data: bytes
    left_out: tuple[str, ...]
    """The logins of those whom the format cannot identify."""
    warnings: tuple[str, ...] = ()
    """What staff should know before they import the file."""
    withheld: int = 0
    """How many provisional grades are empty cells."""


def write_gradebook(
    format: str, columns: Sequence[ExportColumn], rows: Sequence[ExportRow], *, with_provisional: bool = False
) -> Export:
    if any(len(row.points) != len(columns) for row in rows):
        raise ValueError("Each row needs one entry of points for each column.")
    if len({column.slug.casefold() for column in columns}) != len(columns):
        raise ValueError("Each column needs a slug of its own.")
    chosen = FORMATS[format]
    holders = Counter(chosen.identity(row.person) for row in rows)
    unique = {identity for identity, count in holders.items() if identity and count == 1}
    kept = [row for row in rows if chosen.identity(row.person) in unique]
    left_out = tuple(row.person.login or "" for row in rows if chosen.identity(row.person) not in unique)
    warnings, withheld = [], 0
    if not (with_provisional or chosen.flags_provisional):
        withheld, kept = sum(len(row.provisional) for row in kept), [_final(row, columns) for row in kept]
    if format != "csv" and (empty := sum(row.points.count(None) for row in kept)):
        warnings.append(
            f"Cells with no grade yet: {empty}. Importing an empty cell erases the grade that "
            f"{format.capitalize()} holds there, so leave out any column that you also grade there by hand."
        )
    return Export(write_csv(chosen.lines(columns, kept)), left_out, tuple(warnings), withheld)


def _final(row: ExportRow, columns: Sequence[ExportColumn]) -> ExportRow:
    cells = zip(columns, row.points, strict=True)
    return ExportRow(row.person, tuple(None if column.slug in row.provisional else points for column, points in cells))
