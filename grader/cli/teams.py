"""`warpgrade teams`."""

import json
from collections.abc import Callable
from pathlib import Path

import click
from sqlalchemy.orm import Session

from grader.accounts import people, students
from grader.cli import staff, team_files
from grader.cli.feedback import plain
from grader.errors import Refused
from grader.exercises import catalogue
from grader.exercises.teams import of_exercise
from grader.roster import team_import
from grader.teams import editing
from grader.teams.editing import Preview, Wanted

_exercise = click.argument("slug", metavar="EXERCISE")
_logins = click.argument("logins", metavar="LOGIN...", nargs=-1, required=True)
_yes = click.option("--yes", is_flag=True, help="Do it without asking.")
_separate = click.option(
    "--separate-work",
    is_flag=True,
    help="Whoever leaves a team gives up its submissions, and takes back those sent alone.",
)


@click.group()
def teams() -> None:
    """List, import and change an exercise's teams.

    First allow them, with `warpgrade rules exercise EXERCISE --team-size N`.
    """


@teams.command("list")
@_exercise
@click.option("--json", "as_json", is_flag=True, help="Print an array of {name, members}.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a row for each student, as `teams import` reads it.")
def list_(slug: str, as_json: bool, as_csv: bool) -> None:
    """Print the teams, and who is in none."""
    with staff.reading() as session:
        catalogue.named(session, slug)
        found, enrolled = of_exercise(session, slug), students.students(session)
        if as_csv:
            click.echo(editing.as_csv(session, slug), nl=False)
            return
    if as_json:
        click.echo(json.dumps([{"name": team.name, "members": team.logins} for team in found]))
        return
    members = {each.id for team in found for each in team.members}
    rows = [(team.name, [each.login + " (dropped)" * each.is_dropped for each in team.members]) for team in found]
    rows.append(("In no team", [each.login for each in enrolled if each.id not in members]))
    staff.print_table((name, ", ".join(logins)) for name, logins in rows if logins)


@teams.command("import")
@_exercise
@click.argument("file", type=team_files.FILE)
@team_files.options
@click.option("--encoding", metavar="NAME", help="A CSV file's encoding, such as windows-1250.  [default: detected]")
@_separate
@_yes
def import_(
    slug: str, file: Path, columns: tuple[str, ...], prefix: str, encoding: str | None, separate_work: bool, yes: bool
) -> None:
    """Preview and import Canvas's, Moodle's or a plain file of teams. Students whom it omits stay where they are."""
    read = team_files.read(file, columns, prefix, encoding)
    with staff.reading() as session:
        matched = team_import.match(session, slug, read)
    for warning in matched.warnings:
        click.echo(f"Warning: {plain(warning)}", err=True)
    if matched.problems:
        rows = "".join(f"\n  Row {remark.row}: {remark.message}" for remark in matched.problems)
        raise Refused(f"Nothing was imported, because of these rows:{rows}")
    staff.print_table((f"Row {remark.row} is skipped:", remark.message) for remark in matched.skipped)
    _change(slug, lambda _: matched.wanted, separate_work, yes=yes)


@teams.command()
@click.argument("source", metavar="FROM")
@click.argument("slug", metavar="TO")
@_separate
@_yes
def copy(source: str, slug: str, separate_work: bool, yes: bool) -> None:
    """Give an exercise the teams of another, in place of its own."""
    _change(slug, lambda session: editing.as_in(session, slug, source), separate_work, yes=yes)


@teams.command()
@_exercise
@_logins
@click.option("--team", "name", default="", metavar="NAME", help="An existing team, or a new one.  [default: new]")
@_separate
@_yes
def add(slug: str, logins: tuple[str, ...], name: str, separate_work: bool, yes: bool) -> None:
    """Put students in one team. It asks first only where there are submissions."""

    def wanted(session: Session) -> Wanted:
        return editing.in_one_team(session, slug, [people.find(session, login) for login in logins], name)

    _change(slug, wanted, separate_work, yes=yes, asks_only_about_work=True)


@teams.command()
@_exercise
@_logins
@_separate
@_yes
def remove(slug: str, logins: tuple[str, ...], separate_work: bool, yes: bool) -> None:
    """Take students out of their teams. They keep its submissions so far, and get no later one."""

    def wanted(session: Session) -> Wanted:
        return editing.in_no_team(session, slug, [people.find(session, login) for login in logins])

    _change(slug, wanted, separate_work, yes=yes, asks_only_about_work=True)


@teams.command()
@_exercise
@_yes
def clear(slug: str, yes: bool) -> None:
    """Dissolve all the teams. Each student keeps their team's submissions so far."""
    _change(slug, lambda session: editing.all_alone(session, slug), False, yes=yes)


def _change(
    slug: str,
    wanted_in: Callable[[Session], Wanted],
    separate_work: bool,
    *,
    yes: bool,
    asks_only_about_work: bool = False,
) -> None:
    with staff.course() as course:
        with course.database.reading() as session:
            wanted = wanted_in(session)
            seen = editing.preview(session, slug, wanted, separate_work=separate_work)
        _print(seen)
        if not (yes or (asks_only_about_work and not seen.warnings) or staff.confirm("Go on?")):
            click.echo("Nothing was changed. Add --yes to do it.")
            return
        with course.database.writing() as session:
            if editing.lock(session, slug, wanted, separate_work=separate_work).plan != seen.plan:
                raise Refused("Nothing was changed, since the teams have changed in the meantime. Run it again.")
            editing.change(session, staff.actor(), slug, wanted, separate_work=separate_work)
    click.echo("Done.")


def _print(seen: Preview) -> None:
    if seen.problems:
        raise Refused("\n  ".join(["Nothing was changed:", *map(plain, seen.problems)]))
    staff.print_table(
        (move.student.login, move.old.name if move.old else None, "→", move.new.name if move.new else None)
        for move in seen.plan.moves
    )
    for warning in seen.warnings:
        click.echo(plain(warning))
    click.echo(f"In all: {seen.plan.summary}.")
