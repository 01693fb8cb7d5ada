"""`warpgrade backup`, `restore` and `migrate`, and the first two for one course."""

from datetime import datetime
from pathlib import Path

import click
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import administration, clock
from grader.accounts import directory
from grader.accounts.models import User
from grader.cli import staff
from grader.course import open_installation
from grader.errors import InstallationError
from grader.lti.outbox import control
from grader.settings import CourseSettings
from grader.storage import backups, schema
from grader.storage.columns import StoredCourse
from grader.storage.scoping import in_course
from grader.user_text import counted


@click.command()
@click.argument("name", metavar="[FILE]", type=click.Path(), default=".")
def backup(name: str) -> None:
    """Write every course to one new file, while they run. Given a folder, the file is named by the time."""
    settings, now = CourseSettings(), clock.now()
    path = _new_file(name, "warpgrade", now)
    # With PostgreSQL the course may be there, and the backup would still get a new session secret.
    if not (settings.session_secret or settings.home.is_dir()):
        raise InstallationError(f"There is no course in {settings.home}. Is WARPGRADE_HOME right?")
    with staff.installation() as installation:
        counts = backups.back_up(installation.database, installation.home, path, now)
    _print_backup(counts, path)


@click.command("backup")
@click.argument("slug")
@click.argument("name", metavar="[FILE]", type=click.Path(), default=".")
def backup_course(slug: str, name: str) -> None:
    """Write one course, and the accounts of its people, to a new file."""
    now = clock.now()
    with staff.installation() as installation:
        course = installation.course(slug)
        path = _new_file(name, course.slug, now)
        counts = backups.back_up_course(installation.database, course.id, course.slug, path, now)
    _print_backup(counts, path)


def _new_file(name: str, stem: str, now: datetime) -> Path:
    path = Path(name)
    return path / f"{stem}-{now:%Y%m%d-%H%M%S}.zip" if path.is_dir() or name.endswith("/") else path


def _print_backup(counts: dict[str, int], path: Path) -> None:
    click.echo(f"Backed up {_contents(counts)} to:", err=True)
    click.echo(click.format_filename(path))


def _contents(counts: dict[str, int]) -> str:
    courses = f" of {counts['courses']:,} courses" * (counts["courses"] > 1)
    return f"{counted(counts['accounts'], 'account')} and {counted(counts['submissions'], 'submission')}{courses}"


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(path: Path) -> None:
    """Fill a new installation from a backup, on either kind of database."""
    with open_installation(CourseSettings()) as installation:
        counts = backups.restore(installation.database, installation.home, path, _after_restoring)
        where = installation.database.location
    click.echo(f"Restored {_contents(counts)} to {where}.")


@click.command("restore")
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("slug", required=False)
@click.option("--as", "new_slug", metavar="NEW", help="Its slug here, if another course has taken its own.")
def restore_course(path: Path, slug: str | None, new_slug: str | None) -> None:
    """Bring back a course that was erased here, from its own backup or from one of every course."""
    if new_slug is not None:
        administration.check_slug(new_slug)
    with staff.installation() as installation:
        database, home = installation.database, installation.home
        name, counts = backups.restore_course(database, home, path, slug, new_slug, _after_rejoining)
    click.echo(f"Restored {name}, with {_contents(counts)}.")


def _after_rejoining(session: Session, course_id: int) -> None:
    directory.admit(session, session.scalars(select(User.login).filter_by(course_id=course_id)).all())
    _after_restoring(session, course_id)


def _after_restoring(session: Session, course_id: int) -> None:
    with in_course(session, course_id):
        if control.pause_restored(session):
            slug = session.get_one(StoredCourse, course_id).slug
            advice = f"To go on: warpgrade --course {slug} grades lms resume"
            click.echo(
                f"Sending {slug}'s grades to the LMS is paused, as the LMS may hold newer ones. {advice}", err=True
            )


@click.command()
def migrate() -> None:
    """Make the database, or bring it up to this version."""
    with open_installation(CourseSettings()) as installation, installation.database.reading() as session:
        click.echo(
            f"The database at {installation.database.location} is in format {schema.version(session.connection())}."
        )
