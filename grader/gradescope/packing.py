"""Writes the zip: the scripts, the assignment, and this Warpgrade as source, since no registry has it."""

import importlib.metadata
import json
import re
import stat
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.errors import file_errors
from grader.gradescope import assignment, results
from grader.gradescope.assignment import Assignment

_SCRIPTS = Path(__file__).with_name("scripts")
_INSTALLED = Path(__file__).parents[2]
_SPARE_SECONDS = 20
"""Between the kill of grading that has not stopped by itself and Gradescope's timeout."""
PACKAGES = (
    *("chardet", "click", "cuda-toolkit", "diskcache", "jinja2", "landlock", "numpy", "platformdirs"),
    *("pydantic", "pydantic-settings", "pyelftools", "pyseccomp"),
)
"""Those of Warpgrade's dependencies that grading needs."""
_LEFT_OUT = re.compile(r"(?:.*/)?(?:\.|__pycache__/).*|worker/simulator/native/build/.*|grader/authoring/templates/.*")
"""The core is compiled again for the image's C library. The templates hold solutions."""


def write_zip(task: Assignment, path: Path) -> None:
    """It appears whole or not at all, and only its owner may read it."""
    with file_errors(path, "written"), tempfile.TemporaryDirectory(dir=path.parent, prefix=".warpgrade-") as folder:
        (written := Path(folder, "zip")).touch(0o600)
        with ZipFile(written, "w") as archive:
            for name, data, mode in _entries(task):
                entry = ZipInfo(name, time.localtime()[:6])
                entry.external_attr = (stat.S_IFREG | mode) << 16
                archive.writestr(entry, data, ZIP_DEFLATED)
        written.replace(path)


def _entries(task: Assignment) -> Iterator[tuple[str, bytes | str, int]]:
    for name in ("setup.sh", "run_autograder", "warpgrade.sh"):
        yield name, (_SCRIPTS / name).read_text(), 0o755
    yield assignment.FILE, task.model_dump_json(), 0o600
    yield "unfinished.json", json.dumps(results.not_graded(task.revision, results.KILLED)), 0o644
    yield "seconds", str(task.minutes * 60 - _SPARE_SECONDS), 0o644
    yield "requirements.txt", "".join(f"{each}\n" for each in _requirements()), 0o644
    for file in sorted((*_INSTALLED.glob("worker/**/*"), *_INSTALLED.glob("grader/**/*.py"))):
        if file.is_file() and not _LEFT_OUT.fullmatch(name := file.relative_to(_INSTALLED).as_posix()):
            yield f"warpgrade/{name}", file.read_bytes(), 0o644


def _requirements() -> list[str]:
    """With Warpgrade's own bounds. The versions on this machine may not exist for the image's Python."""
    declared = importlib.metadata.requires("warpgrade") or ()
    return [each for each in declared if re.split(r"[^\w-]", each)[0] in PACKAGES]
