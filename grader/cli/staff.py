"""What the staff's commands share: opening the course, choosing exercises, and printing tables."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import click
from sqlalchemy.orm import Session

from grader import clock
from grader.accounts import passwords
from grader.audit import COMMAND_LINE, Actor
from grader.cli import chosen_course
from grader.cli.feedback import plain
from grader.course import Course, Installation, missing_course, open_installation
from grader.errors import InstallationError
from grader.exercises import catalogue
from grader.settings import CourseSettings


def actor() -> Actor:
    return Actor(COMMAND_LINE, clock.now())


@contextmanager
def installation(*, may_create: bool = False) -> Iterator[Installation]:
    """The one that the settings name. Most commands need one, or a mistyped setting would read as an empty class."""
    settings = CourseSettings()
    if missing := missing_course(settings):
        if not may_create:
            raise InstallationError(f"{missing} `warpgrade migrate` makes a new one.")
        click.echo(f"{missing} Going on with a new one.", err=True)
    with open_installation(settings) as opened:
        yield opened


@contextmanager
def course(*, may_create: bool = False) -> Iterator[Course]:
    with installation(may_create=may_create) as opened:
        yield opened.course(chosen_course())


@contextmanager
def reading() -> Iterator[Session]:
    with course() as opened, opened.database.reading() as session:
        yield session


@contextmanager
def writing(*, may_create: bool = False) -> Iterator[Session]:
    with course(may_create=may_create) as opened, opened.database.writing() as session:
        yield session


def print_link(opened: Installation, whose: str, secret: str) -> None:
    click.echo(f"This link sets the password of {whose}, once, within {passwords.LINK_LIFE.days} days:", err=True)
    click.echo(passwords.link_at(opened.url, secret))


def confirm(question: str) -> bool:
    """False, without asking, unless standard input is a terminal."""
    return sys.stdin.isatty() and click.confirm(question)


def print_table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[plain(_cell(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


_Command = TypeVar("_Command", bound=Callable[..., None])


def many_exercises(command: _Command) -> _Command:
    """Gives the command `names`, `everything` and `built_in`, for `chosen`."""
    click.option("--built-in", is_flag=True, help="The exercises that came with Warpgrade.")(command)
    click.option("--all", "everything", is_flag=True, help="Every exercise of the course.")(command)
    return click.argument("names", metavar="[EXERCISE]...", nargs=-1)(command)


def chosen(session: Session, names: tuple[str, ...], *, everything: bool, built_in: bool) -> list[str]:
    if not (names or everything or built_in):
        raise click.UsageError("Name some exercises, or give --all or --built-in.")
    if names and everything:
        raise click.UsageError("Name some exercises or give --all, but not both.")
    revisions = catalogue.all_current(session)
    matching = [each.slug for each in revisions if everything or (built_in and catalogue.is_built_in(each))]
    if slugs := catalogue.chosen(session, [*names, *matching]):
        return slugs
    raise click.UsageError("The course has no such exercises.")
