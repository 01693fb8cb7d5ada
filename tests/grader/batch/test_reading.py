import os
import stat
import struct
from zipfile import ZIP_BZIP2, ZIP_STORED, ZipFile, ZipInfo

import pytest

from grader.batch import archive
from grader.batch.handins import read_download
from worker import source
from worker.errors import WarpgradeError

ENTRY, END = b"PK\x01\x02", b"PK\x05\x06"


def overwrite(path, record, offset, data):
    """Changes one field in the zip's first record of that kind."""
    whole = path.read_bytes()
    start = whole.index(record) + offset
    path.write_bytes(whole[:start] + data + whole[start + len(data) :])
    return path


def read(path):
    download = read_download(path)
    return {h.student.name: [s.data for s in h.sources] or h.skipped[0].reason for h in download.handins}


@pytest.mark.parametrize("name", ["../x.cu", "a/../../x.cu", "/x.cu", "..\\x.cu", "C:\\x.cu", "__MACOSX/../../x"])
def test_a_zip_path_that_leaves_the_folder_is_refused(make_zip, name):
    with pytest.raises(WarpgradeError, match="leaves its folder"):
        read(make_zip({"ann.cu": "a", name: "x"}))


def test_zips_from_windows_and_macos_give_the_same_names(make_zip):
    path = make_zip({"lab\\ann\\k.cu": "a", "./lab/zoë/k.cu": "z"})
    unmarked = overwrite(path, b"./lab/zo", -24, b"\0\0")
    whole = unmarked.read_bytes()
    flags = whole.rindex(ENTRY) + 8
    unmarked.write_bytes(whole[:flags] + b"\0\0" + whole[flags + 2 :])
    assert read(unmarked) == {"ann": [b"a"], "zoë": [b"z"]}


@pytest.mark.parametrize(
    ("record", "offset", "data", "words"),
    [
        (ENTRY, 8, b"\1\0", "encrypted: 'ann.cu' needs a password"),
        (ENTRY, 16, b"\0\0\0\0", "damaged at 'ann.cu'"),
        (ENTRY, 24, struct.pack("<I", 2**32 - 2), "more than the limit of 4 GiB"),
        (END, 0, b"gone", "not a zip, or it is damaged"),
    ],
    ids=["encrypted", "checksum", "unpacked-size", "cut-short"],
)
def test_a_zip_that_cannot_be_used_names_the_cause(make_zip, record, offset, data, words):
    with pytest.raises(WarpgradeError, match=words):
        read(overwrite(make_zip({"ann.cu": "ann", "bo.cu": "bob"}), record, offset, data))


def test_a_compression_that_cannot_be_bounded_is_refused(make_zip):
    with pytest.raises(WarpgradeError, match="other than deflate"):
        read(make_zip({"ann.cu": "a"}, ZIP_BZIP2))


def test_a_huge_zip_is_refused_unread(make_zip):
    path = make_zip({"ann.cu": "a"})
    os.truncate(path, archive.MAX_BYTES + 1)
    with pytest.raises(WarpgradeError, match="limit of 2 GiB"):
        read(path)


def test_a_huge_list_of_entries_is_refused_unparsed(make_zip):
    with pytest.raises(WarpgradeError, match="limit of 16 MiB"):
        read(make_zip({f"{n:060000}": "" for n in range(280)}, ZIP_STORED))


def test_a_deep_zip_is_refused(make_zip):
    with pytest.raises(WarpgradeError, match="64 deep"):
        read(make_zip({"a/" * 64 + "k.cu": ""}))


@pytest.mark.parametrize(("limit", "is_refused"), [(3, False), (2, True)])
def test_entries_are_counted(make, monkeypatch, limit, is_refused):
    for module in ("archive", "folder"):
        monkeypatch.setattr(f"grader.batch.{module}.MAX_ENTRIES", limit)
    path = make(dict.fromkeys(["a.cu", "b.cu", "c.cu"], ""))
    if is_refused:
        with pytest.raises(WarpgradeError, match=r"over (the limit of )?2\b"):
            read(path)
    else:
        assert list(read(path)) == ["a", "b", "c"]


def test_a_large_source_is_read_only_far_enough_to_be_refused(make):
    assert len(read(make({"ann.cu": b" " * 2**22}))["ann"][0]) == source.MAX_BYTES + 1


def test_links_stay_inside_the_folder_and_pipes_stay_shut(make_folder, tmp_path):
    folder = make_folder({"ann.cu": "a"})
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "solution.cu").write_text("secret")
    for name, target in {"bo.cu": "../outside/solution.cu", "cy": "../outside", "di.cu": "ann.cu"}.items():
        (folder / name).symlink_to(target)
    (folder / "ed.cu").symlink_to("ed.cu")
    os.mkfifo(folder / "flo.cu")
    assert read(folder) == {
        "ann": [b"a"],
        "di": [b"a"],
        **dict.fromkeys(["bo", "cy"], "a link that leads out of the folder"),
        **dict.fromkeys(["ed", "flo"], "not a regular file"),
    }


def test_a_link_in_a_zip_is_not_source(make_zip):
    path = make_zip({"ann.cu": "a"})
    link = ZipInfo("bo.cu")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with ZipFile(path, "a") as zipped:
        zipped.writestr(link, "ann.cu")
    assert read(path) == {"ann": [b"a"], "bo": "a link, not a file"}
