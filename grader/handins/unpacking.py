"""From what was sent to a plain list of files: zips and notebooks are opened, in memory and within limits."""

import io
import re
import stat
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from zipfile import ZipFile

from grader.errors import Refused, TooLarge
from grader.handins import archive, notebooks
from grader.handins.listing import is_clutter, unreadable
from grader.lms.files import File, Unreadable, is_named_cuda, is_zip

MAX_BYTES = 64 * 2**20
"""Of all that is sent at once, and of its notebooks together."""
MAX_REQUEST_BYTES = MAX_BYTES + 8 * 2**20
"""With the rest of a form, such as the editor's text."""
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_ENTRIES = 20_000
MAX_NESTING = 3
TOO_LARGE = f"The hand-in is over the limit of {MAX_BYTES >> 20} MiB. Leave out its data and build products."
_MAX_INDEX_BYTES = 4 * 2**20
_USUAL_DEPTH = 8
_ADVICE = "Zip the source files again, or send them as they are."
_OFFICE = re.compile(r".*\.(?:docx|xlsx|pptx|od[tsp]|pages)", re.IGNORECASE)


def in_memory(path: str | PurePosixPath, data: bytes) -> File:
    return File(PurePosixPath(path), lambda limit: data[:limit])


def is_archive(file: File) -> bool:
    return is_zip(file.path.name) or (_start(file).startswith(b"PK\x03\x04") and not _OFFICE.fullmatch(file.path.name))


def is_notebook(file: File) -> bool:
    return _is_named_notebook(file) or notebooks.is_notebook(_start(file))


def unpack(sent: Sequence[File]) -> list[File]:
    """Each was chosen by the sender, so each must open. The files of a lone zip or notebook keep their paths in it."""
    opener, files = _Opener(), list[File]()
    for file in sent:
        inner = opener.zip(file, MAX_NESTING) if is_archive(file) else opener.cells(file) if is_notebook(file) else None
        files += [file] if inner is None else inner if len(sent) == 1 else _inside(file, inner)
    return files


def unpack_folder(files: Sequence[File]) -> list[File]:
    return list(_Opener().folder(files, MAX_NESTING))


def open_notebooks(files: Sequence[File]) -> list[File]:
    opener = _Opener()
    return [each for file in files for each in (opener.notebook(file) if _is_named_notebook(file) else [file])]


class _Opener:
    """Its limits are for all the zips and notebooks of one hand-in together."""

    def __init__(self) -> None:
        self._bytes_left, self._entries_left, self._notebooks_left = MAX_UNPACKED_BYTES, MAX_ENTRIES, MAX_BYTES

    def folder(self, files: Sequence[File], nesting: int) -> Iterator[File]:
        """A zip beside source files is most often the handout, so it stays closed."""
        has_source = any(is_named_cuda(file) or _is_named_notebook(file) for file in files)
        for file in files:
            if _is_named_notebook(file):
                yield from self.notebook(file)
            elif is_zip(file.path.name) and not has_source and not file.is_folder:
                yield from _inside(file, self.zip(file, nesting))
            elif not file.is_folder:
                yield file

    def notebook(self, file: File) -> list[File]:
        """One that lies among other files may be a notebook of plots, so it is refused only if it is needed."""
        try:
            return _inside(file, self.cells(file))
        except Refused as error:
            return [unreadable(file.path, str(error).rstrip("."))]

    def zip(self, file: File, nesting: int) -> list[File]:
        if not nesting:
            raise Refused(f"Zips are nested over the limit of {MAX_NESTING} deep. {_ADVICE}")
        data = _read(file, MAX_BYTES)
        try:
            opened, _ = archive.open_zip(io.BytesIO(data), file.path.name, max_index_bytes=_MAX_INDEX_BYTES)
            self._charge(opened)
            listing = archive.list_entries(opened, partial(_entry, opened))
        except archive.BadZip as error:
            raise Refused(f"{error.cause}. {_ADVICE}") from None
        return list(self.folder(listing.files, nesting - 1))

    def cells(self, file: File) -> list[File]:
        allowed, self._notebooks_left = self._notebooks_left, 0
        data = _read(file, allowed)
        self._notebooks_left = allowed - len(data)
        written = notebooks.written_files(data, file.path.name)
        if not written:
            raise Refused(f"The notebook {file.path.name} has no cell that starts with %%cuda or %%writefile.")
        self._count(len(written))
        return [in_memory(path, text) for path, text in written.items()]

    def _charge(self, opened: ZipFile) -> None:
        # A zip need not list its folders, so a deep path counts for more than one entry.
        self._count(sum(1 + len(re.findall(r"[/\\]", entry.filename)) // _USUAL_DEPTH for entry in opened.filelist))
        self._bytes_left -= sum(entry.file_size for entry in opened.filelist)
        if self._bytes_left < 0:
            raise TooLarge(f"The zip would unpack to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB. {_ADVICE}")
        for entry in opened.filelist:
            is_hidden = any(is_clutter(part) for part in PurePosixPath(entry.filename).parts)
            if stat.S_ISLNK(entry.external_attr >> 16) and not is_hidden:
                raise archive.BadZip(f"The zip is refused, because {entry.filename[:200]!r} is a link, not a file")

    def _count(self, entries: int) -> None:
        self._entries_left -= entries
        if self._entries_left < 0:
            raise TooLarge(f"The hand-in has over {MAX_ENTRIES:,} files and folders. Send only the source files.")


def _inside(container: File, files: Sequence[File]) -> list[File]:
    return [replace(file, path=container.path / file.path) for file in files]


def _is_named_notebook(file: File) -> bool:
    return file.path.suffix.lower() == ".ipynb" and not file.is_folder


def _start(file: File) -> bytes:
    try:
        return file.read(64)
    except Unreadable:  # Whatever takes the file says why.
        return b""


def _read(file: File, limit: int) -> bytes:
    try:
        data = file.read(limit + 1)
    except Unreadable as error:
        raise Refused(f"{file.path} cannot be taken: {error}.") from None
    if len(data) > limit:
        raise TooLarge(TOO_LARGE)
    return data


def _entry(opened: ZipFile, index: int, limit: int) -> bytes:
    try:
        return archive.read_entry(opened, index, limit)
    except archive.BadZip:
        raise Unreadable("it is damaged inside its zip") from None
