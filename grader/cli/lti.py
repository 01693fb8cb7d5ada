"""`warpgrade lti`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace

import click
from sqlalchemy.orm import Session

from grader import clock
from grader.cli import staff
from grader.cli.roster import print_plan
from grader.lti import keys, links, platforms, registration
from grader.lti import roster as lms_roster
from grader.lti.addresses import ToolAddresses
from grader.lti.platforms import Registration
from grader.lti.roster_plan import Options

_PLATFORM = click.argument("platform_id", metavar="LMS", type=click.IntRange(1, 2**31 - 1))
_FIELDS = {
    "--issuer": "Canvas's is https://canvas.instructure.com, and Moodle calls it the platform ID.",
    "--client-id": "What the LMS calls this tool.",
    "--auth-url": "Its authorisation endpoint.",
    "--token-url": "Where it gives access tokens.",
    "--jwks-url": "Its public key set.",
    "--token-audience": "Only if its token endpoint wants an audience other than its address.",
}


@click.group()
def lti() -> None:
    """Connect an LMS by LTI 1.3."""


@contextmanager
def _writing() -> Iterator[Session]:
    with staff.installation() as installation, installation.database.writing() as session:
        yield session


def _fields(command: click.Command, *, required: bool) -> None:
    for name, text in _FIELDS.items():
        command.params.append(click.Option([name], required=required and name != "--token-audience", help=text))


@lti.command()
def addresses() -> None:
    """Print the addresses that an LMS asks for."""
    with staff.installation() as installation:
        staff.print_table(ToolAddresses(installation.url).labelled.items())


@lti.command()
@click.argument("name")
def invite(name: str) -> None:
    """Print an address with which one LMS can register itself, within a week."""
    with staff.installation() as installation, installation.database.writing() as session:
        secret = registration.invite(session, name, clock.now())
    click.echo(ToolAddresses(installation.url).registration(secret))


@lti.command()
@click.argument("name")
@click.option("--deployment", "deployments", multiple=True, metavar="ID", help="One that may launch. It may repeat.")
def add(name: str, deployments: tuple[str, ...], **fields: str | None) -> None:
    """Register an LMS by hand."""
    with _writing() as session:
        given = Registration(name=name, **{key: value or "" for key, value in fields.items()})
        platform = platforms.add(session, given, deployments)
    click.echo(f"Registered as LMS {platform.id}.")


@lti.command()
@_PLATFORM
@click.option("--name")
def change(platform_id: int, **fields: str | None) -> None:
    """Correct the registration of an LMS, by its number in `list`."""
    with _writing() as session:
        stored = Registration.of(platforms.with_id(session, platform_id))
        given = {name: value for name, value in fields.items() if value is not None}
        platforms.change(session, platform_id, replace(stored, **given))


_fields(add, required=True)
_fields(change, required=False)


@lti.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print an array of the registrations.")
def list_(as_json: bool) -> None:
    """Print each LMS, with its deployments and those that wait to be accepted."""
    with staff.installation() as installation, installation.database.reading() as session:
        deployed = platforms.deployments(session)
        listed = [
            {"id": each.id}
            | asdict(Registration.of(each))
            | {
                name: [one.deployment_id for one in deployed[each.id] if one.is_accepted == is_accepted]
                for name, is_accepted in (("deployments", True), ("waiting", False))
            }
            for each in platforms.every(session)
        ]
    if as_json:
        click.echo(json.dumps(listed))
        return
    columns = ("id", "name", "issuer", "client_id", "deployments", "waiting")
    staff.print_table([columns, *([_cell(each[name]) for name in columns] for each in listed)])


def _cell(value: object) -> object:
    return (", ".join(value) or None) if isinstance(value, list) else value


@lti.command()
@_PLATFORM
@click.argument("deployment_id", metavar="ID")
@click.option("--remove", is_flag=True, help="Refuse its launches from now on.")
def deployment(platform_id: int, deployment_id: str, remove: bool) -> None:
    """Accept launches from a deployment."""
    with _writing() as session:
        (platforms.forget if remove else platforms.accept)(session, platform_id, deployment_id)


@lti.command()
@_PLATFORM
@click.option("--yes", is_flag=True, help="Remove it without asking.")
def remove(platform_id: int, yes: bool) -> None:
    """Remove an LMS, and disconnect its courses. Accounts and their work stay."""
    with staff.installation() as installation, installation.database.reading() as session:
        name, tied = platforms.with_id(session, platform_id).name, platforms.tie_counts(session).get(platform_id, 0)
    if not (yes or staff.confirm(f"Remove {name}? Courses connected to it: {tied}.")):
        raise click.UsageError("Nothing was removed. Add --yes to remove it.")
    with _writing() as session:
        platforms.remove(session, platform_id)


@lti.command("keys")
@click.option("--rotate", is_flag=True, help="Publish a new key now, which signs from a week on.")
@click.option("--replace", "at_once", is_flag=True, help="Delete every key and make a new one, as after a leak.")
def keys_(rotate: bool, at_once: bool) -> None:
    """Print our published keys. They rotate by themselves."""
    now = clock.now()
    with staff.installation() as installation:
        if rotate or at_once:
            with installation.database.writing() as session:
                (keys.replace_all if at_once else keys.rotate)(session, now)
        staff.print_table(keys.states(keys.published(installation.database, now), now).items())


@lti.command()
@click.option("--yes", is_flag=True, help="Import without asking.")
@click.option("--keep-missing", is_flag=True, help="Drop nobody.")
@click.option("--link", is_flag=True, help="Link students who have an account here, where two things agree.")
def roster(yes: bool, keep_missing: bool, link: bool) -> None:
    """Preview and import the roster of the course's LMS, and look for its new assignments."""
    options = Options(drop_missing=not keep_missing, link=link)
    with staff.course() as course:
        fetched = lms_roster.fetch(course.database)
        with course.database.reading() as session:
            print_plan(lms_roster.plan(session, fetched, options))
        if not (yes or staff.confirm("Import it?")):
            click.echo("Nothing was imported. Add --yes to import it.")
            return
        with course.database.writing() as session:
            lms_roster.apply(session, staff.actor(), fetched, options)
        click.echo("Imported.")
        found = links.fetch_line_items(course.database)
        with course.database.writing() as session:
            click.echo(f"New assignments: {links.note_line_items(session, found)}.")
