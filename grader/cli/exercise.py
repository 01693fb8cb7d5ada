"""`warpgrade exercise`."""

import json
from pathlib import Path

import click

from grader.cli import staff
from grader.course import open_course
from grader.exercises import catalogue, publishing
from grader.settings import CourseSettings
from worker.errors import WarpgradeError
from worker.exercise.revision import find


@click.group()
def exercise() -> None:
    """List the course's exercises, and publish new revisions."""


@exercise.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print an array of {slug, title, summary, revision, draft}.")
def list_(as_json: bool) -> None:
    """Print the exercises, in teaching order."""
    with staff.reading() as session:
        revisions, drafts = catalogue.all_current(session), catalogue.drafts(session)
    if as_json:
        told = [
            {"slug": each.slug, "title": each.settings.title, "summary": each.settings.summary}
            | {"revision": each.hash, "draft": each.slug in drafts}
            for each in revisions
        ]
        click.echo(json.dumps(told))
    else:
        staff.print_table(
            (each.slug, each.hash[:12], each.settings.title + " (draft)" * (each.slug in drafts)) for each in revisions
        )


@exercise.command()
@click.argument("slug", metavar="EXERCISE")
@click.argument("parent", metavar="[FOLDER]", type=click.Path(file_okay=False, path_type=Path), default=".")
def export(slug: str, parent: Path) -> None:
    """Write the current revision to FOLDER/EXERCISE, to be edited."""
    with staff.reading() as session:
        revision = catalogue.current(session, slug)
    try:
        (parent / slug).mkdir(parents=True)
        publishing.write_folder(revision, parent / slug)
    except OSError as error:
        raise WarpgradeError(f"{click.format_filename(parent / slug)} cannot be made: {error.strerror}.") from None
    click.echo(click.format_filename(parent / slug))


@exercise.command()
@click.argument("folder")
@click.option("--draft", is_flag=True, help="Hide the exercise from students.")
def publish(folder: str, draft: bool) -> None:
    """Check an exercise's folder, and grade new submissions with it. FOLDER may also name a built-in exercise."""
    # Unlike `check`, a folder wins over the built-in exercise of its name: it is what was just edited.
    revision = find(str(Path(folder).resolve()) if Path(folder).is_dir() else folder)
    with open_course(CourseSettings()) as course:
        is_new = publishing.publish(course, staff.act(), revision, draft=draft)
    if is_new:
        click.echo(f"Published {revision.slug}, revision {revision.hash[:12]}. Earlier submissions keep their results")
        click.echo(f"until you regrade them: warpgrade regrade start {revision.slug}")
    else:
        click.echo(f"{revision.slug} is at this revision already.")
