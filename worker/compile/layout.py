"""Which of a submission's and an exercise's files are compiled, and what the compiler can read beside each.

The exercise's own files are built without the student's, so that the cache has them. The student's are built without
the private ones. Only where one of the exercise's files includes a student's do the two meet.
"""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Iterator

from worker.compile.units import SourceFile, SourceUnit
from worker.exercise.revision import Revision
from worker.model.cpp import identifiers, without_comments
from worker.model.nvcc_flags import SOURCES

_TREE = "tree"
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(?P<whole>"(?P<quoted>[^"\n]+)"|<(?P<angled>[^>\n]+)>)', re.M)
_DEFINED = re.compile(r"(?:#|%:)\s*define\s+(\w+)")


class Layout:
    def __init__(self, sources: dict[str, str], revision: Revision) -> None:
        self._revision, self._sources, self._private = revision, sources, revision.private
        self._public = sources | revision.provided
        self._texts = self._public | self._private
        self._folders = [posixpath.normpath(each) for each in revision.settings.build_flags.include_folders]
        self._closures: dict[str, list[str]] = {}
        self._includes: dict[str, dict[str, str]] = {}
        for name in self._texts:
            written = _INCLUDE.finditer(without_comments(self._texts[name]))
            self._includes[name] = {each["whole"]: found for each in written if (found := self._find(name, each))}

    def units(self) -> list[SourceUnit]:
        """The exercise's own come first, so that each has the same number for every student."""
        compiled = [
            name for name in (*self._private, *self._revision.provided, *self._sources) if name.endswith(SOURCES)
        ]
        # A student's file may include itself, or two may include each other.
        included = {each for name in compiled for each in self._closure(name) if name not in self._closure(each)}
        # One that the handout includes may not compile by itself, so it stays out if a student does without it.
        parts = _included_names(self._revision.starter_files) & _included_names(self._revision.solution_files)
        included |= {name for name in self._revision.provided if posixpath.basename(name) in parts}
        return [self._unit(name) for name in compiled if name not in included]

    def _find(self, includer: str, include: re.Match[str]) -> str | None:
        """Beside the file that includes it, in an include folder, or else anywhere by its own name."""
        known = self._texts if includer in self._private else self._public
        wanted = (include["quoted"] or include["angled"]).replace("\\", "/")
        folders = [*[posixpath.dirname(includer)] * bool(include["quoted"]), *self._folders, ""]
        places = [posixpath.normpath(posixpath.join(folder, wanted)) for folder in folders]
        if include["quoted"]:
            places += [name for name in known if posixpath.basename(name) == posixpath.basename(wanted)]
        return next((place for place in places if place in known), None)

    def _closure(self, name: str) -> list[str]:
        """It, and all that it includes."""
        if name not in self._closures:
            found = self._closures[name] = [name]
            for each in found:
                found += [other for other in dict.fromkeys(self._includes[each].values()) if other not in found]
        return self._closures[name]

    def _has_students_code(self, name: str) -> bool:
        return not self._sources.keys().isdisjoint(self._closure(name))

    def _unit(self, name: str) -> SourceUnit:
        private, hidden = [each for each in self._closure(name) if each in self._private], ""
        has_students_code = self._has_students_code(name)
        if not has_students_code:
            readable = [*self._revision.provided, *self._private]
        else:
            readable = [*self._public, *private]
            # No student's file can name it, since the name changes with every one of their characters.
            hidden = hashlib.sha256(repr(self._texts).encode()).hexdigest()[:32] if private else ""
        places = {each: f"{hidden if hidden and each in private else _TREE}/{each}" for each in readable}
        files = {place: file for each in readable for place, file in self._placed(each, places)}
        folders = tuple(f"{_TREE}/{each}" for each in self._folders if not each.startswith(("/", "..")))
        binary = {f"{_TREE}/{each}": data for each, data in self._revision.provided_binary.items()}
        return SourceUnit(places[name], files, folders, binary, has_students_code, hidden)

    def _placed(self, name: str, places: dict[str, str]) -> Iterator[tuple[str, SourceFile]]:
        """The file, with each of its includes leading straight to what it means."""
        folder, paths = posixpath.dirname(places[name]), {}
        for number, (written, target) in enumerate(self._includes[name].items()):
            if target in places:
                paths[written] = posixpath.relpath(places[target], folder)
                if name in self._private and target in self._public and self._has_students_code(target):
                    shield = f"{places[name]}.{number}.inc"
                    yield shield, SourceFile(name, self._shielded(paths[written], places[name].partition("/")[0]))
                    paths[written] = posixpath.basename(shield)

        def redirected(include: re.Match[str]) -> str:
            return f'#include "{paths[include["whole"]]}"' if include["whole"] in paths else include[0]

        yield places[name], SourceFile(name, _INCLUDE.sub(redirected, self._texts[name]))

    def _shielded(self, path: str, hidden: str) -> str:
        """Of a student's macros, only those that the solution has too apply to the private text that follows."""
        theirs = _macros(self._sources.values()) - _macros(self._revision.solution_files.values())
        names = sorted(theirs & {word for text in self._private.values() for word in identifiers(text)})
        # The student's file could push a macro of its own, so only one that was there before is popped.
        saving = [f'#ifdef {each}\n#define _{hidden}_{each}\n#pragma push_macro("{each}")\n#endif' for each in names]
        restoring = [f'#undef {each}\n#ifdef _{hidden}_{each}\n#pragma pop_macro("{each}")\n#endif' for each in names]
        return "\n".join([*saving, f'#include "{path}"', *restoring])


def _included_names(files: dict[str, str]) -> set[str]:
    includes = (include for text in files.values() for include in _INCLUDE.finditer(without_comments(text)))
    return {posixpath.basename(include["quoted"] or include["angled"]) for include in includes}


def _macros(texts: Iterable[str]) -> set[str]:
    joined = (re.sub(r"\\[ \t]*\n", "", text) for text in texts)
    return {name for text in joined for name in (*_DEFINED.findall(text), *_DEFINED.findall(without_comments(text)))}
