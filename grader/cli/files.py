"""What `check`, `submit` and `batch` share: reading a student's files, and printing its report."""

from collections.abc import Collection, Sequence
from pathlib import Path

import click

from grader.cli import feedback
from grader.errors import file_errors
from grader.handins import names
from grader.handins.files import HandIn
from worker.model import source
from worker.model.report import Report, Verdict

HANDIN = click.Path(exists=True, path_type=Path)


def read(path: Path, limit: int = source.MAX_BYTES) -> bytes:
    """At most one byte past the limit, which is enough to tell that it is too large."""
    with file_errors(path, "read"), path.open("rb") as file:
        return file.read(limit + 1)


def listed(label: str, handin: HandIn) -> feedback.Sources:
    return feedback.Sources(label, {file.path or file.name: text(file.data) for file in handin.code})


def print_report(report: Report, sources: feedback.Sources, *, as_json: bool) -> None:
    click.echo(report.model_dump_json() if as_json else feedback.render(report, sources))


def say_left_out(paths: Sequence[str]) -> None:
    if paths:
        click.echo(names.left_out(paths), err=True)


def exit_for(verdicts: Collection[Verdict]) -> click.exceptions.Exit:
    return click.exceptions.Exit(2 if Verdict.ERROR in verdicts else int(set(verdicts) != {Verdict.PASSED}))


def text(data: bytes) -> str:
    try:
        return source.decode(data)
    except source.UnreadableSource:  # The report says why.
        return ""
