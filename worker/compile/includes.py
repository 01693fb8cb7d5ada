"""Gathers a program's files: those that its command names, and the headers that they include."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from worker.model import source
from worker.model.errors import StudentError, WarpgradeError
from worker.model.program import MAX_FILES, MAX_SOURCE_BYTES, ProgramJob
from worker.model.raw_findings import RawFinding
from worker.model.source import Location

_NAME = r'(?:"(?P<quoted>[^"\n\0]{1,255})"|<(?P<angled>[^>\n\0]{1,255})>)'
_INCLUDE = re.compile(rf"^[ \t]*#[ \t]*include[ \t]*{_NAME}", re.M)
_INCLUDE_OF_A_MACRO = re.compile(r"^[ \t]*#[ \t]*include[ \t]+(\w+)", re.M)


def gather(job: ProgramJob) -> dict[str, str]:
    """The text of each, by its path from the job's folder. Only the folders that the command names are searched."""
    searched = [job.folder / each for each in job.flags.include_folders]
    allowed = [each.resolve() for each in (job.folder, *searched, *((job.folder / file).parent for file in job.files))]
    texts: dict[str, str] = {}
    pending = [job.folder / file for file in job.files]

    def look_for(names: Iterable[re.Match[str]], beside: Path) -> None:
        for name in names:
            folders = [beside, *searched] if name["quoted"] else searched
            places = (Path(os.path.normpath(folder / (name["quoted"] or name["angled"]))) for folder in folders)
            found = next((each for each in places if each.is_file()), None)
            if found and any(found.resolve().is_relative_to(folder) for folder in allowed):
                pending.append(found)

    defined = "\n".join(f"#define {flag[2:].replace('=', ' ', 1)}" for flag in job.flags.for_all if flag[:2] == "-D")
    macros: list[tuple[str, Path]] = []
    while pending:
        path = pending.pop(0)
        if (name := name_of(path, job.folder)) in texts:
            continue
        if len(texts) == MAX_FILES:
            raise WarpgradeError(f"The program has more than {MAX_FILES} files and headers of its own.")
        texts[name] = text = _text(path, name)
        look_for(_INCLUDE.finditer(text), path.parent)
        new = [(macro, path.parent) for macro in _INCLUDE_OF_A_MACRO.findall(text)]
        # A macro's definition may be read before its use or after.
        for wanted, within in ((macros, [text]), (new, [defined, *texts.values()])):
            for macro, beside in wanted:
                look_for(re.finditer(rf"#[ \t]*define[ \t]+{macro}[ \t]+{_NAME}", "\n".join(within)), beside)
        macros += new
    return texts


def name_of(path: Path, folder: Path) -> str:
    return os.path.relpath(folder / path, folder)


def _text(path: Path, name: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
        if len(data) > MAX_SOURCE_BYTES:
            raise WarpgradeError(f"{name} is over the limit of {MAX_SOURCE_BYTES >> 20} MiB for a source file.")
        return source.decode(data, is_limited=False) if data.strip() else ""
    except OSError as error:
        raise WarpgradeError(f"{name} cannot be read: {error.strerror}.") from None
    except source.UnreadableSource as error:
        raise StudentError(RawFinding.of("compile-error.unreadable", Location(name, 1), text=str(error))) from None
