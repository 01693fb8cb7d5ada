"""The files of a download: which are CUDA source, and whose they are."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from worker.model import source

# With what an editor, or an LMS that takes only some file types, makes students call a .cu file.
_SOURCE_SUFFIXES = {".cu", ".cuh", ".cpp", ".cc", ".cxx", ".c", ".h", ".hpp", ".txt", ""}


class Unreadable(Exception):
    """One file cannot be read. The message says why, and the others are not affected."""


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    read: Callable[[int], bytes]
    """Gives at most that many bytes, or raises Unreadable."""
    is_folder: bool = False
    """A folder is listed only where it holds no file, so that its student is still seen."""


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def read_source(file: File) -> bytes:
    """Enough of it to tell that it is too large."""
    return file.read(source.MAX_BYTES + 1)


def is_named_cuda(file: File) -> bool:
    return not file.is_folder and file.path.name.lower().endswith((".cu", ".cu.txt"))


def source_text(file: File) -> str:
    """Empty for a file that cannot be source."""
    try:
        return source.decode(read_source(file)) if file.path.suffix.lower() in _SOURCE_SUFFIXES else ""
    except (Unreadable, source.UnreadableSource):
        return ""


def holds_a_kernel(file: File) -> bool:
    return "__global__" in source_text(file)


@dataclass(frozen=True)
class FolderEntry:
    """One name in a folder: a loose file, or a folder or a zip with all the files under it."""

    files: Sequence[File]
    depth: int

    @cached_property
    def is_loose(self) -> bool:
        return all(len(file.path.parts) == self.depth + 1 and not file.is_folder for file in self.files)

    @cached_property
    def inner(self) -> Sequence[File]:
        return [file for file in self.files if len(file.path.parts) > self.depth + 1]

    @cached_property
    def holds_source(self) -> bool:
        return any(map(is_named_cuda, self.files)) or any(map(holds_a_kernel, self.files))


Folder = Mapping[str, FolderEntry]


def entries_at(files: Sequence[File], depth: int) -> Folder:
    entries = defaultdict(list)
    for file in files:
        entries[file.path.parts[depth]].append(file)
    return {name: FolderEntry(under, depth) for name, under in entries.items()}


@dataclass(frozen=True, order=True)
class Submitter:
    name: str
    id: str = ""
    email: str = ""
    place: str = ""
    """Tells apart two students who agree in all the rest."""
    id_field: str = field(default="", compare=False)
    """The field of a roster that holds this id, if any does."""


@dataclass(frozen=True)
class Claim:
    """Whose one entry of a folder is. A group's work has several students, and the LMS's own file has none."""

    students: tuple[Submitter, ...]
    late: bool | None = None
    note: str = ""
    prefix: str = ""
    """What the LMS put before the name that the student gave the file."""
    team: str = ""
    """Names the group, where there are several students."""


Claimed = tuple[Claim, Sequence[File]]
