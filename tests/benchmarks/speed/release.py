"""The released commit, unpacked, for benchmarks that run it beside this tree."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

RELEASE = "2de03a9"
_ROOT = Path(__file__).parents[3]


@contextmanager
def released_tree():
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=_ROOT, check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def within(tree, **more):
    """Options for a subprocess that imports from that tree."""
    path = os.pathsep.join([str(tree), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]).rstrip(os.pathsep)
    return {"cwd": tree, "env": os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"} | more}
