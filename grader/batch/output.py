"""The CSV of scores, and where each student's feedback goes."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from grader.batch.results import StudentResult
from grader.errors import Refused, file_errors
from grader.lms.files import Submitter
from grader.lms.spreadsheet import CsvCell, write_csv
from worker.model.report import Report

_COLUMNS = ("student", "file", "verdict", "score", "max_score", "id", "email", "late", "findings", "note", "feedback")
_LATE = {True: "yes", False: "no", None: ""}
_NAMED_IN_A_NOTE = 20
# At four bytes each, with room left for a number and the suffix in a name of 255.
_NAME_CHARACTERS = 56


def prepare(table: Path, feedback: Path, download: Path) -> None:
    """Finds out now, not after an hour of grading, that the results cannot be written. An earlier CSV stays."""
    real_table, real_feedback, real_download = map(os.path.realpath, (table, feedback, download))
    if real_table == real_download or table.suffix.lower() == ".cu":
        raise Refused(f"--csv {table} would overwrite students' work. Give the CSV a name of its own.")
    if real_feedback in (real_download, real_table):
        raise Refused(f"--feedback {feedback} is the download or the CSV. Give it a folder of its own.")
    with file_errors(table, "written"):
        is_new = not os.path.lexists(table)
        table.open("ab").close()
        if is_new:
            table.unlink()
    with file_errors(feedback, "written"):
        feedback.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=feedback).close()


def write(
    results: Sequence[StudentResult], table: Path, feedback: Path, render: Callable[[StudentResult], str]
) -> None:
    names = _file_names([result.handin.student for result in results])
    rows: list[Sequence[CsvCell]] = [_COLUMNS, *map(_row, results, names)]
    if any(teams := [result.handin.team for result in results]):
        rows = [[*row, team] for row, team in zip(rows, ["team", *teams], strict=True)]
    with file_errors(table, "written"):
        table.write_bytes(write_csv(rows))
    for result, name in zip(results, names, strict=True):
        with file_errors(feedback / name, "written"):
            (feedback / name).write_text(render(result), encoding="utf-8")


def _file_names(students: Sequence[Submitter]) -> list[str]:
    """Unique even on a file system that ignores letter case."""
    names, taken = [], set()
    for student in students:
        words = re.findall(r"\w+", f"{student.name} {student.id}")
        stem = name = "-".join(words)[:_NAME_CHARACTERS] or "student"
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}.{number}"
        taken.add(name.casefold())
        names.append(f"{name}.txt")
    return names


def _row(result: StudentResult, feedback: str) -> list[CsvCell]:
    handin, counted = result.handin, result.counted
    report = counted.report if counted else None
    path = counted.source.path if counted else next((each.path for each in handin.skipped), "")
    return [
        handin.student.name,
        str(path),
        result.verdict,
        report.score if report and not result.doubt else None,
        report.max_score if report else None,
        handin.student.id,
        handin.student.email,
        _LATE[counted.source.late if counted else handin.late],
        " ".join(dict.fromkeys(finding.code for finding in report.findings)) if report and not result.doubt else "",
        " ".join(_notes(result)),
        feedback,
    ]


def _notes(result: StudentResult) -> Iterator[str]:
    if result.handin.note:
        yield result.handin.note
    if result.counted is None:
        yield f"No source file was graded. {result.handin.refusal}".strip()
    elif result.doubt:
        yield f"{result.doubt} Alone, {result.counted.source.path.name} gave {_outcome(result.counted.report)}."
    elif result.counted.report.score is None:
        yield from (finding.message for finding in result.counted.report.findings[:1])
    elif pending := [line.name for line in result.counted.report.rubric if line.pending]:
        most = result.counted.report.pending_points()
        yield f"Provisional: the score lacks {', '.join(pending)}, worth up to {most:g}."
    for other in result.graded[1:]:
        yield f"Also graded {other.source.path.name}: {_outcome(other.report)}."
    skipped = result.handin.skipped
    yield from (f"Skipped {each.path.name}: {each.reason}." for each in skipped[:_NAMED_IN_A_NOTE])
    if len(skipped) > _NAMED_IN_A_NOTE:
        yield f"Skipped {len(skipped) - _NAMED_IN_A_NOTE} more."


def _outcome(report: Report) -> str:
    return report.verdict if report.score is None else f"{report.verdict}, {report.score:g}"
