"""Downloads, from a mapping of paths to contents. A path that ends in a slash is a folder."""

from functools import partial
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from grader.batch import download
from worker.exercise.revision import find

read_download = partial(download.read_download, revision=find("add"))


@pytest.fixture
def make_folder(tmp_path):
    def make(files):
        root = tmp_path / "download"
        root.mkdir()
        for name, data in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            if name.endswith("/"):
                (root / name).mkdir(exist_ok=True)
            else:
                (root / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return root

    return make


@pytest.fixture
def make_zip(tmp_path):
    def make(files, compression=ZIP_DEFLATED):
        with ZipFile(tmp_path / "download.zip", "w", compression) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return tmp_path / "download.zip"

    return make


@pytest.fixture(params=["make_folder", "make_zip"])
def make(request):
    return request.getfixturevalue(request.param)
