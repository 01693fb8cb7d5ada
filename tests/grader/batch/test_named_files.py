"""An exercise that names its files takes them together, from each LMS's download."""

import csv

import pytest
from click.testing import CliRunner

from grader.batch.download import read_download
from grader.cli import main
from grader.lms.names import Coursework
from tests.support.handins import PDF, RIGHT, SCALE, TWICE, UNGUARDED, notebook, project, scale_exercise, write, zipped

CELLS = [f"%%writefile {name}\n{text}" for name, text in RIGHT.items()]
MOODLE = "Ann Lee_1_assignsubmission_file"
BO = {"bo_2_60_scale.cu": SCALE}
DOWNLOADS = {
    "canvas": {"ann_1_50_scale-1.cu": SCALE, "ann_1_51_twice.cuh": TWICE, "ann_1_52_report.pdf": PDF} | BO,
    "canvas, zipped": {"ann_1_50_lab.zip": zipped(project(RIGHT))},
    "canvas, a notebook": {"ann_1_50_lab.ipynb": notebook(*CELLS)},
    "moodle": {f"{MOODLE}/{name}": text for name, text in RIGHT.items()},
    "moodle, flat": {f"{MOODLE}_{name}": text for name, text in RIGHT.items()},
    "plain": {f"{who}/{name}": text for who in ("ann", "bo") for name, text in project(RIGHT).items()},
    "plain, notebooks": {"ann.ipynb": notebook(*CELLS), "bo.ipynb": notebook(*CELLS)},
}


def work_in(download):
    revision = scale_exercise()
    return read_download(
        download, work=Coursework("scale", "main", revision.settings.submit), revision=revision
    ).handins


@pytest.mark.parametrize("name", DOWNLOADS)
def test_each_download_gives_the_same_code(make_zip, name):
    first, *_ = work_in(make_zip(DOWNLOADS[name]))
    assert first.student.name.lower().startswith("ann")
    assert [each.handin.sources(scale_exercise()).texts() for each in first.sources] == [RIGHT]


def test_a_header_that_canvas_numbered_is_still_found_and_makes_the_work_late(make_zip):
    work, _ = work_in(make_zip({"ann_1_50_scale.cu": SCALE, "ann_LATE_1_51_twice-2.cuh": TWICE} | BO))
    (answer,) = work.sources
    assert '#include "twice-2.cuh"' in answer.handin.sources(scale_exercise()).texts()["scale.cu"]
    assert (answer.late, answer.includes) == (True, ())


def test_a_zip_beside_the_source_may_hold_the_work(make_zip):
    work, _ = work_in(make_zip({"ann/scale.cu": "// Old.", "ann/final.zip": zipped(RIGHT), "bo/scale.cu": SCALE}))
    assert list(map(str, work.ungraded)) == ["ann/final.zip/scale.cu"]


@pytest.mark.exhaustive
@pytest.mark.slow
def test_a_class_is_graded_and_a_missing_file_is_no_zero(make_zip, tmp_path):
    files = {f"ann/{name}": text for name, text in RIGHT.items()} | {"bo/twice.cuh": TWICE}
    files |= {"cy.zip": zipped({"src/scale.cu": SCALE, "src/twice.cuh": UNGUARDED})}
    exercise, table = write(tmp_path / "scale", scale_exercise().files), tmp_path / "scores.csv"
    command = ["batch", exercise, make_zip(files), "--csv", table, "--engine", "sim"]
    assert CliRunner().invoke(main, list(map(str, command))).exit_code == 0
    ann, bo, cy = csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines())
    assert (ann["verdict"], ann["score"]) == ("passed", "100")
    assert (bo["verdict"], bo["score"]) == ("needs-review", "")
    assert "scale.cu is missing" in bo["note"]
    assert cy["findings"].startswith("out-of-bounds")
    assert "cy.zip/src/twice.cuh:5: " in (tmp_path / "scores-feedback" / "cy.txt").read_text()
