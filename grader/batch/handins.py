"""From a download to what each student handed in. All reading is done here, before any grading."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from grader.batch.archive import list_archive
from grader.batch.folder import list_folder
from grader.batch.layouts import sort_out
from grader.batch.layouts.model import Student
from grader.batch.listing import File, Listing, Skipped, Unreadable
from grader.batch.sources import holds_a_kernel, is_named_cuda, read_source
from worker.errors import WarpgradeError

MAX_SOURCES = 20


@dataclass(frozen=True)
class Source:
    path: PurePosixPath
    data: bytes
    late: bool | None


@dataclass(frozen=True)
class HandIn:
    student: Student
    sources: tuple[Source, ...]
    skipped: tuple[Skipped, ...]
    late: bool | None
    """Whether any of the files is. None where the download does not say."""


@dataclass(frozen=True)
class Download:
    layout: str
    handins: tuple[HandIn, ...]
    skipped: tuple[Skipped, ...]
    """Everything that will not be graded, the students' other files included."""


def read_download(path: Path, layout: str | None = None, outputs: Collection[Path] = ()) -> Download:
    if path.is_dir():
        return _download(list_folder(path, outputs), layout)
    with list_archive(path) as listing:
        return _download(listing, layout)


def _download(listing: Listing, layout: str | None) -> Download:
    found = sort_out(listing.files, layout)
    if layout not in (None, found.layout):
        raise WarpgradeError(f"This is not laid out as a {str(layout).capitalize()} download. Leave out --layout.")
    sent = defaultdict[Student, dict[File, bool | None]](dict)
    for claim, files in found.claimed:
        for student in claim.students:
            # macOS stores an accent apart from its letter.
            sent[replace(student, name=unicodedata.normalize("NFC", student.name))] |= dict.fromkeys(files, claim.late)
    handins = [_handin(student, sent[student]) for student in sorted(sent, key=lambda s: (s.name.casefold(), s))]
    claimed = {file for _, files in found.claimed for file in files}
    skipped = {
        *listing.skipped,
        *(Skipped(file.path, "not CUDA source, and in no student's folder") for file in {*listing.files} - claimed),
        *(each for handin in handins for each in handin.skipped),
    }
    return Download(found.layout, tuple(handins), tuple(sorted(skipped)))


def _handin(student: Student, late: dict[File, bool | None]) -> HandIn:
    chosen = _choose(list(late))
    sources, skipped = [], []
    for file in late:
        try:
            if file not in chosen:
                file.read(0)  # Why it cannot be read says more than its name does.
                skipped.append(Skipped(file.path, "not a .cu file"))
            elif len(chosen) > MAX_SOURCES:
                skipped.append(Skipped(file.path, f"one of {len(chosen)} source files; the limit is {MAX_SOURCES}"))
            else:
                sources.append(Source(file.path, read_source(file), late[file]))
        except Unreadable as error:
            skipped.append(Skipped(file.path, str(error)))
    marks = [mark for mark in late.values() if mark is not None]
    return HandIn(student, tuple(sources), tuple(skipped), max(marks, default=None))


def _choose(files: Sequence[File]) -> set[File]:
    return set(filter(is_named_cuda, files)) or set(filter(holds_a_kernel, files))
