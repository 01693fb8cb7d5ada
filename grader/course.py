"""One installation is one course: a data folder and a database."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from sqlalchemy.exc import DBAPIError

from grader import clock
from grader.exercises import catalogue
from grader.settings import CourseSettings
from grader.storage import schema
from grader.storage.database import Database
from grader.storage.home import Home
from worker.errors import WarpgradeError
from worker.exercise.revision import built_in

DEFAULT_PORT = 8000


@dataclass(frozen=True)
class Course:
    settings: CourseSettings
    home: Home
    database: Database

    @property
    def url(self) -> str:
        """Where people find the portal."""
        return self.settings.public_url or self.home.last_address() or f"http://127.0.0.1:{DEFAULT_PORT}"


@contextmanager
def open_course(settings: CourseSettings) -> Iterator[Course]:
    """Open the course, making it on first use and bringing an older database up to date."""
    home = Home(settings.home)
    with closing(Database(settings.database_url or home.database_url)) as database:
        try:
            with home.setting_up(), database.writing() as session:
                schema.upgrade(session.connection())
                if not catalogue.slugs(session):
                    for revision in built_in():
                        catalogue.publish(session, revision, clock.now())
            yield Course(settings, home, database)
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise WarpgradeError(f"Cannot use the database at {database.location}: {cause}") from None
