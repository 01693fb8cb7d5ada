"""Lists a folder, and reads nothing outside it."""

import os
import re
from collections.abc import Collection
from functools import partial
from pathlib import Path, PurePosixPath

from grader.errors import Refused
from grader.handins.listing import MAX_ENTRIES, Listing, Skipped, is_clutter, tidy, unreadable
from grader.lms.files import File, Unreadable

_NOT_UTF8 = re.compile("[\udc80-\udcff]")


def list_folder(folder: Path, outputs: Collection[Path] = ()) -> Listing:
    """`outputs` are left out, so that a second run does not grade what the first one wrote."""
    root, ours = _real(folder), set(map(_real, outputs))
    files, folders, skipped = list[File](), list[PurePosixPath](), list[Skipped]()
    waiting = [PurePosixPath()]
    while waiting:
        parent = waiting.pop()
        try:
            with os.scandir(root / parent) as entries:
                for entry in entries:
                    path = parent / entry.name
                    if root / path in ours:
                        skipped.append(Skipped(path, "this command's own output"))
                    elif entry.is_dir(follow_symlinks=False):
                        folders.append(path)
                        if not is_clutter(entry.name):
                            waiting.append(path)
                    elif entry.is_symlink():
                        files.append(_link(root, path))
                    else:
                        files.append(File(path, partial(_read, root / path)))
                    if len(files) + len(folders) > MAX_ENTRIES:
                        raise Refused(f"{folder} holds over {MAX_ENTRIES:,} files and folders. Split it.")
        except OSError as error:
            if not parent.parts:
                raise Refused(f"{folder} cannot be read: {error.strerror}.") from None
            folders.remove(parent)
            files.append(unreadable(parent, f"cannot be read: {error.strerror}", is_folder=True))
    listing = tidy(files, folders)
    is_garbled = any(_NOT_UTF8.search(str(file.path)) for file in listing.files)
    warning = "Some names are not UTF-8, and lose their accents. If you unpacked a zip, give the zip itself."
    return Listing(listing.files, (*listing.skipped, *skipped), (warning,) if is_garbled else ())


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of links.
    return Path(os.path.realpath(path))


def _link(root: Path, path: PurePosixPath) -> File:
    target = _real(root / path)
    if not target.is_relative_to(root):
        return unreadable(path, "a link that leads out of the folder")
    return File(path, partial(_read, target))


def _read(path: Path, limit: int) -> bytes:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            raise Unreadable("not a regular file")
        with path.open("rb") as file:
            return file.read(limit)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None
