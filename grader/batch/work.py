"""One student's files in a download: what is graded, and why the rest is not."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from grader.batch.nested import MAX_NESTING
from grader.errors import Refused
from grader.handins import names, selection, unpacking
from grader.handins.files import HandIn, HandInFile
from grader.handins.listing import Skipped
from grader.lms.files import (
    Claim,
    File,
    Submitter,
    Unreadable,
    holds_a_kernel,
    is_named_cuda,
    is_zip,
    read_source,
    source_text,
)
from worker.exercise.revision import Revision
from worker.model import source

MAX_SOURCES = 20
_UNOPENED_SUFFIXES = {".zip", ".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".ipynb"}
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]{1,255})[">]', re.MULTILINE)


@dataclass(frozen=True)
class Answer:
    """Files that are graded together."""

    path: PurePosixPath
    """Of the first of them, in the download."""
    handin: HandIn
    late: bool | None
    includes: tuple[str, ...] = ()
    """The files of the download that it includes, and is graded without."""

    @property
    def contents(self) -> tuple[tuple[str, bytes], ...]:
        return tuple((file.name, file.data) for file in self.handin.code)


@dataclass(frozen=True)
class StudentWork:
    student: Submitter
    sources: tuple[Answer, ...]
    skipped: tuple[Skipped, ...]
    late: bool | None
    """Whether any of the files is. None where the download does not say."""
    ungraded: tuple[PurePosixPath, ...] = ()
    """The skipped files that may hold the work, such as an archive that is not opened."""
    note: str = ""
    refusal: str = ""
    """Why its files make no answer, such as one that is missing."""
    team: str = ""
    """The same for all who handed it in together."""


def work_of(
    student: Submitter, claims: Mapping[File, Claim], unclaimed: Collection[File], revision: Revision
) -> StudentWork:
    files = _StudentFiles(claims, unclaimed, revision)
    refusal = ""
    try:
        answers = [files.together()] if revision.settings.names_its_files else files.each_alone()
    except Refused as error:
        answers, refusal = [], str(error)
    rest = files.unused()
    return StudentWork(
        student,
        _without_copies(answers),
        skipped=tuple(Skipped(file.path, reason) for file, reason in rest.items()),
        late=_any_late(claims.values()),
        ungraded=tuple(file.path for file in rest if files.may_hold_the_work(file)),
        note=next((claim.note for claim in reversed(list(claims.values()))), ""),
        refusal=refusal,
        team=next((claim.team for claim in claims.values()), ""),
    )


def why_not(file: File, otherwise: str) -> str:
    """Why a file cannot be read says more than its name does."""
    try:
        file.read(0)
    except Unreadable as error:
        return str(error)
    return otherwise


class _StudentFiles:
    def __init__(self, claims: Mapping[File, Claim], unclaimed: Collection[File], revision: Revision) -> None:
        self._revision, self._unclaimed = revision, unclaimed
        self._claims = {each: claim for file, claim in claims.items() for each in unpacking.open_notebooks([file])}
        self._as_sent = {file: _as_sent(file, claim) for file, claim in self._claims.items()}
        self._written = set(names.without_build_products(list(self._claims), revision.settings.required_files))
        self._reasons = {file: "made by a build" for file in self._claims if file not in self._written}
        self._used = set[File]()

    def together(self) -> Answer:
        """A zip among source files is most often the handout, so the least deeply zipped source is taken."""
        depths = {file: _zips_around(file, claim) for file, claim in self._claims.items() if not file.is_folder}
        least = min((depth for file, depth in depths.items() if is_named_cuda(file)), default=MAX_NESTING)
        files = [self._as_sent[file] for file, depth in depths.items() if depth <= least]
        return self._answer(selection.select(files, self._revision))

    def each_alone(self) -> list[Answer]:
        """With the headers that it includes."""
        files = [file for file in self._claims if file in self._written]
        chosen = list(filter(is_named_cuda, files)) or list(filter(holds_a_kernel, files))
        if len(chosen) > MAX_SOURCES:
            self._reasons |= dict.fromkeys(chosen, f"one of {len(chosen)} source files; the limit is {MAX_SOURCES}")
            return []
        return [answer for file in chosen if (answer := self._alone(file))]

    def unused(self) -> dict[File, str]:
        is_named = self._revision.settings.names_its_files
        usual = "not among the files that the exercise takes" if is_named else "not a .cu file"
        unused = [file for file in self._claims if file not in self._used]
        return {file: self._reasons.get(file) or why_not(file, usual) for file in unused}

    def may_hold_the_work(self, file: File) -> bool:
        if file not in self._written:
            return False
        if file.path.suffix.lower() in _UNOPENED_SUFFIXES:
            return True
        if self._revision.settings.names_its_files:  # A copy of one that was taken may be the newer.
            return any(file.path.name == each.path.name and _differs(file, each) for each in self._used)
        return is_named_cuda(file) or holds_a_kernel(file)

    def _alone(self, file: File) -> Answer | None:
        try:
            data = read_source(file)
        except Unreadable as error:
            self._reasons[file] = str(error)
            return None
        try:
            handin = selection.select(list(self._as_sent.values()), self._revision, main=self._as_sent[file])
        except Refused:  # Its report says why it is not source, or what it lacks.
            path = names.shown(self._as_sent[file].path)
            handin = HandIn((HandInFile(self._revision.settings.first_file, path, data),))
        return self._answer(handin, file)

    def _answer(self, handin: HandIn, first: File | None = None) -> Answer:
        paths = [file.path for file in handin.code]
        shown = {file: names.shown(sent.path) for file, sent in self._as_sent.items()}
        first = first or next(file for file in shown if shown[file] == paths[0])
        taken = [first, *(file for file in shown if shown[file] in paths[1:])]
        self._used.update(taken)
        known = {*(file.name for file in handin.code), *self._revision.provided, *self._revision.private}
        present = [*self._claims, *self._unclaimed]
        lacking = [name for file in handin.code for name in _included(file.data, present)]
        bases = {names.original(PurePosixPath(name).name) for name in (*known, *map(str, paths))}
        includes = tuple(name for name in lacking if names.original(name) not in bases)
        return Answer(first.path, handin, _any_late(self._claims[file] for file in taken), includes)


def _as_sent(file: File, claim: Claim) -> File:
    """Under the name that the student gave it."""
    parts = (part.removeprefix(claim.prefix) or part for part in file.path.parts)
    return replace(file, path=PurePosixPath(*parts))


def _zips_around(file: File, claim: Claim) -> int:
    """Not counting one that was itself uploaded to the LMS."""
    return sum(is_zip(part) and not (claim.prefix and part.startswith(claim.prefix)) for part in file.path.parts[:-1])


def _differs(file: File, other: File) -> bool:
    return source_text(file).split() != source_text(other).split()


def _any_late(claims: Iterable[Claim]) -> bool | None:
    return max((claim.late for claim in claims if claim.late is not None), default=None)


def _without_copies(answers: Sequence[Answer]) -> tuple[Answer, ...]:
    """A zip may lie beside its unpacked files. Of equal files, one that is on time is kept."""
    first: dict[object, Answer] = {}
    for each in sorted(answers, key=lambda each: bool(each.late)):
        first.setdefault((each.path.name, each.contents), each)
    return tuple(first.values())


def _included(data: bytes, files: Iterable[File]) -> tuple[str, ...]:
    """The names that a source includes and that one of the files has. An LMS may add a prefix, and Canvas `-1`."""
    try:
        wanted = [PurePosixPath(name.replace("\\", "/")).name for name in _INCLUDE.findall(source.decode(data))]
    except source.UnreadableSource:
        return ()
    present = set[str]()
    for file in files:
        for name in (file.path.name.casefold(), names.original(file.path.name)):
            parts = name.split("_")
            present.update("_".join(parts[start:]) for start in range(len(parts)))
    return tuple(name for name in wanted if name.casefold() in present)
