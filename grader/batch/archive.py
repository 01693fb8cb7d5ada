"""Lists a zip. Nothing is unpacked to disk: the files to be graded are read into memory."""

import io
import os
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from grader.batch.listing import MAX_ENTRIES, File, Listing, tidy, unreadable
from worker.errors import WarpgradeError

MAX_BYTES = 2 * 2**30
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_INDEX_BYTES = 16 * 2**20
MAX_DEPTH = 64

_ENCRYPTED, _NAME_IS_UTF8 = 0x1, 0x800
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_UNPACK = "Unpack it and give the folder."


class _Guarded(io.FileIO):
    """ZipFile reads the whole index in one call, and would parse millions of entries before we could count them."""

    reading_index = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.reading_index and size is not None and size > MAX_INDEX_BYTES:
            raise WarpgradeError(f"The zip's list of entries is over the limit of {MAX_INDEX_BYTES >> 20} MiB.")
        return super().read(size)


@contextmanager
def list_archive(path: Path) -> Iterator[Listing]:
    """Its files can be read until the block ends."""
    if not path.is_file():
        raise WarpgradeError(f"{path} is neither a folder nor a zip.")
    if path.stat().st_size > MAX_BYTES:
        raise WarpgradeError(f"The zip is over the limit of {MAX_BYTES >> 30} GiB. {_UNPACK}")
    with _Guarded(path) as file:
        try:
            archive = ZipFile(file)
        except _DAMAGE:
            raise WarpgradeError(
                f"{path} is not a zip, or it is damaged or cut short. Give a folder or a whole zip; "
                "`warpgrade check` grades single files."
            ) from None
        file.reading_index = False
        with archive:
            yield _listing(archive)


def _listing(archive: ZipFile) -> Listing:
    entries = archive.infolist()
    if len(entries) > MAX_ENTRIES:
        raise WarpgradeError(f"The zip has {len(entries):,} entries, over the limit of {MAX_ENTRIES:,}.")
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise WarpgradeError(f"The zip would unpack to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB.")
    files, folders = [], []
    for entry in entries:
        name = _name(entry)
        path = PurePosixPath(name)
        _vet(entry, name, path)
        if name.endswith("/") or not path.parts:
            folders.append(path)
        elif stat.S_ISLNK(entry.external_attr >> 16):
            files.append(unreadable(path, "a link, not a file"))
        else:
            files.append(File(path, partial(_read, archive, entry)))
    return tidy(files, folders)


def _name(entry: ZipInfo) -> str:
    # macOS and Linux store the file system's own bytes unmarked, which ZipFile takes for code page 437.
    name = entry.filename if entry.flag_bits & _NAME_IS_UTF8 else os.fsdecode(entry.filename.encode("cp437"))
    return name.replace("\\", "/")


def _vet(entry: ZipInfo, name: str, path: PurePosixPath) -> None:
    if _ABSOLUTE.match(name) or ".." in path.parts:
        raise WarpgradeError(f"The zip is refused, because the path {name!r} leaves its folder.")
    if len(path.parts) > MAX_DEPTH:
        raise WarpgradeError(f"The zip has folders nested over the limit of {MAX_DEPTH} deep.")
    if entry.flag_bits & _ENCRYPTED:
        raise WarpgradeError(f"The zip is encrypted: {name!r} needs a password. {_UNPACK}")
    # ZipFile bounds how much it inflates at once for deflate alone.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise WarpgradeError(f"The zip compresses {name!r} by a method other than deflate. {_UNPACK}")


def _read(archive: ZipFile, entry: ZipInfo, limit: int) -> bytes:
    try:
        with archive.open(entry) as file:
            return file.read(limit)
    except _DAMAGE:
        raise WarpgradeError(f"The zip is damaged at {_name(entry)!r}. Download it again.") from None
