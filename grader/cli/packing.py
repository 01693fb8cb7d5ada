"""What `warpgrade submit` uploads. Files go as they are, and a folder as a zip of what the exercise may take."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import click

from grader.api.answers import ExerciseInFull
from grader.cli import feedback, files
from grader.errors import Refused, TooLarge
from grader.handins import documents, names, reading, unpacking
from grader.lms.files import File, Unreadable, read_source


def pack(paths: Sequence[Path], exercise: Callable[[], ExerciseInFull]) -> list[tuple[str, bytes]]:
    uploads = []
    for path in paths:
        if path.is_dir():
            folder = reading.on_disk(path)
            uploads.append((f"{folder.label}.zip", _zipped(folder.files, exercise())))
        else:
            uploads.append((click.format_filename(path.name), reading.read_whole(path)))
    if sum(len(data) for _, data in uploads) > unpacking.MAX_BYTES:
        raise TooLarge(unpacking.TOO_LARGE)
    return uploads


def sources(label: str, uploads: Sequence[tuple[str, bytes]], taken: Sequence[str]) -> feedback.Sources:
    """For quoting lines in the feedback. `taken` has the paths that the portal took, or none for a lone file."""
    found = {}
    with suppress(Refused, Unreadable):  # A newer portal may open more than this command does.
        sent = {names.shown(file.path): file for file in reading.uploaded(uploads).files}
        found = {path: files.text(read_source(sent[path])) for path in taken or sent if path in sent}
    return feedback.Sources(label, found)


def _zipped(found: Sequence[File], exercise: ExerciseInFull) -> bytes:
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        written = set(names.without_build_products(found, exercise.submit))
        for file in names.without_generated(found):
            is_document = _may_be_a_document(file, exercise.documents)
            is_asked_for = any(fnmatchcase(file.path.name, each.rpartition("/")[2]) for each in exercise.submit)
            if is_document or (file in written and (is_asked_for or names.is_code(file))):
                try:
                    data = file.read(documents.MAX_BYTES + 1) if is_document else read_source(file)
                except Unreadable as error:
                    click.echo(f"Not sent: {names.shown(file.path)} ({error}).", err=True)
                else:
                    archive.writestr(names.shown(file.path), data)
            if packed.tell() > unpacking.MAX_BYTES:
                raise TooLarge(unpacking.TOO_LARGE)
    return packed.getvalue()


def _may_be_a_document(file: File, wanted: Sequence[str]) -> bool:
    return any(names.called([file], name) or documents.may_stand_for(file, name) for name in wanted)
