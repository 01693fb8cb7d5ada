"""`warpgrade course`."""

import json
from dataclasses import asdict
from datetime import datetime

import click

from grader import administration
from grader.cli import database, staff
from grader.course import course_prefix
from grader.lifecycle import ending
from grader.lifecycle.copying import copy_course


@click.group()
def course() -> None:
    """Make, list, archive and erase the installation's courses."""


@course.command()
@click.argument("slug")
@click.option("--title", help="What its pages call it.  [default: the slug]")
@click.option("--instructor", "instructors", metavar="LOGIN", multiple=True, help="May repeat.")
@click.option("--from", "source", metavar="SLUG", help="Copy its exercises and rules, with their dates moved.")
@click.option("--starts", metavar="DAY", default="", help="The day to which the copy's earliest date moves.")
def new(slug: str, title: str | None, instructors: tuple[str, ...], source: str | None, starts: str) -> None:
    """Make a course. If an instructor needs a new password, print the link that sets it.

    Without --starts, a copy's dates move by the fewest whole weeks that put them after both today and the old term.
    """
    if starts and source is None:
        raise click.UsageError("--starts moves the dates of a copy, so it needs --from.")
    with staff.installation(may_create=source is None) as installation, installation.database.writing() as session:
        if source is None:
            made, summary = administration.create_course(session, staff.actor(), slug, title), None
        else:
            copy = copy_course(session, staff.actor(), administration.named(session, source), slug, title, starts)
            made, summary = copy.course, copy.summary
        links = [(each, administration.name_instructor(session, staff.actor(), made, each)) for each in instructors]
    click.echo(f"{slug} is at {installation.url}{course_prefix(slug)}/", err=True)
    if summary:
        click.echo(summary, err=True)
    click.echo(f"`warpgrade --course {slug} ...` acts on it.", err=True)
    for login, secret in links:
        if secret:
            staff.print_link(installation, f"{login} (instructor)", secret)


@course.command("list")
@click.option(
    "--json", "as_json", is_flag=True, help="Print an array of {slug, title, archived_at, instructors, students}."
)
def list_(as_json: bool) -> None:
    """Print the courses. The first is the one that commands and addresses mean when they name none."""
    with staff.installation() as installation, installation.database.reading() as session:
        courses = administration.summaries(session)
    if as_json:
        click.echo(json.dumps([asdict(each) for each in courses], default=datetime.isoformat))
        return
    rows = [
        (
            each.slug,
            each.title,
            each.students,
            ", ".join(each.instructors) or None,
            each.archived_at and each.archived_at.date(),
        )
        for each in courses
    ]
    staff.print_table([("slug", "title", "students", "instructors", "archived"), *rows])


@course.command()
@click.argument("slug")
@click.option("--slug", "new_slug", metavar="NEW", help="Addresses with the old one stop working.")
@click.option("--title")
def rename(slug: str, new_slug: str | None, title: str | None) -> None:
    """Change a course's title or slug."""
    if new_slug is None and title is None:
        raise click.UsageError("Give --title, --slug or both.")
    with staff.installation() as installation, installation.database.writing() as session:
        administration.rename_course(session, staff.actor(), administration.named(session, slug), new_slug, title)


@course.command()
@click.argument("slug")
@click.option("--undo", is_flag=True, help="Open it again.")
def archive(slug: str, undo: bool) -> None:
    """Keep a course for reading: it takes no more work, and its grades and rules stay as they are."""
    with staff.installation() as installation, installation.database.writing() as session:
        ending.set_archived(session, staff.actor(), administration.named(session, slug), archived=not undo)
    click.echo(f"{slug} is {'open' if undo else 'archived'}.", err=True)


@course.command()
@click.argument("slug")
@click.option("--yes", is_flag=True, help="Erase without asking.")
def erase(slug: str, yes: bool) -> None:
    """Erase an archived course, and each account that is in no other."""
    with staff.installation() as installation:
        with installation.database.reading() as session:
            was_first = ending.erasable(session, slug).id == installation.course().id
        if not (yes or staff.confirm(f"Erase {slug}, with its people, work and grades, for good?")):
            raise click.UsageError("Nothing was erased. Add --yes to erase.")
        ending.erase(installation.database, slug)
        first = f" Commands and addresses that name no course now mean {installation.course().slug}."
    click.echo(f"{slug} is erased.{first * was_first}", err=True)


course.add_command(database.backup_course)
course.add_command(database.restore_course)
