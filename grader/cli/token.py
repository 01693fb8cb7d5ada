"""`warpgrade token`."""

import click

from grader import clock
from grader.accounts import people, tokens
from grader.course import open_course
from grader.settings import CourseSettings


@click.command()
@click.argument("login")
def token(login: str) -> None:
    """Print a new API token. It cannot be shown again."""
    with open_course(CourseSettings()) as course, course.database.writing() as session:
        secret = tokens.issue(session, people.find(session, login), clock.now())
    click.echo(secret)
