"""The files that were taken from a hand-in, under the names that the exercise gives them."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Self, TypeVar

from grader.handins.names import original
from worker.exercise.revision import Revision
from worker.model.report import Report
from worker.model.source import SourceTree, decode
from worker.model.value import Value

_Part = TypeVar("_Part", bound=Value)
RENAMED = "included-"
"""Goes before the name of an included file that is called as the exercise's first is, or as a private one."""
_INCLUDE = re.compile(rb'^((?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*")([^"\r\n]{1,255})(?=")', re.MULTILINE)
_LIBRARY = re.compile(r"(?:thrust|cub|cuda|cooperative_groups|crt|nvtx3|sys)/")


@dataclass(frozen=True)
class HandInFile:
    name: str
    """What the exercise calls it."""
    path: str | None
    """Where it lay in the hand-in. None for text from the editor."""
    data: bytes

    @cached_property
    def text(self) -> str:
        return decode(self.data, may_be_empty=True)


@dataclass(frozen=True)
class HandIn:
    code: tuple[HandInFile, ...]
    """The exercise's first file is first."""
    documents: tuple[HandInFile, ...] = ()
    """For the lines that staff mark. No worker sees them."""
    label: str | None = None
    """What was sent, such as `project.zip`. None for text from the editor."""
    left_out: tuple[str, ...] = ()
    """The paths of the source files that were not taken."""

    @property
    def texts(self) -> dict[str, str]:
        return {file.name: file.text for file in self.code}

    def named_for(self, revision: Revision) -> Self:
        """The exercise may have given its first file another name since this was handed in."""
        settings, (main, *others) = revision.settings, self.code
        first, required = settings.first_file, settings.required_files
        fits = main.name in required if first in required else settings.takes(main.name)
        if fits or any(file.name == first for file in others):
            return self
        return replace(self, code=(replace(main, name=first), *others))

    def sources(self, revision: Revision) -> SourceTree:
        """The files lose their folders, so each `#include` of one of them loses its folder too."""
        code = self.named_for(revision).code
        names = {original(_base(file.name)).removeprefix(RENAMED): file.name for file in code[1:]}
        names |= {_base(name): name for name in revision.provided}
        names |= {_base(file.path): file.name for file in code if file.path}
        names |= {_base(file.name): file.name for file in code[1:]}
        known = {*revision.provided, *(file.name for file in code[1:])}
        return SourceTree(files={file.name: _with_includes(file.data, names, known) for file in code})

    def located(self, report: Report) -> Report:
        """The report with each file named as the student named it."""
        return _with_paths(report, {file.name: file.path for file in self.code if file.path})


def included(data: bytes) -> list[str]:
    """What a source file includes between quotes, other than a library's headers."""
    found = (match[2].decode(errors="replace").replace("\\", "/") for match in _INCLUDE.finditer(_searchable(data)))
    return [path for path in found if not _LIBRARY.match(path)]


def _with_paths(value: _Part, paths: Mapping[str, str]) -> _Part:
    changes: dict[str, object] = {}
    for name, field in value:
        if name == "file":
            changes[name] = paths.get(field, field)
        elif isinstance(field, Value):
            changes[name] = _with_paths(field, paths)
        elif isinstance(field, tuple):
            changes[name] = tuple(_with_paths(each, paths) if isinstance(each, Value) else each for each in field)
    return value.model_copy(update=changes)


def _with_includes(data: bytes, names: Mapping[str, str], known: set[str]) -> bytes:
    def renamed(match: re.Match[bytes]) -> bytes:
        path = match[2].decode(errors="replace")
        if path in known or _LIBRARY.match(path) or _base(path) not in names:
            return match[0]
        return match[1] + names[_base(path)].encode()

    before = _searchable(data)
    after = _INCLUDE.sub(renamed, before)
    return data if after == before else after


def _searchable(data: bytes) -> bytes:
    """Every encoding but UTF-16 leaves ASCII as it is."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16", errors="replace").encode() if is_wide else data


def _base(path: str) -> str:
    """Windows and macOS find a header whatever the case of its name."""
    return PurePosixPath(path.replace("\\", "/")).name.casefold()
