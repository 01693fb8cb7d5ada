import os
import stat
import struct
from zipfile import ZIP_BZIP2, ZIP_STORED, ZipFile, ZipInfo

import pytest

from grader.handins import archive
from tests.grader.batch.conftest import read_download
from tests.support.handins import zipped
from worker.model import source
from worker.model.errors import WarpgradeError

ENTRY, END = b"PK\x01\x02", b"PK\x05\x06"


def overwrite(path, record, offset, data):
    """Changes one field in the zip's first record of that kind."""
    whole = path.read_bytes()
    start = whole.index(record) + offset
    path.write_bytes(whole[:start] + data + whole[start + len(data) :])
    return path


def read(path):
    download = read_download(path)
    return {h.student.name: [s.handin.code[0].data for s in h.sources] or h.skipped[0].reason for h in download.handins}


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


def in_code_page(make_zip, names, encoding):
    """A zip as Windows writes it. ZipFile itself would mark the names as UTF-8."""
    stand_ins = {name: str(number) * len(name.encode(encoding)) + ".cu" for number, name in enumerate(names)}
    path = make_zip(dict.fromkeys(stand_ins.values(), "a"))
    for name, stand_in in stand_ins.items():
        path.write_bytes(path.read_bytes().replace(stand_in.encode(), f"{name}.cu".encode(encoding)))
    return path


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp437", ["José", "Müller"]),
        ("cp850", ["João", "Søren"]),
        ("cp852", ["Wąsik", "Łukasz"]),
        ("cp866", ["Иванов", "Петров"]),
        ("cp932", ["佐藤花子", "山田能太郎"]),  # 能 ends in the byte of a backslash.
        ("gbk", ["李娜", "王伟"]),
    ],
)
def test_names_in_a_code_page_of_windows_are_detected_or_named(make_zip, encoding, names):
    path = in_code_page(make_zip, names, encoding)
    assert list(read(path)) == names
    assert "give --encoding" in read_download(path).warnings[0]
    named = read_download(path, encoding=encoding)
    assert [handin.student.name for handin in named.handins] == names
    assert named.warnings == ()


@pytest.mark.parametrize("encoding", ["utf-8", "western"])
def test_a_wrongly_named_encoding_is_refused(make_zip, encoding):
    with pytest.raises(WarpgradeError, match=f"cannot be read as {encoding}"):
        read_download(in_code_page(make_zip, ["José"], "cp850"), encoding=encoding)


def test_a_students_zip_that_cannot_be_used_costs_nobody_else(make, monkeypatch):
    monkeypatch.setattr("grader.batch.nested.MAX_BYTES", 2000)
    monkeypatch.setattr("grader.batch.nested.MAX_FILES", 2)
    whole = zipped({"k.cu": "work"})
    flags = whole.index(ENTRY) + 8
    files = {
        "ann.zip": zipped({"again.zip": whole}),
        "cut.zip": whole[:40],
        "deep.zip": zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": whole})})}),
        "empty.zip": zipped({}),
        "flipped.zip": whole[: flags + 8] + b"\0\0\0\0" + whole[flags + 12 :],
        "huge.zip": whole + bytes(2000),
        "locked.zip": whole[:flags] + b"\1" + whole[flags + 1 :],
        "many.zip": zipped(dict.fromkeys("abc", "")),
        "out.zip": zipped({"../k.cu": ""}),
    }
    assert read(make(files)) == {
        "ann": [b"work"],
        "cut": "the file is not a zip, or it is damaged or cut short",
        "deep": "zips are nested over the limit of 3 deep",
        "empty": "an empty zip",
        "flipped": "damaged inside its zip",
        "huge": "a zip over the limit of 0 MiB",
        "locked": "the zip is encrypted: 'k.cu' needs a password",
        "many": "a zip of over 2 files",
        "out": "the zip is refused, because the path '../k.cu' leaves its folder",
    }


def test_all_zips_together_are_bounded(make_folder, monkeypatch):
    monkeypatch.setattr("grader.batch.nested.MAX_ENTRIES", 1)
    found = read(make_folder(dict.fromkeys(["ann.zip", "bo.zip"], zipped({"k.cu": "work"}))))
    assert found == {"ann": [b"work"], "bo": "the download's zips together are over the limits"}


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
        monkeypatch.setattr(f"grader.handins.{module}.MAX_ENTRIES", limit)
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
    with ZipFile(path, "a") as appended:
        appended.writestr(link, "ann.cu")
    assert read(path) == {"ann": [b"a"], "bo": "a link, not a file"}
