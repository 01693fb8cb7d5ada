"""What a file's name says: whether it is source, whether a build made it, and what it was called at first."""

import re
from collections.abc import Iterable, Sequence

from grader.lms.files import File

SOURCE = re.compile(r".*\.(?:cu|cpp|cc|cxx|c)(?:\.txt)?", re.IGNORECASE | re.DOTALL)
HEADER = re.compile(r".*\.(?:cuh|h|hpp|hxx|hh|inl|inc|cu_inl)(?:\.txt)?", re.IGNORECASE | re.DOTALL)
_GENERATED = re.compile(
    r"(?:.*/)?(?:CMakeFiles|node_modules|site-packages|_deps)/.*"
    r"|.*(?:\.cudafe1\.\w+|\.stub\.c|\.fatbin\.c|\.reg\.c)|(?:.*/)?tmpxft_.*",
    re.DOTALL,
)
_BUILD_FOLDER = re.compile(r"(?:cmake-)?build(?:[-_].*)?|bin|objs?|out|x64|debug|release", re.IGNORECASE)
# `filter (1).cu` from a browser, `filter-1.cu` from Canvas, and `filter.cu.txt` from Notepad.
_ADDITIONS = re.compile(r"(?: ?\(\d+\)|-\d+)(?=\.\w+(?:\.txt)?$)|(?P<suffix>\.\w+)\.txt$")
_NAMED = 5


def is_code(file: File) -> bool:
    return bool(SOURCE.fullmatch(file.path.name) or HEADER.fullmatch(file.path.name))


def is_source(file: File) -> bool:
    return bool(SOURCE.fullmatch(file.path.name))


def without_generated(files: Iterable[File]) -> list[File]:
    return [file for file in files if not _GENERATED.fullmatch(str(file.path))]


def without_build_products(files: Sequence[File], wanted: Iterable[str] = ()) -> list[File]:
    """A folder named like a build's holds none where all the source lies in such folders, or a wanted file does."""
    written = without_generated(files)
    outside = [file for file in written if not any(map(_BUILD_FOLDER.fullmatch, file.path.parts[:-1]))]
    is_inside = any(called(written, name) and not called(outside, name) for name in wanted)
    return outside if any(map(is_source, outside)) and not is_inside else written


def original(name: str) -> str:
    """In lower case, and without what a browser, an LMS or an editor added."""
    return _ADDITIONS.sub(lambda match: match["suffix"] or "", name.casefold())


def called(files: Iterable[File], name: str) -> list[File]:
    """The files that fit the name best: with its folder, without it, or but for case and additions."""
    base = name.rpartition("/")[2]
    near = [file for file in files if base.casefold() in (file.path.name.casefold(), original(file.path.name))]
    in_folder = [file for file in near if f"/{file.path}".endswith(f"/{name}")]
    # A browser's second download, `filter (1).cu`, is as likely to be the work as the first.
    likely = [file for file in near if file.path.name == base or "(" in file.path.name]
    return in_folder if "/" in name and in_folder else likely or near


def shown(path: object) -> str:
    """Fit for a message, a terminal and a database."""
    return "".join(each if each.isprintable() else "\ufffd" for each in str(path)[-255:])


def listed(paths: Iterable[object]) -> str:
    *most, last = all_shown = [shown(path) for path in paths]
    if len(all_shown) > _NAMED:
        most, last = all_shown[: _NAMED - 1], f"{len(all_shown) - _NAMED + 1:,} more"
    return f"{', '.join(most)} and {last}" if most else last


def left_out(paths: Sequence[str]) -> str:
    return f"Left out, since the exercise does not take {'it' if len(paths) == 1 else 'them'}: {listed(paths)}."
