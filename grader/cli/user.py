"""`warpgrade user` and `token`. A link or a token is alone on standard output, so a script can pass it on."""

import click

from grader import audit, clock
from grader.accounts import directory, passwords, people, roles, tokens
from grader.accounts.models import Role
from grader.audit import Topic
from grader.cli import staff
from grader.roster import erasure, renaming

_ROLES = click.Choice([each.value for each in Role])


@click.group()
def user() -> None:
    """Add people, and change or end their access."""


@user.command()
@click.argument("login")
@click.option("--role", type=_ROLES, default="student", show_default=True)
def add(login: str, role: str) -> None:
    """Add someone to the course. Unless they have a way into it, print a one-time link that sets their password."""
    with staff.course(may_create=True) as course, course.database.writing() as session:
        account = roles.add(session, staff.actor(), login, Role(role))
        secret = passwords.first_link(session, account.login, course.id, clock.now())
    if secret:
        staff.print_link(course.installation, f"{account.login} ({account.role})", secret)
    else:
        click.echo(f"{account.login} has an account, and is now in {course.slug} too ({account.role}).", err=True)


@user.command()
@click.argument("login")
def link(login: str) -> None:
    """Print a new one-time link, for a forgotten password."""
    with staff.course() as course, course.database.writing() as session:
        account = people.find(session, login)
        secret = passwords.reset_link(session, staff.actor(), account)
    staff.print_link(course.installation, f"{account.login} ({account.role})", secret)


@user.command()
@click.argument("login")
def revoke(login: str) -> None:
    """Sign an account out of all its courses, and void its password and tokens. Its work stays."""
    with staff.writing() as session:
        account = people.find(session, login)
        directory.revoke(session, account.login)
        audit.record(session, staff.actor(), Topic.ACCESS, "Revoked an account's access", subject=account)
    click.echo(f"Done. `warpgrade user link {account.login}` lets its owner set a new password.", err=True)


@user.command()
@click.argument("login")
@click.argument("role", type=_ROLES)
def role(login: str, role: str) -> None:
    """Change an account's role."""
    with staff.writing() as session:
        roles.change(session, staff.actor(), people.find(session, login), Role(role))


@user.command()
@click.argument("login")
@click.argument("new")
def rename(login: str, new: str) -> None:
    """Change an account's login, in all its courses."""
    with staff.installation() as installation, installation.database.writing() as session:
        renaming.rename(session, staff.actor(), login, new)


@user.command()
@click.argument("login")
def remove(login: str) -> None:
    """Take a former TA, or anyone else, out of the course. Their work and comments stay."""
    with staff.writing() as session:
        account = people.find(session, login)
        roles.remove(session, staff.actor(), account)
    click.echo(f"Done. `warpgrade user role {account.login} ROLE` lets them in again.", err=True)


@user.command()
@click.argument("login")
@click.option("--yes", is_flag=True, help="Erase without asking.")
def erase(login: str, yes: bool) -> None:
    """Erase all that the course holds on a student."""
    with staff.course() as course:
        with course.database.reading() as session:
            student = people.find(session, login)
        if not (yes or staff.confirm(f"Erase {student.login}, with their work and grades, for good?")):
            raise click.UsageError("Nothing was erased. Add --yes to erase.")
        erasure.erase(course.database, staff.actor(), student)


@click.command()
@click.argument("login")
def token(login: str) -> None:
    """Print a new API token. It cannot be shown again."""
    with staff.writing() as session:
        secret = tokens.issue(session, people.find(session, login), clock.now())
    click.echo(secret)
