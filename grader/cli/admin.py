"""`warpgrade admin`."""

import click

from grader import administration, clock
from grader.cli import staff


@click.group()
def admin() -> None:
    """Name the administrators, who make courses in the portal."""


@admin.command()
@click.argument("login")
def add(login: str) -> None:
    """Make someone an administrator. If they need a new password, print the link that sets it."""
    with staff.installation(may_create=True) as installation, installation.database.writing() as session:
        secret = administration.add_administrator(session, login, clock.now())
    click.echo(f"Done. The administrators' page is {installation.url}/admin", err=True)
    if secret:
        staff.print_link(installation, f"{login} (administrator)", secret)


@admin.command()
@click.argument("login")
def remove(login: str) -> None:
    """Make someone an administrator no longer. Their courses stay."""
    with staff.installation() as installation, installation.database.writing() as session:
        administration.remove_administrator(session, login)


@admin.command("list")
def list_() -> None:
    """Print their logins."""
    with staff.installation() as installation, installation.database.reading() as session:
        staff.print_table((login,) for login in administration.administrators(session))


@admin.command()
@click.argument("login")
def link(login: str) -> None:
    """Print a new password link for any account, whichever courses it is in."""
    with staff.installation() as installation, installation.database.writing() as session:
        secret = administration.password_link(session, staff.actor(), login)
    staff.print_link(installation, login, secret)
