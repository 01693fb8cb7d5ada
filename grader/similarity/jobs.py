"""The fingerprints that a comparison needs beside the students' own."""

from grader.errors import Refused
from worker.exercise.revision import Revision
from worker.model.nvcc_flags import SOURCES
from worker.model.source import MAX_BYTES, SourceTree, UnreadableSource, decode
from worker.service.fingerprinting import FingerprintJob

HANDOUT, SOLUTION = "the starter", "the exercise's solution"
_CODE = (*SOURCES, ".h", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".cu_inl")


def of_handout(revision: Revision) -> FingerprintJob:
    """The starter and the provided code. A file too large for a student to hand in cannot be in their work."""
    provided = {name: text.encode() for name, text in revision.provided.items() if name.endswith(_CODE)}
    files = {name: data for name, data in provided.items() if len(data) <= MAX_BYTES} | revision.sources(
        "starter"
    ).files
    return FingerprintJob(sources=SourceTree(files=files), revision=revision, kind="base")


def of_solution(revision: Revision) -> FingerprintJob:
    return FingerprintJob(sources=revision.sources("solution"), revision=revision)


def of_file(data: bytes, revision: Revision, *, is_base: bool) -> FingerprintJob:
    return FingerprintJob(sources=SourceTree.of(data), revision=revision, kind="base" if is_base else "found")


def check_source(name: str, data: bytes) -> None:
    """For a file that staff add."""
    try:
        decode(data)
    except UnreadableSource as error:
        raise Refused(f"{name}: {error}") from None
