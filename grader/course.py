"""Opening an installation and its courses. The portal and the commands pass a course to the services."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.exc import DBAPIError

from grader import clock
from grader.changes import watching  # noqa: F401 (it must listen in every process that opens a course)
from grader.errors import InstallationError, NotFound
from grader.exercises import catalogue
from grader.settings import CourseSettings
from grader.storage import schema
from grader.storage.columns import StoredCourse
from grader.storage.database import Database
from grader.storage.home import DataFolder
from grader.storage.scoping import in_course
from grader.storage.space import is_write_failure

DEFAULT_PORT = 8000
SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_FIRST_ID = select(func.min(StoredCourse.id))


@dataclass(frozen=True)
class Installation:
    settings: CourseSettings
    home: DataFolder
    database: Database
    """Its sessions see every course."""

    @property
    def url(self) -> str:
        """Where people find the portal."""
        return self.settings.public_url or self.home.last_address() or f"http://127.0.0.1:{DEFAULT_PORT}"

    def courses(self) -> list["Course"]:
        """In the order in which they were made."""
        return self._find()

    def course(self, slug: str | None = None) -> "Course":
        """Without a slug, the first."""
        if slug is None:
            return self._find(StoredCourse.id == _FIRST_ID.scalar_subquery())[0]
        if found := SLUG.fullmatch(slug) and self._find(StoredCourse.slug == slug):
            return found[0]
        raise no_such_course(slug)

    def course_with_id(self, course_id: int) -> "Course":
        if found := self._find(StoredCourse.id == course_id):
            return found[0]
        raise NotFound("There is no such course.")

    def _find(self, *conditions: ColumnElement[bool]) -> list["Course"]:
        with self.database.reading() as session:
            stored = session.scalars(select(StoredCourse).where(*conditions).order_by(StoredCourse.id))
            return [self._opened(each) for each in stored]

    def _opened(self, stored: StoredCourse) -> "Course":
        database = self.database.of_course(stored.id, is_archived=stored.archived_at is not None)
        return Course(self, stored.id, stored.slug, stored.title, stored.archived_at, database)


@dataclass(frozen=True)
class Course:
    installation: Installation
    id: int
    slug: str
    title: str
    archived_at: datetime | None
    database: Database = field(compare=False)
    """Its sessions see this course alone."""

    @property
    def settings(self) -> CourseSettings:
        return self.installation.settings

    @property
    def home(self) -> DataFolder:
        return self.installation.home

    @property
    def url(self) -> str:
        """The portal's, with no path."""
        return self.installation.url


def no_such_course(slug: str) -> NotFound:
    return NotFound(f"There is no course {slug[:64]!r}. `warpgrade course list` names them.")


def course_prefix(slug: str) -> str:
    """What the addresses of a course's pages begin with."""
    return f"/courses/{slug}"


@contextmanager
def open_installation(settings: CourseSettings) -> Iterator[Installation]:
    """On first use it is made, with one course. An older database is brought up to date."""
    home = DataFolder(settings.home, settings.session_secret.get_secret_value() if settings.session_secret else None)
    with _database(settings) as database:
        with home.setting_up(), database.migrating() as session:
            schema.upgrade(session.connection())
            with in_course(session, session.scalars(_FIRST_ID).one()):
                catalogue.add_built_in(session, clock.now())
        yield Installation(settings, home, database)


@contextmanager
def open_course(settings: CourseSettings, slug: str | None = None) -> Iterator[Course]:
    with open_installation(settings) as installation:
        yield installation.course(slug)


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
