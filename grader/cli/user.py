"""`warpgrade user`. The link is alone on standard output, so a script can pass it on."""

import click

from grader import clock
from grader.accounts import passwords, people
from grader.accounts.models import Account, Role
from grader.course import Course, open_course
from grader.settings import CourseSettings


@click.group()
def user() -> None:
    """Add people, reset their passwords and revoke their access."""


@user.command()
@click.argument("login")
@click.option("--role", type=click.Choice([role.value for role in Role]), default="student", show_default=True)
def add(login: str, role: str) -> None:
    """Add an account, and print a one-time link that sets its password."""
    with open_course(CourseSettings()) as course:
        with course.database.writing() as session:
            account = people.add(session, login, Role(role), clock.now())
            secret = passwords.new_link(session, account, clock.now())
        _print_link(course, account, secret)


@user.command()
@click.argument("login")
def link(login: str) -> None:
    """Print a new one-time link, for a forgotten password."""
    with open_course(CourseSettings()) as course:
        with course.database.writing() as session:
            account = people.find(session, login)
            secret = passwords.new_link(session, account, clock.now())
        _print_link(course, account, secret)


@user.command()
@click.argument("login")
def revoke(login: str) -> None:
    """Sign an account out everywhere, and void its password and tokens. Its work stays."""
    with open_course(CourseSettings()) as course, course.database.writing() as session:
        account = people.find(session, login)
        people.revoke(session, account)
    click.echo(f"Done. `warpgrade user link {account.login}` lets its owner set a new password.", err=True)


def _print_link(course: Course, account: Account, secret: str) -> None:
    days = passwords.LINK_LIFE.days
    click.echo(f"This link sets the password of {account.login} ({account.role}), once, within {days} days:", err=True)
    click.echo(f"{course.url}/set-password/{secret}")
