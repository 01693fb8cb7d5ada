"""`warpgrade backup`, `restore` and `migrate`."""

from pathlib import Path

import click

from grader import clock
from grader.cli import staff
from grader.course import open_installation
from grader.errors import InstallationError
from grader.settings import CourseSettings
from grader.storage import backups, schema


@click.command()
@click.argument("name", metavar="[FILE]", type=click.Path(), default=".")
def backup(name: str) -> None:
    """Write every course to one new file, while they run. Given a folder, the file is named by the time."""
    settings, now, path = CourseSettings(), clock.now(), Path(name)
    if path.is_dir() or name.endswith("/"):
        path /= f"warpgrade-{now:%Y%m%d-%H%M%S}.zip"
    # With PostgreSQL the course may be there, and the backup would still get a new session secret.
    if not (settings.session_secret or settings.home.is_dir()):
        raise InstallationError(f"There is no course in {settings.home}. Is WARPGRADE_HOME right?")
    with staff.installation() as installation:
        counts = backups.back_up(installation.database, installation.home, path, now)
    click.echo(f"Backed up {counts['accounts']:,} accounts and {counts['submissions']:,} submissions to:", err=True)
    click.echo(click.format_filename(path))


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(path: Path) -> None:
    """Fill a new installation from a backup, on either kind of database."""
    with open_installation(CourseSettings()) as installation:
        counts = backups.restore(installation.database, installation.home, path)
        where = installation.database.location
    click.echo(f"Restored {counts['accounts']:,} accounts and {counts['submissions']:,} submissions to {where}.")


@click.command()
def migrate() -> None:
    """Make the database, or bring it up to this version."""
    with open_installation(CourseSettings()) as installation, installation.database.reading() as session:
        click.echo(
            f"The database at {installation.database.location} is in format {schema.version(session.connection())}."
        )
