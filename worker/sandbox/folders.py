"""A job's temporary folder. It holds a student's code, so one that a killed process left behind is removed later."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from worker.sandbox.jail import JOBS

_PREFIX = "warpgrade-job-tmp-"
_NEW_SECONDS = 60
"""A folder this new may be about to be locked."""


@contextmanager
def job_folder(jail: Path | None = None) -> Iterator[Path]:
    parent = jail / JOBS if jail else None
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent) as name, _locked(Path(name), fcntl.LOCK_EX):
        yield Path(name)


def remove_abandoned() -> None:
    """A lock ends with its process, however that dies."""
    try:
        folders = list(Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"))
    except OSError:  # No temporary folder can be written, which the next job will report.
        return
    for folder in folders:
        with suppress(OSError):
            status = folder.lstat()
            if status.st_uid == os.geteuid() and abs(time.time() - status.st_mtime) > _NEW_SECONDS:
                with _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)
