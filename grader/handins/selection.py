"""Which of a hand-in's files are its code. Whatever is missing, doubled or unreadable is refused by name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from grader.errors import Refused, TooLarge
from grader.handins import names
from grader.handins.files import RENAMED, HandIn, HandInFile, included
from grader.handins.names import listed, shown
from grader.lms.files import File, Unreadable, is_named_cuda, read_source
from worker.exercise.revision import Revision
from worker.model import source

MAX_FILES = 100
MAX_TOTAL_BYTES = 2 * 2**20
_MAX_READS = 3 * MAX_FILES
_USABLE_NAME = re.compile(r"[\w+][\w+.,()=@ -]*")


def select(files: Sequence[File], revision: Revision, main: File | None = None) -> HandIn:
    """`main` is the exercise's first file, where the caller has chosen it."""
    return _Selection(files, revision).hand_in(main)


def is_usable_name(name: str) -> bool:
    return bool(_USABLE_NAME.fullmatch(name)) and len(name.encode()) <= 200


def checked(code: Sequence[HandInFile]) -> tuple[HandInFile, ...]:
    """Raises unless each is source code, and they are within the limits together."""
    if len(code) > MAX_FILES or sum(len(file.data) for file in code) > MAX_TOTAL_BYTES:
        raise too_many()
    for position, file in enumerate(code):
        place = f"{file.path or file.name}: " * (len(code) > 1 or "/" in (file.path or ""))
        if len(file.data) > source.MAX_BYTES:
            raise TooLarge(place + source.TOO_LARGE)
        try:
            source.decode(file.data, may_be_empty=position > 0)
        except source.UnreadableSource as error:
            raise Refused(f"{place}{error}") from None
    return tuple(code)


def too_many() -> TooLarge:
    return TooLarge(
        f"The source is over the limit of {MAX_FILES} files and {MAX_TOTAL_BYTES >> 20} MiB. Send only your own work."
    )


