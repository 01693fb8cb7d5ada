"""Transactions that mean the same on SQLite and PostgreSQL.

Code that reads and then writes does so inside `writing()` and locks the rows it relies on. PostgreSQL
honours those locks. SQLite ignores them, but there `writing()` holds the whole database from its start.
"""

import copy
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from grader.errors import InstallationError
from grader.storage import scoping
from grader.storage.archives import IS_ARCHIVED
from grader.storage.columns import COURSE_ID

_BUSY_SECONDS = 30
_FORMS = "Write it as postgresql://USER:PASSWORD@HOST/NAME or sqlite:////ABSOLUTE/PATH."


class Database:
    """Its sessions see every course, unless it came from `of_course`."""

    def __init__(self, url: str | URL) -> None:
        self._engine = self._for_reading = _engine(url)
        if self._engine.dialect.name != "sqlite":
            self._for_reading = self._engine.execution_options(isolation_level="REPEATABLE READ")
        self._for_writing = self._engine.execution_options(writing=True)
        self._course_id: int | None = None

    def of_course(self, course_id: int, *, is_archived: bool = False) -> "Database":
        """The same connections, with sessions that see one course."""
        scoped, options = copy.copy(self), {COURSE_ID: course_id, IS_ARCHIVED: is_archived}
        scoped._course_id = course_id
        scoped._for_reading = self._for_reading.execution_options(**options)
        scoped._for_writing = self._for_writing.execution_options(**options)
        return scoped

    @property
    def location(self) -> str:
        """The URL, without any password."""
        return self._engine.url.set(query={}).render_as_string(hide_password=True)

    def reading(self) -> AbstractContextManager[Session]:
        """It sees the database as it was at its first query."""
        return scoping.session_of(self._for_reading, self._course_id)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Commits at the end of the block, or rolls back if it raises."""
        with scoping.session_of(self._for_writing, self._course_id) as session, session.begin():
            yield session

    @contextmanager
    def migrating(self) -> Iterator[Session]:
        """As `writing`, but SQLite ignores foreign keys: it alters a table by dropping it for a copy."""
        try:
            engine = self._engine.execution_options(writing=True, migrating=True)
            with Session(engine, expire_on_commit=False) as session, session.begin():
                yield session
        finally:
            self.close()

    @property
    def file(self) -> Path | None:
        """The SQLite file, or None for PostgreSQL."""
        return Path(str(self._engine.url.database)) if self._engine.dialect.name == "sqlite" else None

    def frozen(self) -> Connection:
        """A connection whose transactions read a snapshot and block no writer."""
        return self._for_reading.connect()

    def empty_log(self) -> None:
        """SQLite's write-ahead log would hold deleted rows until it is written over."""
        if self._engine.dialect.name == "sqlite":
            with closing(self._engine.raw_connection()) as connection:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Drop the connections. Later use makes new ones, so this is also the step before a fork."""
        self._engine.dispose()


def _engine(address: str | URL) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise InstallationError(f"WARPGRADE_DATABASE_URL is not a database address. {_FORMS}") from None
    if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
        return _postgresql(url)
    if url.drivername in ("sqlite", "sqlite+pysqlite") and url.database not in (None, "", ":memory:"):
        return _sqlite(url)
    raise InstallationError(f"WARPGRADE_DATABASE_URL must name a PostgreSQL database or an SQLite file. {_FORMS}")


def _postgresql(url: URL) -> Engine:
    try:
        return create_engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, hide_parameters=True)
    except ImportError:
        raise InstallationError("PostgreSQL needs its driver. Install Warpgrade with the `postgres` extra.") from None


def _sqlite(url: URL) -> Engine:
    engine = create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, hide_parameters=True)

    @event.listens_for(engine, "do_connect", once=True)
    def create_private(*_: object) -> None:
        # SQLite would make the file readable by all. If it cannot be made, connecting says why.
        with suppress(OSError):
            Path(str(url.database)).touch(mode=0o600, exist_ok=False)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if connection.get_execution_options().get("migrating"):
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")  # It has no effect inside a transaction.
        # A transaction that starts as a reader fails at once, without waiting, if another writes first.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN")

    return engine
