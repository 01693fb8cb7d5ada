"""A plain folder: one file or one folder for each student, named after them."""

import re

from grader.batch.layouts.model import Claim, Student, Top
from grader.batch.listing import File
from grader.batch.sources import holds_a_kernel, is_named_cuda

# What staff keep beside the students' files. Any other loose file, such as a PDF, is taken for a student's.
_STAFF_FILE = re.compile(r"(readme.*|makefile|.*\.(md|txt|csv|tsv|xlsx|json|ya?ml|toml|log|py|sh|h|hpp|cuh))", re.I)
_SUFFIX = re.compile(r"(\.cu|\.tar)?\.[^.]*$", re.I)


def claims(top: Top) -> dict[str, Claim]:
    found = {}
    for name, item in top.items():
        if not item.is_loose:
            found[name] = Claim((Student(name),))
        elif not _is_staffs(item.files[0]):
            found[name] = Claim((Student(_SUFFIX.sub("", name)),))
    return found


def _is_staffs(file: File) -> bool:
    return bool(_STAFF_FILE.fullmatch(file.path.name)) and not is_named_cuda(file) and not holds_a_kernel(file)