class _Selection:
    def __init__(self, files: Sequence[File], revision: Revision) -> None:
        self._revision, self._settings, self._sent = revision, revision.settings, files
        self._provided = {PurePosixPath(name).name for name in revision.provided_bytes}
        self._private = {PurePosixPath(name).name for name in revision.private}
        self._our_sources = {name.casefold() for name in self._provided | self._private if names.SOURCE.fullmatch(name)}
        self._expected = {PurePosixPath(name).name for name in (*self._settings.submit, *revision.starter_files)}
        own = [file for file in files if not self._is_ours(file)]
        self._files = names.without_build_products(own, self._settings.required_files)
        self._taken: dict[str, File] = {}
        self._used = set[File]()
        """Those taken, and their copies."""
        self._data: dict[File, bytes] = {}

    def hand_in(self, main: File | None) -> HandIn:
        if self._settings.names_its_files:
            self._take_named(main)
        else:
            self._take(self._settings.first_file, [main] if main else self._answers())
            self._take_included()
        code = [HandInFile(name, shown(file.path), self._read(file)) for name, file in self._taken.items()]
        left_out = [file for file in self._files if names.is_code(file) and file not in self._used]
        # Nobody can tell that a file which fits a pattern has given way to a private one.
        hidden = (file for file in self._sent if file.path.name in self._private and self._is_ours(file))
        left_out += [file for file in hidden if self._settings.takes(str(file.path)) and file not in self._used]
        return HandIn(checked(code), left_out=tuple(shown(file.path) for file in left_out))

    def _is_ours(self, file: File) -> bool:
        """Also a copy that an LMS has renamed. Students cannot know a private header, so one of its name is theirs."""
        name = file.path.name
        is_copy = name not in self._expected and {name.casefold(), names.original(name)} & self._our_sources
        return name in self._provided or bool(is_copy)

    def _take_named(self, main: File | None) -> None:
        settings = self._settings
        found = {name: names.called(self._files, name) for name in settings.required_files}
        for name, files in found.items():  # `part-1.cu` is no copy of `part.cu` where the exercise asks for both.
            others = {PurePosixPath(other).name for other in found} - {PurePosixPath(name).name}
            found[name] = [file for file in files if file.path.name not in others]
        claimed = {file for files in found.values() for file in files}
        matched = self._matched([file for file in self._files if file not in claimed])
        first = settings.first_file
        lacks_first = not found[first] if first in found else not any(_fits(n, settings.submit[0]) for n in matched)
        patterned = {file for files in matched.values() for file in files}
        if lacks_first and (lone := [main] if main and not claimed else self._lone(claimed, patterned)):
            found = {first: lone} | {name: files for name, files in found.items() if name != first}
            matched = {name: files for name, files in matched.items() if files[0] not in lone}
        if missing := [name for name, files in found.items() if not files]:
            raise self._missing(missing)
        if not found and not matched:
            raise self._missing(settings.submit[:1])
        if len(matched) > MAX_FILES:
            raise too_many()
        everything = found | {name: files for name, files in matched.items() if name not in found}
        for name in sorted(everything, key=self._rank):
            self._take(name, everything[name])

    def _rank(self, name: str) -> tuple[bool, int, str]:
        places = (place for place, pattern in enumerate(self._settings.submit) if _fits(name, pattern))
        return name != self._settings.first_file, next(places, 0), name

    def _matched(self, files: Sequence[File]) -> dict[str, list[File]]:
        """Those that fit a pattern, by the name that each is to have."""
        matched = defaultdict(list)
        for file in files:
            base = re.sub(r"(?<=\.)(cuh?|h|hpp|cpp)\.txt$", r"\1", file.path.name)
            for pattern in self._settings.submit:
                folder, _, wanted = pattern.rpartition("/")
                if pattern not in self._settings.required_files and fnmatchcase(base, wanted):
                    is_there = self._settings.takes(str(file.path.with_name(base)))
                    if not folder or is_there or len(file.path.parts) == 1:
                        matched[f"{folder.replace('*', 'src').replace('?', '0')}/{base}".lstrip("/")].append(file)
                        break
        return dict(matched)

    def _lone(self, claimed: set[File], matched: set[File]) -> list[File]:
        """The one source file that can stand for the first name, with any copies of it."""
        rest = [file for file in self._files if file not in claimed]
        sources = list(filter(is_named_cuda, rest)) or list(filter(names.is_source, rest))
        sources = sources or self._with_kernels([file for file in rest if file not in matched])
        if len(sources) > 1:
            sources = [file for file in sources if file not in matched] or sources
        if len(self._different(sources)) > 1 and not self._settings.program:
            sources = self._defining(sources)
        return sources if len(self._different(sources)) == 1 else []

    def _answers(self) -> list[File]:
        """Where the exercise names no file: the only source, or the one that defines what is asked for."""
        sources = list(filter(is_named_cuda, self._files)) or self._with_kernels(self._files)
        if not sources:
            raise self._missing(["A .cu file"])
        if len(sources) > 1:
            starter = self._revision.starter.split()
            sources = [file for file in sources if self._text(file).split() != starter] or sources
            sources = names.called(sources, f"{self._revision.slug}.cu") or self._defining(sources) or sources
        if len(different := self._different(sources)) > 1:
            raise Refused(
                f"It is unclear which file is your answer: {listed(file.path for file in different)}. "
                f"Send that one alone, or call it {self._revision.slug}.cu."
            )
        return sources

    def _take_included(self) -> None:
        by_name, waiting = defaultdict[str, list[File]](list), list(self._taken.values())
        for file in self._files:
            by_name[names.original(file.path.name)].append(file)
        asked = set[str]()
        while waiting:
            parent = waiting.pop()
            for path in dict.fromkeys(included(self._read(parent))):
                base = PurePosixPath(path).name
                name = RENAMED + base if base == self._settings.first_file or base in self._private else base
                if name in self._taken or name in asked:
                    continue
                asked.add(name)
                alike = (file for each in dict.fromkeys([base, name]) for file in by_name[names.original(each)])
                rest = [file for file in alike if file not in self._used]
                if max(len(asked), len(rest)) > _MAX_READS:
                    raise too_many()
                found = names.called(rest, path) or names.called(rest, name)
                if found:
                    beside = [file for file in found if file.path == parent.path.parent / path]
                    self._take(name, beside or found)
                    waiting.append(self._taken[name])

    def _take(self, name: str, files: Sequence[File]) -> None:
        self._used.update(files)
        if len(files) > 1:  # A project may still hold the handout's copy.
            starter = self._revision.starter_files.get(name, "").split()
            files = [file for file in files if self._text(file).split() != starter] or files
        if len(different := self._different(files)) > 1:
            paths = listed(file.path for file in different)
            raise Refused(f"The hand-in has {shown(name)} more than once, with different contents: {paths}. Keep one.")
        if not is_usable_name(PurePosixPath(name).name):
            raise Refused(f"A source file cannot be called {shown(name)!r}. Use letters, digits and underscores.")
        path = PurePosixPath(name)
        self._taken[str(path.with_name(RENAMED + path.name)) if path.name in self._private else name] = files[0]

    def _different(self, files: Sequence[File]) -> list[File]:
        """One of each set of copies. A copy may have other line ends, or another encoding."""
        if len(files) < 2:
            return list(files)
        by_text = {self._text(file).strip() or self._read(file): file for file in reversed(files)}
        return list(reversed(by_text.values()))

    def _with_kernels(self, files: Sequence[File]) -> list[File]:
        """An LMS that takes only some types of file makes students call a .cu file otherwise."""
        maybe = [file for file in files if names.is_code(file) or file.path.suffix.lower() in (".txt", "")]
        return [file for file in maybe[:MAX_FILES] if _mentions_a_kernel(file)]

    def _defining(self, files: Sequence[File]) -> list[File]:
        # A declaration or a call reaches a semicolon before any brace.
        definition = re.compile(rf"\b{re.escape(self._settings.entry)}\s*\((?![^;{{]{{0,1000}};)")
        return [file for file in files if definition.search(self._text(file))]

    def _missing(self, wanted: Sequence[str]) -> Refused:
        for file in self._sent:
            if file.path.suffix.lower() == ".ipynb":  # One that could be opened has given way to its cells.
                self._read(file)
        held = [file.path for file in self._sent if names.is_code(file)] or [file.path for file in self._sent]
        has = f"has {listed(held)}" if held else "has no file of code"
        return Refused(f"{listed(wanted)} {'is' if len(wanted) == 1 else 'are'} missing. The hand-in {has}.")

    def _text(self, file: File) -> str:
        try:
            return source.decode(self._read(file))
        except source.UnreadableSource:
            return ""

    def _read(self, file: File) -> bytes:
        if file not in self._data:
            if len(self._data) >= _MAX_READS or sum(map(len, self._data.values())) > 4 * MAX_TOTAL_BYTES:
                raise too_many()
            try:
                self._data[file] = read_source(file)
            except Unreadable as error:
                raise Refused(f"{shown(file.path)} cannot be taken: {str(error).rstrip('.')}.") from None
        return self._data[file]


def _mentions_a_kernel(file: File) -> bool:
    """Without decoding it, which takes long on a binary file. Only UTF-16 writes the word otherwise."""
    try:
        return b"__global__" in (data := read_source(file)).replace(b"\0", b"") and not data.startswith(b"\x7fELF")
    except Unreadable:
        return False


def _fits(name: str, pattern: str) -> bool:
    return fnmatchcase(PurePosixPath(name).name, PurePosixPath(pattern).name)
