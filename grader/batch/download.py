"""From a download to what each student handed in. All reading is done here, before any grading."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from grader.batch.nested import open_zips
from grader.errors import Refused
from grader.handins.archive import list_archive
from grader.handins.folder import list_folder
from grader.handins.listing import Listing, Skipped
from grader.lms.download import sort_out
from grader.lms.files import File, Submitter, Unreadable, holds_a_kernel, is_named_cuda, read_source
from grader.lms.names import Coursework
from worker.model import source

MAX_SOURCES = 20
_UNOPENED_SUFFIXES = {".zip", ".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".ipynb"}
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]{1,255})[">]', re.MULTILINE)


@dataclass(frozen=True)
class SourceFile:
    path: PurePosixPath
    data: bytes
    late: bool | None
    includes: tuple[str, ...] = ()
    """The files of the download that it includes."""


@dataclass(frozen=True)
class StudentWork:
    student: Submitter
    sources: tuple[SourceFile, ...]
    skipped: tuple[Skipped, ...]
    late: bool | None
    """Whether any of the files is. None where the download does not say."""
    ungraded: tuple[PurePosixPath, ...] = ()
    """The skipped files that may hold the work, such as an archive that is not opened."""
    note: str = ""


@dataclass(frozen=True)
class Download:
    layout: str
    handins: tuple[StudentWork, ...]
    skipped: tuple[Skipped, ...]
    """Everything that will not be graded, the students' other files included."""
    warnings: tuple[str, ...]


def read_download(
    path: Path,
    layout: str | None = None,
    outputs: Collection[Path] = (),
    work: Coursework | None = None,
    encoding: str | None = None,
) -> Download:
    with nullcontext(list_folder(path, outputs)) if path.is_dir() else list_archive(path, encoding) as listing:
        return _download(open_zips(listing), layout, work or Coursework())


def _download(listing: Listing, layout: str | None, work: Coursework) -> Download:
    found, claims = sort_out(listing.files, layout, work)
    if layout not in (None, found):
        raise Refused(f"This is not laid out as a {str(layout).capitalize()} download. Leave out --layout.")
    sent, notes = defaultdict[Submitter, dict[File, bool | None]](dict), dict[Submitter, str]()
    for claim, files in claims:
        for each in claim.students:
            # macOS stores an accent apart from its letter.
            student = replace(each, name=unicodedata.normalize("NFC", each.name))
            sent[student] |= dict.fromkeys(files, claim.late)
            notes[student] = claim.note
    claimed = {file for _, files in claims for file in files}
    unclaimed = [file for file in listing.files if file not in claimed]
    students = sorted(sent, key=lambda student: (student.name.casefold(), student))
    handins = [_handin(student, sent[student], unclaimed, notes[student]) for student in students]
    skipped = {
        *listing.skipped,
        *(Skipped(file.path, _why_not(file, "not CUDA source, and in no student's folder")) for file in unclaimed),
        *(each for handin in handins for each in handin.skipped),
    }
    return Download(found, tuple(handins), tuple(sorted(skipped)), listing.warnings)


def _handin(student: Submitter, late: dict[File, bool | None], unclaimed: Collection[File], note: str) -> StudentWork:
    chosen = set(filter(is_named_cuda, late)) or set(filter(holds_a_kernel, late))
    sources, reasons = list[SourceFile](), dict[File, str]()
    for file in late:
        if file not in chosen:
            reasons[file] = _why_not(file, "not a .cu file")
        elif len(chosen) > MAX_SOURCES:
            reasons[file] = f"one of {len(chosen)} source files; the limit is {MAX_SOURCES}"
        else:
            try:
                data = read_source(file)
            except Unreadable as error:
                reasons[file] = str(error)
            else:
                sources.append(SourceFile(file.path, data, late[file], _included(data, [*late, *unclaimed])))
    skipped = tuple(Skipped(file.path, reason) for file, reason in reasons.items())
    ungraded = tuple(file.path for file in reasons if _may_hold_source(file))
    marks = [mark for mark in late.values() if mark is not None]
    return StudentWork(student, _without_copies(sources), skipped, max(marks, default=None), ungraded, note)


def _why_not(file: File, otherwise: str) -> str:
    """Why a file cannot be read says more than its name does."""
    try:
        file.read(0)
    except Unreadable as error:
        return str(error)
    return otherwise


def _without_copies(sources: Sequence[SourceFile]) -> tuple[SourceFile, ...]:
    """A zip may lie beside its unpacked files. Of equal files, one that is on time is kept."""
    first: dict[tuple[str, bytes], SourceFile] = {}
    for each in sorted(sources, key=lambda each: bool(each.late)):
        first.setdefault((each.path.name, each.data), each)
    return tuple(first.values())


def _may_hold_source(file: File) -> bool:
    return is_named_cuda(file) or file.path.suffix.lower() in _UNOPENED_SUFFIXES or holds_a_kernel(file)


def _included(data: bytes, files: Iterable[File]) -> tuple[str, ...]:
    """The names that a source includes and that one of the files has. An LMS may add a prefix, and Canvas `-1`."""
    try:
        wanted = [PurePosixPath(name.replace("\\", "/")).name for name in _INCLUDE.findall(source.decode(data))]
    except source.UnreadableSource:
        return ()
    present = set[str]()
    for file in files:
        for name in (file.path.name, re.sub(r"-\d+(?=\.[^.]*$)", "", file.path.name)):
            parts = name.casefold().split("_")
            present.update("_".join(parts[start:]) for start in range(len(parts)))
    return tuple(name for name in wanted if name.casefold() in present)
