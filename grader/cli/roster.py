"""`warpgrade roster`."""

import json
from pathlib import Path

import click

from grader.accounts import students
from grader.cli import files, staff
from grader.errors import Refused
from grader.lms.roster import read_roster
from grader.lms.roster.header import FIELDS
from grader.lms.roster.limits import MAX_BYTES
from grader.roster import enrolling
from grader.roster.enrolling import ImportPlan
from grader.roster.links import password_links

_LISTED = ("login", "name", "email", "section", "student_id")


@click.group()
def roster() -> None:
    """Import and list the class."""


@roster.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Import without asking.")
@click.option("--keep-missing", is_flag=True, help="Drop nobody: the file lists only a part of the class.")
@click.option("--column", "columns", multiple=True, metavar="FIELD=HEADER", help=f"Fields: {', '.join(FIELDS)}.")
@click.option("--encoding", metavar="NAME", help="A CSV file's encoding, such as windows-1250.  [default: detected]")
def import_(file: Path, yes: bool, keep_missing: bool, columns: tuple[str, ...], encoding: str | None) -> None:
    """Preview and import a Canvas, Moodle, Gradescope or plain roster, as CSV or XLSX."""
    named = {name: header for name, _, header in (each.partition("=") for each in columns)}
    if not (set(named) <= set(FIELDS) and all(named.values())):
        raise click.UsageError(f"Write --column FIELD=HEADER, with one of the fields {', '.join(FIELDS)}.")
    read = read_roster(files.read(file, MAX_BYTES), named, encoding)
    with staff.course(may_create=True) as course, course.database.reading() as session:
        plan = enrolling.plan(session, read, drop_missing=not keep_missing)
    print_plan(plan)
    if not (yes or staff.confirm("Import it?")):
        click.echo("Nothing was imported. Add --yes to import it.")
        return
    with staff.writing() as session:
        enrolling.enrol(session, staff.actor(), read, drop_missing=not keep_missing)
    click.echo("Imported." + " `warpgrade roster links` makes the new students' password links." * bool(plan.added))


def print_plan(plan: ImportPlan) -> None:
    for warning in plan.warnings:
        click.echo(f"Warning: {warning}", err=True)
    if plan.problems:
        rows = "".join(f"\n  Row {remark.row}: {remark.message}" for remark in plan.problems)
        raise Refused(f"Nothing was imported, because of these rows:{rows}")
    for sign, changes in (("+", plan.added), ("~", plan.changed), ("-", plan.dropped)):
        staff.print_table((sign, each.login, each.name, each.detail) for each in changes)
    staff.print_table((f"Row {remark.row} is skipped:", remark.message) for remark in plan.skipped)
    click.echo(f"Read as a {plan.kind} roster: {plan.summary}.")


@roster.command("list")
@click.option("--json", "as_json", is_flag=True, help=f"Print an array of {{{', '.join(_LISTED)}}}.")
def list_(as_json: bool) -> None:
    """Print the students who are enrolled."""
    with staff.reading() as session:
        enrolled = students.students(session)
    if as_json:
        click.echo(json.dumps([{name: getattr(student, name) for name in _LISTED} for student in enrolled]))
    else:
        staff.print_table([_LISTED, *([getattr(student, name) for name in _LISTED] for student in enrolled)])


@roster.command()
@click.option("--renew", is_flag=True, help="Also replace links that have been made and not yet used.")
def links(renew: bool) -> None:
    """Print a CSV of password links, for the students who have no password for this course."""
    with staff.course() as course, course.database.writing() as session:
        made, _ = password_links(session, staff.actor(), course.url, renew=renew)
    click.echo(made, nl=False)
