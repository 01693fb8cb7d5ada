"""`warpgrade migrate`."""

import click

from grader.course import open_course
from grader.settings import CourseSettings
from grader.storage import schema


@click.command()
def migrate() -> None:
    """Make the database, or bring it up to this version."""
    with open_course(CourseSettings()) as course, course.database.reading() as session:
        click.echo(f"The database at {course.database.location} is in format {schema.version(session.connection())}.")
