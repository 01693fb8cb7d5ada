"""The files of a download, the same whether it is a folder or a zip."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.lms.files import File, Unreadable

MAX_ENTRIES = 100_000
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r"}


@dataclass(frozen=True, order=True)
class Skipped:
    path: PurePosixPath
    reason: str


@dataclass(frozen=True)
class Listing:
    files: tuple[File, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...] = ()


def unreadable(path: PurePosixPath, reason: str, *, is_folder: bool = False) -> File:
    def refuse(_: int) -> bytes:
        raise Unreadable(reason)

    return File(path, refuse, is_folder)


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _CLUTTER


def tidy(files: Iterable[File], folders: Iterable[PurePosixPath]) -> Listing:
    """Sets aside what operating systems and editors leave behind, naming a folder of it once."""
    kept, clutter, named = [], set[PurePosixPath](), set[PurePosixPath]()
    for folder in folders:
        if top := _clutter_in(folder):
            clutter.add(top)
        else:
            named.add(folder)
    for file in files:
        if top := _clutter_in(file.path):
            clutter.add(top)
        else:
            kept.append(file)
    named |= {path.parent for path in clutter}
    filled = {PurePosixPath(), *(path.parent for path in named), *(up for file in kept for up in file.path.parents)}
    kept += [unreadable(folder, "an empty folder", is_folder=True) for folder in named - filled]
    return Listing(
        tuple(sorted(kept, key=lambda file: file.path)),
        tuple(Skipped(path, "hidden, or left by an operating system or an editor") for path in clutter),
    )


def _clutter_in(path: PurePosixPath) -> PurePosixPath | None:
    for depth, name in enumerate(path.parts, 1):
        if is_clutter(name):
            return PurePosixPath(*path.parts[:depth])
    return None
