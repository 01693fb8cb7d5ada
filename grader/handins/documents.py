"""The PDFs and texts that are handed in with the code, for the rubric's lines that staff mark."""

import codecs
import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from grader.errors import Refused, TooLarge
from grader.handins import names
from grader.handins.files import HandInFile
from grader.handins.names import listed, shown
from grader.lms.files import File, Unreadable
from worker.exercise.revision import Revision

MAX_BYTES = 16 * 2**20
_MAX_COPIES = 8
_REPORT = re.compile(r"report|write.?up|answers", re.IGNORECASE)


def find(files: Sequence[File], loose: Collection[File], revision: Revision) -> dict[str, list[File]]:
    """A lone PDF stands for the one that is asked for. A project may hold the handout, so there its name must fit."""
    files = names.without_generated(files)
    found = {name: names.called(files, name) for name in revision.settings.rubric.documents}
    missing = [name for name, copies in found.items() if _is_pdf(name) and not copies]
    claimed = {file for copies in found.values() for file in copies}
    spare = [file for file in files if _is_pdf(file.path.name) and file not in claimed]
    if len(missing) == 1:
        fitting = [file for file in spare if may_stand_for(file, missing[0])]
        found[missing[0]] = fitting or [file for file in spare if file in loose]
    return {name: copies for name, copies in found.items() if copies}


def may_stand_for(file: File, name: str) -> bool:
    """As `Lee_report_final.pdf` does for `report.pdf`."""
    sent = file.path.name.casefold()
    is_alike = _REPORT.search(sent) or PurePosixPath(name).stem.casefold() in sent
    return _is_pdf(name) and _is_pdf(sent) and bool(is_alike)


def take(name: str, copies: Sequence[File], revision: Revision) -> HandInFile:
    if 1 < len(copies) <= _MAX_COPIES:  # A project may still hold the handout's blank one.
        blank = [data for path, data in revision.handout.items() if PurePosixPath(path).name == name]
        copies = [file for file in copies if _read(file) not in blank] or copies
    first, data = copies[0], _read(copies[0])
    if len(copies) > _MAX_COPIES or any(_read(file) != data for file in copies[1:]):
        raise Refused(f"It is unclear which file is {name}: {listed(file.path for file in copies)}. Keep one.")
    if not data.strip():
        raise Refused(f"{shown(first.path)} is empty. Check that you saved it before sending.")
    if _is_pdf(name) and b"%PDF-" not in data[:1024]:
        raise Refused(f"{shown(first.path)} is not a PDF. Export or print it as one: a new name is not enough.")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not _is_pdf(name) and (data.startswith((b"%PDF-", b"{\\rtf")) or (b"\0" in data and not is_wide)):
        raise Refused(f"{shown(first.path)} is not plain text. Save it as text: a new name is not enough.")
    return HandInFile(name, shown(first.path), data)


def _is_pdf(name: str) -> bool:
    return name.lower().endswith(".pdf")


def _read(file: File) -> bytes:
    try:
        data = file.read(MAX_BYTES + 1)
    except Unreadable as error:
        raise Refused(f"{shown(file.path)} cannot be taken: {error}.") from None
    if len(data) > MAX_BYTES:
        raise TooLarge(f"{shown(file.path)} is over the limit of {MAX_BYTES >> 20} MiB. Make its pictures smaller.")
    return data
