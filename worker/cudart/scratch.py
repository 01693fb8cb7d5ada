"""The folder in which a graded program runs. The judge fills and reads it, and the grading process watches its size."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from worker.model import limits
from worker.model.errors import ExerciseError

WORK, STDIN = "work", "stdin"
"""Within the folder that a launcher prepares."""


def fill(folder: Path, stdin: bytes, files: dict[str, bytes]) -> None:
    sizes = [len(stdin), *map(len, files.values())]
    if max(sizes) > limits.FILE_BYTES or sum(sizes) > limits.FOLDER_BYTES // 2 or len(files) > limits.FILES // 2:
        raise ExerciseError(
            f"run() takes up to {limits.FILES // 2} files, of {limits.FILE_BYTES // limits.MIB} MiB each and "
            f"{limits.FOLDER_BYTES // 2 // limits.MIB} MiB in all"
        )
    (folder / STDIN).write_bytes(stdin)
    for name, data in files.items():
        if not Path(name).parts or Path(name).is_absolute() or ".." in Path(name).parts:
            raise ExerciseError(f"run() was given a file called {name!r}, which is not within the program's folder")
        (path := folder / WORK / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def contents(folder: Path) -> dict[str, bytes]:
    found = {}
    for path in sorted(_files(folder)):
        with suppress(PermissionError):  # The program chose its mode.
            found[path.relative_to(folder / WORK).as_posix()] = path.read_bytes()
    return found


def is_overfull(folder: Path) -> bool:
    total = 0
    entries = (Path(parent, name) for parent, folders, names in os.walk(folder / WORK) for name in (*folders, *names))
    for count, path in enumerate(entries, 1):
        with suppress(OSError):
            total += path.stat().st_size
        if count > limits.FILES or total > limits.FOLDER_BYTES:
            return True
    return False


def _files(folder: Path) -> Iterator[Path]:
    return (Path(parent, name) for parent, _, names in os.walk(folder / WORK) for name in names)
