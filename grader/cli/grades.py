"""`warpgrade grades`."""

from pathlib import Path

import click

from grader import clock
from grader.cli import grade_return, staff
from grader.errors import file_errors
from grader.exercises import catalogue
from grader.grades import exports
from grader.lms.gradebook import FORMATS
from grader.marking import releasing


@click.group()
def grades() -> None:
    """Release marks, and export the grades and what they rest on."""


grades.add_command(grade_return.lms)


@grades.command()
@click.option("--format", "form", type=click.Choice(FORMATS), default="csv", show_default=True)
@click.option("--provisional", is_flag=True, help="For an LMS, give the points so far where more are to come.")
def export(form: str, provisional: bool) -> None:
    """Print the gradebook."""
    with staff.reading() as session:
        made = exports.gradebook(session, form, clock.now(), with_provisional=provisional)
        is_empty = not catalogue.in_total(session)
    if is_empty:
        advice = "To make one count: warpgrade rules exercise EXERCISE --graded --no-draft"
        click.echo(f"Warning: there are no grades, since every exercise is practice or a draft. {advice}", err=True)
    if made.left_out:
        click.echo(f"Warning: left out, as {form} could not tell who they are: {', '.join(made.left_out)}", err=True)
    if made.withheld:
        advice = "To export the points so far, add --provisional."
        click.echo(f"Warning: left empty, as they wait for marks or a timing: {made.withheld}. {advice}", err=True)
    for warning in made.warnings:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(made.data, nl=False)


@grades.command()
@click.argument("slug", metavar="EXERCISE")
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
def sources(slug: str, out: Path) -> None:
    """Write a zip of each student's counted submission."""
    with staff.reading() as session, file_errors(out, "written"):
        out.write_bytes(exports.sources(session, slug))


@grades.command()
@click.argument("slug", metavar="EXERCISE")
def marks(slug: str) -> None:
    """Print the marks that staff have given, line by line."""
    with staff.reading() as session:
        click.echo(releasing.as_csv(session, slug, clock.now()), nl=False)


@grades.command()
@click.argument("slug", metavar="EXERCISE")
def release(slug: str) -> None:
    """Show students the marks given so far, and make them count."""
    with staff.writing() as session:
        done = releasing.release(session, staff.actor(), slug)
    click.echo(done)
