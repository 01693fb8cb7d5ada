"""Every course, or one, in one file: a zip of an SQLite database, the session secret, and a note of what made it."""

import json
import os
import secrets
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection, func, select, table
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlalchemy.orm import Session

from grader.errors import Conflict, Refused
from grader.storage import schema
from grader.storage.columns import StoredCourse
from grader.storage.copying import copy_course, copy_rows, empty
from grader.storage.database import Database
from grader.storage.home import DATABASE, SECRET, DataFolder
from grader.storage.space import is_write_failure
from worker import __version__

_FORMAT = 1
_MANIFEST = "backup.json"
_ELSEWHERE = "Nothing was changed. `warpgrade restore` opens the backup in a new installation."
_Copy = Callable[[Connection, Connection], dict[str, int]]
_Finish = Callable[[Session, int], object]
"""Is given the id of each restored course, before the transaction ends."""


def back_up(database: Database, home: DataFolder, path: Path, now: datetime) -> dict[str, int]:
    """Write a snapshot while the courses run. A failure leaves no file. Returns each table's count of rows."""
    return _write(database, copy_rows, home.session_secret(), path, now)


def back_up_course(database: Database, course_id: int, slug: str, path: Path, now: datetime) -> dict[str, int]:
    """As a backup of an installation that has only this course. It holds none of this installation's keys."""

    def copy(source: Connection, target: Connection) -> dict[str, int]:
        empty(target)
        return copy_course(source, target, course_id, slug)

    return _write(database, copy, secrets.token_hex(32), path, now)


def _write(database: Database, copy_from: _Copy, secret: str, path: Path, now: datetime) -> dict[str, int]:
    if path.exists():
        raise Refused(f"{path} exists already. Name a new file.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".warpgrade-") as folder:
            scratch, packed = DataFolder(Path(folder)), Path(folder, "backup.zip")
            with closing(Database(scratch.database_url)) as copy:
                _upgrade(copy)
                with copy.writing() as target, database.frozen() as source:
                    counts = copy_from(source, target.connection())
            packed.touch(mode=0o600)
            with packed.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                    manifest = {"format": _FORMAT, "warpgrade": __version__, "made_at": now.isoformat(), "rows": counts}
                    archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
                    archive.writestr(SECRET, secret)
                    archive.write(scratch.path / DATABASE, DATABASE)
                file.flush()
                os.fsync(file.fileno())
            packed.rename(path)
    except OSError as error:
        raise Refused(f"{path} cannot be written: {error.strerror}.") from None
    except DBAPIError as error:
        if not is_write_failure(error):  # The course is only read, so a failure to write is the copy's.
            raise
        raise Refused(
            f"{path} cannot be written: its disk has no room for it and, beside it, a copy of the database. "
            "The course is unharmed."
        ) from None
    return counts


def restore(database: Database, home: DataFolder, path: Path, finish: _Finish = lambda *_: None) -> dict[str, int]:
    """All or nothing, and only into an installation with no account."""
    with _opened(path, home) as (source, secret), database.writing() as target:
        if target.scalar(select(func.count()).select_from(table("accounts"))):
            raise Refused(
                f"The course at {database.location} is in use, and nothing is restored over one that is. "
                "Set WARPGRADE_HOME to a new folder and, for PostgreSQL, name an empty database."
            )
        counts = copy_rows(source.connection(), target.connection())
        for course_id in target.scalars(select(StoredCourse.id)).all():
            finish(target, course_id)
    home.adopt_secret(secret)
    return counts


def restore_course(
    database: Database, home: DataFolder, path: Path, slug: str | None, new_slug: str | None, finish: _Finish
) -> tuple[str, dict[str, int]]:
    """Bring one course of a backup back among the others. Returns its slug too."""
    with _opened(path, home) as (source, _), database.writing() as target:
        held = dict(source.execute(select(StoredCourse.slug, StoredCourse.id).order_by(StoredCourse.id)).all())
        if slug is None and len(held) == 1:
            (slug,) = held
        if slug not in held:
            raise Refused(f"Name one of the courses in {path}: {', '.join(held)}.")
        name = new_slug or slug
        if holder := target.scalar(select(StoredCourse.slug).filter_by(id=held[slug])):
            raise Conflict(f"{slug} has the number of {holder}, which is here. {_ELSEWHERE}")
        if target.scalar(select(StoredCourse.id).filter_by(slug=name)):
            raise Conflict(f"There is a course {name} already. Give this one another slug, with --as.")
        try:
            counts = copy_course(source.connection(), target.connection(), held[slug], name)
        except IntegrityError:
            raise Conflict(f"{slug} has numbers or LMS courses that another course has here. {_ELSEWHERE}") from None
        finish(target, held[slug])
    return name, counts


@contextmanager
def _opened(path: Path, home: DataFolder) -> Iterator[tuple[Session, str]]:
    """With its session secret. An older backup is brought up to date on the way."""
    with tempfile.TemporaryDirectory(dir=home.path) as folder:
        secret = _unpack(path, Path(folder))
        with closing(Database(DataFolder(Path(folder)).database_url)) as copy:
            _upgrade(copy)
            with copy.reading() as source:
                yield source, secret


def _upgrade(database: Database) -> None:
    with database.migrating() as session:
        schema.upgrade(session.connection())


def _unpack(path: Path, folder: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            if (found := json.loads(archive.read(_MANIFEST))["format"]) != _FORMAT:
                raise Refused(f"{path} is in backup format {found}, from a newer version: upgrade Warpgrade.")
            archive.extract(DATABASE, folder)
            return archive.read(SECRET).decode()
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError):
        raise Refused(f"{path} is damaged, or is no backup of Warpgrade's. Nothing was changed.") from None
    except OSError as error:
        raise Refused(f"{path} cannot be unpacked: {error.strerror}. Nothing was changed.") from None
