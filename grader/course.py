"""Opening a course: its settings, data folder and database. The portal and the commands pass it to the services."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from grader import clock
from grader.errors import InstallationError
from grader.exercises import catalogue
from grader.settings import CourseSettings
from grader.storage import schema
from grader.storage.database import Database
from grader.storage.home import DataFolder
from grader.storage.space import is_write_failure

DEFAULT_PORT = 8000


@dataclass(frozen=True)
class Course:
    settings: CourseSettings
    home: DataFolder
    database: Database
    id: int

    @property
    def url(self) -> str:
        """Where people find the portal."""
        return self.settings.public_url or self.home.last_address() or f"http://127.0.0.1:{DEFAULT_PORT}"


@contextmanager
def open_course(settings: CourseSettings) -> Iterator[Course]:
    """Open the course, making it on first use and bringing an older database up to date."""
    home = DataFolder(settings.home, settings.session_secret.get_secret_value() if settings.session_secret else None)
    with _database(settings) as database:
        with home.setting_up(), database.migrating() as session:
            schema.upgrade(session.connection())
            catalogue.add_built_in(session, clock.now())
        yield Course(settings, home, database.of_course(1), 1)


def missing_course(settings: CourseSettings) -> str | None:
    """A message if there is no course yet, or None. Creates nothing."""
    with _database(settings) as database:
        if not database.file or _exists(database.file):
            with database.reading() as session:
                if schema.version(session.connection()):
                    return None
        if settings.database_url:
            return f"There is no course in {database.location}. Is WARPGRADE_DATABASE_URL right?"
        return f"There is no course in {settings.home}. Is WARPGRADE_HOME right?"


def _exists(file: Path) -> bool:
    try:
        return file.exists()
    except OSError as error:
        raise InstallationError(f"Cannot use {file}: {error.strerror}.") from None


@contextmanager
def _database(settings: CourseSettings) -> Iterator[Database]:
    with closing(Database(settings.database_url or DataFolder(settings.home).database_url)) as database:
        try:
            yield database
        except DBAPIError as error:
            if is_write_failure(error):
                raise DataFolder(database.file.parent if database.file else settings.home).full() from None
            cause = str(error.orig).strip().partition("\n")[0]
            raise InstallationError(f"Cannot use the database at {database.location}: {cause}") from None
