"""`warpgrade token`."""

import click

from grader import clock
from grader.accounts import people, tokens
from grader.cli import staff


@click.command()
@click.argument("login")
def token(login: str) -> None:
    """Print a new API token. It cannot be shown again."""
    with staff.writing() as session:
        secret = tokens.issue(session, people.find(session, login), clock.now())
    click.echo(secret)
