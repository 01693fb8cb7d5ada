"""Zips and notebooks that are damaged, hostile or past a limit are refused, before any of them is inflated."""

import io
import stat
import struct
from zipfile import ZipExtFile, ZipFile, ZipInfo

import pytest

from grader.errors import Refused, TooLarge
from grader.handins import reading, unpacking
from tests.support.handins import RIGHT, SCALE, notebook, scale_exercise, zipped
from worker.model.source import MAX_BYTES


def taken(data, name="lab.zip"):
    return reading.uploaded([(name, data)]).hand_in(scale_exercise())


def link(name):
    entry = ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def claiming(data, size):
    """The zip, with its last entry's size changed in its index."""
    place = data.rindex(b"PK\x01\x02") + 24
    return data[:place] + struct.pack("<I", size) + data[place + 4 :]


def nested(data, depth):
    for _ in range(depth - 1):
        data = zipped({"inner.zip": data})
    return data


@pytest.fixture
def inflated(monkeypatch):
    """The sizes of all that is read out of zips."""
    sizes, read = [], ZipExtFile.read
    monkeypatch.setattr(ZipExtFile, "read", lambda file, limit: (sizes.append(len(got := read(file, limit))), got)[1])
    return sizes


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: zipped(RIGHT | {"../up.cuh": "x"}), "'../up.cuh' leaves its folder"),
        (lambda: zipped(RIGHT | {"a\\..\\..\\up.txt": "x"}), "leaves its folder"),
        (lambda: zipped(RIGHT | {"/etc/x": "x"}), "'/etc/x' leaves its folder"),
        (lambda: zipped(RIGHT | {link("a.cuh"): "/etc/hostname"}), "'a.cuh' is a link"),
        (lambda: zipped(RIGHT | {"a/" * 70 + "b": "x"}), "limit of 64 deep"),
        (lambda: zipped({f"{'a/' * 60}{n}": "" for n in range(2600)}), "over 20,000 files and folders"),
        (lambda: claiming(zipped(RIGHT | {"zeros": "0"}), 600 << 20), "more than the limit of 512 MiB"),
        (lambda: zipped(RIGHT)[:-30], "damaged or cut short"),
        (lambda: b"Not a zip.", "is not a zip"),
    ],
)
def test_a_zip_is_refused_from_its_index_alone(make, words, inflated):
    with pytest.raises(Refused, match=words):
        taken(make())
    assert inflated == []


def test_a_link_in_a_hidden_folder_does_no_harm():
    assert taken(zipped(RIGHT | {link(".venv/bin/python"): "/usr/bin/python3"})).texts == RIGHT


def test_a_huge_source_is_read_no_further_than_the_limit(inflated):
    with pytest.raises(TooLarge, match="256 KiB"):
        taken(zipped({"scale.cu": b" " * (8 << 20)}))
    assert sum(inflated) == MAX_BYTES + 1


def test_an_entry_that_lies_about_its_size_is_damaged():
    with pytest.raises(Refused, match=r"scale\.cu cannot be taken: it is damaged"):
        taken(claiming(zipped({"scale.cu": SCALE}), 10))


def test_nesting():
    assert taken(nested(zipped(RIGHT), unpacking.MAX_NESTING)).texts == RIGHT
    with pytest.raises(Refused, match="nested over the limit of 3"):
        taken(nested(zipped(RIGHT), unpacking.MAX_NESTING + 1))


def test_the_limits_are_for_all_the_zips_together(monkeypatch):
    inner = claiming(zipped({"zeros": "0"}), 300 << 20)
    with pytest.raises(TooLarge, match="512 MiB"):
        taken(zipped({"a.zip": inner, "b.zip": inner}))
    monkeypatch.setattr(unpacking, "MAX_ENTRIES", 5)
    with pytest.raises(TooLarge, match="over 5 files"):
        taken(zipped({"a.zip": zipped(RIGHT), "b.zip": zipped(RIGHT)}))


def test_the_same_name_twice_in_one_zip():
    with ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("scale.cu", SCALE)
        with pytest.warns(UserWarning, match="Duplicate name"):
            archive.writestr("scale.cu", "// Another.")
    with pytest.raises(Refused, match="more than once"):
        taken(data.getvalue())


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (notebook("print(1)"), "no cell that starts with %%cuda or %%writefile"),
        (notebook("%%writefile ../../scale.cu\nx"), "outside its folder"),
        (notebook("%%writefile plot.py\nx", "%%writefile Makefile\nx"), "scale.cu is missing"),
        (notebook("%%cuda\na", "%%cuda\nb"), "has cell-2.cu and cell-3.cu"),
        (notebook("%%cuda\na")[:-9], "is damaged"),
        (b'{"cells": ' + b"[" * 100_000, "is damaged"),
        (b'{"nbformat": 3, "worksheets": []}', "no notebook of format 4"),
        (notebook(*["%%writefile -a a.cu\nx"] * 10_000), "over 10,000 cells"),
    ],
    ids=range(8),
)
def test_a_notebook_that_gives_no_answer_says_why(data, words):
    with pytest.raises(Refused, match=words):
        taken(data, "lab.ipynb")
