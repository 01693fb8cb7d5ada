"""Opens the zips inside a download, so that each is listed like a folder of its name."""

import io
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from zipfile import ZipFile

from grader.handins import archive
from grader.handins.listing import MAX_ENTRIES, Listing, Skipped, unreadable
from grader.lms.files import File, Unreadable, is_zip

MAX_BYTES = 256 * 2**20
MAX_FILES = 10_000
MAX_NESTING = 3


def open_zips(listing: Listing) -> Listing:
    """A zip that cannot be opened stays as a file that says why. It never stops the others' grading."""
    opener = _Opener()
    files = [each for file in listing.files for each in opener.expand(file, MAX_NESTING)]
    return Listing(tuple(files), (*listing.skipped, *opener.skipped), listing.warnings)


class _Opener:
    def __init__(self) -> None:
        self.skipped: list[Skipped] = []
        self._bytes_left, self._entries_left = archive.MAX_UNPACKED_BYTES, MAX_ENTRIES
        # Files are read student by student, so only the latest few zips are kept in memory.
        self._open = lru_cache(MAX_NESTING + 1)(self._load)

    def expand(self, file: File, nesting: int) -> Iterator[File]:
        if file.is_folder or not is_zip(file.path.name):
            yield file
            return
        try:
            inner = self._list(file, nesting)
        except (Unreadable, archive.BadZip) as error:
            cause = error.cause if isinstance(error, archive.BadZip) else str(error)
            yield unreadable(file.path, cause[0].lower() + cause[1:])
            return
        self.skipped += (Skipped(file.path / each.path, each.reason) for each in inner.skipped)
        for each in inner.files:
            yield from self.expand(replace(each, path=file.path / each.path), nesting - 1)

    def _list(self, file: File, nesting: int) -> Listing:
        if not nesting:
            raise Unreadable(f"zips are nested over the limit of {MAX_NESTING} deep")
        opened, size = self._open(file) if self._bytes_left > 0 else (None, 0)
        self._bytes_left -= size
        if opened is None or len(opened.filelist) > self._entries_left:
            raise Unreadable("the download's zips together are over the limits")
        if len(opened.filelist) > MAX_FILES:
            raise Unreadable(f"a zip of over {MAX_FILES:,} files")
        self._entries_left -= len(opened.filelist)
        inner = archive.list_entries(opened, partial(self._read, file))
        if not inner.files:
            raise Unreadable("an empty zip")
        return inner

    def _load(self, file: File) -> tuple[ZipFile, int]:
        data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            self._bytes_left -= len(data)
            raise Unreadable(f"a zip over the limit of {MAX_BYTES >> 20} MiB")
        return archive.open_zip(io.BytesIO(data), "The file")[0], len(data)

    def _read(self, file: File, index: int, limit: int) -> bytes:
        try:
            return archive.read_entry(self._open(file)[0], index, limit)
        except archive.BadZip:
            raise Unreadable("damaged inside its zip") from None
