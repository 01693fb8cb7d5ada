"""Which files are CUDA source."""

from grader.batch.listing import File, Unreadable
from worker import source

# What an editor, or an LMS that takes only some file types, makes students call a .cu file.
_OTHER_SUFFIXES = {".cuh", ".cpp", ".cc", ".cxx", ".c", ".h", ".hpp", ".txt", ""}


def read_source(file: File) -> bytes:
    """Enough of it to tell that it is too large."""
    return file.read(source.MAX_BYTES + 1)


def is_named_cuda(file: File) -> bool:
    return not file.is_folder and file.path.name.lower().endswith((".cu", ".cu.txt"))


def holds_a_kernel(file: File) -> bool:
    try:
        return file.path.suffix.lower() in _OTHER_SUFFIXES and "__global__" in source.decode(read_source(file))
    except (Unreadable, source.UnreadableSource):
        return False
