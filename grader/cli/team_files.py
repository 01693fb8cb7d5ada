"""The options with which a command reads a file of teams."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from grader.cli import files
from grader.lms.roster.limits import MAX_BYTES
from grader.lms.teams import FIELDS, TeamFile, read_teams

_Command = TypeVar("_Command", bound=Callable[..., None])
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def options(command: _Command) -> _Command:
    """Gives the command `columns` and `prefix`, for `read`."""
    help_text = f"A column of the file of teams. Fields: {', '.join(FIELDS)}."
    click.option("--prefix", default="", metavar="TEXT", help="Only groups whose names start so are teams.")(command)
    return click.option("--column", "columns", multiple=True, metavar="FIELD=HEADER", help=help_text)(command)


def read(path: Path, columns: tuple[str, ...], prefix: str, encoding: str | None = None) -> TeamFile:
    named = {name: header for name, _, header in (each.partition("=") for each in columns)}
    if not (set(named) <= set(FIELDS) and all(named.values())):
        raise click.UsageError(f"Write --column FIELD=HEADER, with one of the fields {', '.join(FIELDS)}.")
    return read_teams(files.read(path, MAX_BYTES), named, encoding, prefix)
