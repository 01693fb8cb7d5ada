"""Lists a zip. Nothing is unpacked to disk: the files to be graded are read into memory."""

import re
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import chardet

from grader.errors import Refused
from grader.handins.listing import MAX_ENTRIES, Listing, tidy, unreadable
from grader.lms.files import File

MAX_BYTES = 2 * 2**30
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_INDEX_BYTES = 16 * 2**20
MAX_DEPTH = 64

_ENCRYPTED, _NAME_IS_UTF8 = 0x1, 0x800
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_UNPACK = "Unpack it and give the folder."

# A zip need not mark its names' encoding. macOS and Linux write UTF-8, and Windows its language's DOS code page.
_NAME_ENCODINGS = ("ascii", "utf-8", "cp850", "cp852", "cp857", "cp866", "cp932", "gb18030", "cp949", "big5")


class BadZip(Refused):
    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}. {advice}".strip())
        self.cause = cause


class _LimitedReads:
    """ZipFile reads the whole index in one call, and would parse millions of entries before we could count them."""

    def __init__(self, file: IO[bytes], limit: int) -> None:
        self._file, self._limit = file, limit

    def read(self, size: int = -1, /) -> bytes:
        if size > self._limit:
            raise BadZip(f"The zip's list of entries is over the limit of {self._limit >> 20} MiB")
        return self._file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


@contextmanager
def list_archive(path: Path, encoding: str | None = None) -> Iterator[Listing]:
    """Its files can be read until the block ends."""
    if not path.is_file():
        raise BadZip(f"{path} is neither a folder nor a zip")
    if path.stat().st_size > MAX_BYTES:
        raise BadZip(f"The zip is over the limit of {MAX_BYTES >> 30} GiB", _UNPACK)
    with path.open("rb") as file:
        archive, guessed = open_zip(file, str(path), encoding)
        warning = f"The zip's names were read as {guessed}, which is a guess. If any looks wrong, give --encoding."
        with archive:
            listing = list_entries(archive, partial(read_entry, archive))
            yield replace(listing, warnings=(warning,) if guessed else ())


def open_zip(
    file: IO[bytes], name: str, encoding: str | None = None, max_index_bytes: int | None = None
) -> tuple[ZipFile, str | None]:
    """The zip, and the code page of its names where that had to be guessed."""
    try:
        with ZipFile(_LimitedReads(file, max_index_bytes or MAX_INDEX_BYTES)) as index:
            entries = [entry for entry in index.infolist() if not entry.flag_bits & _NAME_IS_UTF8]
    except _DAMAGE:
        advice = "Give a folder or a whole zip; `warpgrade check` grades single files."
        raise BadZip(f"{name} is not a zip, or it is damaged or cut short", advice) from None
    names = "\n".join(entry.orig_filename for entry in entries if not entry.orig_filename.isascii()).encode("cp437")
    options: dict[str, Any] = {"include_encodings": _NAME_ENCODINGS, "no_match_encoding": "cp850"}
    used = encoding or chardet.detect(names, **options)["encoding"]
    try:
        return ZipFile(file, metadata_encoding=used), None if encoding or used == "utf-8" else used
    except (LookupError, ValueError):
        raise BadZip(f"The zip's names cannot be read as {used}", "Give their --encoding, such as cp850.") from None


def list_entries(archive: ZipFile, read: Callable[[int, int], bytes]) -> Listing:
    """`read` takes an entry's index and a limit."""
    entries = archive.infolist()
    if len(entries) > MAX_ENTRIES:
        raise BadZip(f"The zip has {len(entries):,} entries, over the limit of {MAX_ENTRIES:,}")
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise BadZip(f"The zip would unpack to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")
    files, folders = [], []
    for index, entry in enumerate(entries):
        name = entry.filename.replace("\\", "/")
        path = PurePosixPath(name)
        _check_entry(entry, name, path)
        if name.endswith("/") or not path.parts:
            folders.append(path)
        elif stat.S_ISLNK(entry.external_attr >> 16):
            files.append(unreadable(path, "a link, not a file"))
        else:
            files.append(File(path, partial(read, index)))
    return tidy(files, folders)


def _check_entry(entry: ZipInfo, name: str, path: PurePosixPath) -> None:
    if _ABSOLUTE.match(name) or ".." in path.parts:
        raise BadZip(f"The zip is refused, because the path {name!r} leaves its folder")
    if len(path.parts) > MAX_DEPTH:
        raise BadZip(f"The zip has folders nested over the limit of {MAX_DEPTH} deep")
    if entry.flag_bits & _ENCRYPTED:
        raise BadZip(f"The zip is encrypted: {name!r} needs a password", _UNPACK)
    # ZipFile bounds how much it inflates at once for deflate alone.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZip(f"The zip compresses {name!r} by a method other than deflate", _UNPACK)


def read_entry(archive: ZipFile, index: int, limit: int) -> bytes:
    entry = archive.infolist()[index]
    try:
        with archive.open(entry) as file:
            return file.read(limit)
    except _DAMAGE:
        raise BadZip(f"The zip is damaged at {entry.filename!r}", "Download it again.") from None
