"""`warpgrade course`."""

import json
from dataclasses import asdict
from datetime import datetime

import click

from grader import administration
from grader.cli import staff
from grader.course import course_prefix


@click.group()
def course() -> None:
    """Make and list the installation's courses."""


@course.command()
@click.argument("slug")
@click.option("--title", help="What its pages call it.  [default: the slug]")
@click.option("--instructor", "instructors", metavar="LOGIN", multiple=True, help="May repeat.")
def new(slug: str, title: str | None, instructors: tuple[str, ...]) -> None:
    """Make a course. An instructor whose account has no way in gets a password link."""
    with staff.installation(may_create=True) as installation, installation.database.writing() as session:
        made = administration.create_course(session, staff.actor(), slug, title)
        links = [(each, administration.name_instructor(session, staff.actor(), made, each)) for each in instructors]
    click.echo(f"{slug} is at {installation.url}{course_prefix(slug)}/", err=True)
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
