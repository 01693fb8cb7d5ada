"""A whole course in one file: a zip of an SQLite database, the session secret, and a note of what made it."""

import json
import os
import tempfile
import zipfile
import zlib
from contextlib import closing
from datetime import datetime
from pathlib import Path

from sqlalchemy import func, select, table
from sqlalchemy.exc import DBAPIError

from grader.errors import Refused
from grader.storage import schema
from grader.storage.copying import copy_rows
from grader.storage.database import Database
from grader.storage.home import DATABASE, SECRET, DataFolder
from grader.storage.space import is_write_failure
from worker import __version__

_FORMAT = 1
_MANIFEST = "backup.json"


def back_up(database: Database, home: DataFolder, path: Path, now: datetime) -> dict[str, int]:
    """Write a snapshot while the course runs. A failure leaves no file. Returns each table's count of rows."""
    if path.exists():
        raise Refused(f"{path} exists already. Name a new file.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".warpgrade-") as folder:
            scratch, packed = DataFolder(Path(folder)), Path(folder, "backup.zip")
            with closing(Database(scratch.database_url)) as copy:
                _upgrade(copy)
                with copy.writing() as target, database.frozen() as source:
                    counts = copy_rows(source, target.connection())
            packed.touch(mode=0o600)
            with packed.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                    manifest = {"format": _FORMAT, "warpgrade": __version__, "made_at": now.isoformat(), "rows": counts}
                    archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
                    archive.writestr(SECRET, home.session_secret())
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


def restore(database: Database, home: DataFolder, path: Path) -> dict[str, int]:
    """All or nothing, and only into a course with no account. An older backup is brought up to date on the way."""
    with tempfile.TemporaryDirectory(dir=home.path) as folder:
        secret = _unpack(path, Path(folder))
        with closing(Database(DataFolder(Path(folder)).database_url)) as copy:
            _upgrade(copy)
            with copy.reading() as source, database.writing() as target:
                if target.scalar(select(func.count()).select_from(table("accounts"))):
                    raise Refused(
                        f"The course at {database.location} is in use, and nothing is restored over one that is. "
                        "Set WARPGRADE_HOME to a new folder and, for PostgreSQL, name an empty database."
                    )
                counts = copy_rows(source.connection(), target.connection())
    home.adopt_secret(secret)
    return counts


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
