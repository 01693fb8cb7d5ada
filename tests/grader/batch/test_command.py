import csv
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.support.handins import zipped
from worker.exercise.revision import BUILT_IN

RIGHT = (BUILT_IN / "add" / "solution.cu").read_bytes()
WRONG = (BUILT_IN / "add" / "mistakes" / "through-a-float.cu").read_bytes()


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert "Traceback" not in result.output
    return result


def rows(table, *columns):
    with table.open(newline="", encoding="utf-8") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


@pytest.mark.slow
def test_a_canvas_download_gives_one_row_and_one_feedback_file_a_student(make_zip, tmp_path):
    files = {
        "leeann_1_50_add.cu": RIGHT,
        "leeann_LATE_2_51_add.cu": WRONG,
        "ng_3_52_draft.cu": b"__global__ void add(",
        "ng_3_53_final.cu": RIGHT,
        "oh_4_54_report.pdf": b"%PDF-1.7",
        "park_5_55_add.cu": bytes(range(256)),
        "__MACOSX/._ng_3_53_final.cu": b"\0",
    }
    table, folder = tmp_path / "scores.csv", tmp_path / "scores-feedback"
    result = run("batch", "add", make_zip(files), "--csv", table, "--engine", "sim")
    assert result.exit_code == 0
    assert rows(table, "student", "id", "late", "file", "verdict", "score", "feedback") == [
        ("leeann", "1", "no", "leeann_1_50_add.cu", "passed", "100", "leeann-1.txt"),
        ("leeann", "2", "yes", "leeann_LATE_2_51_add.cu", "failed", "0", "leeann-2.txt"),
        ("ng", "3", "no", "ng_3_53_final.cu", "passed", "100", "ng-3.txt"),
        ("oh", "4", "no", "oh_4_54_report.pdf", "needs-review", "", "oh-4.txt"),
        ("park", "5", "no", "park_5_55_add.cu", "compile-error", "0", "park-5.txt"),
    ]
    assert rows(table, "findings", "note")[1:3] == [
        ("wrong-output", ""),
        ("", "Also graded ng_3_52_draft.cu: compile-error, 0."),
    ]
    assert result.stdout.startswith("2 passed, 1 failed, 1 compile-error, 1 needs-review.\n")
    for words in ("Skipped __MACOSX: hidden", "Graded 4 of 4 files.", "No score for oh: needs-review"):
        assert words in result.stderr

    (tmp_path / "leeann_LATE_2_51_add.cu").write_bytes(WRONG)
    checked = run("check", "add", tmp_path / "leeann_LATE_2_51_add.cu", "--engine", "sim").stdout
    written = (folder / "leeann-2.txt").read_text()
    assert written.split() == ["Feedback", "for", "leeann", *checked.replace(f"{tmp_path}/", "").split()]
    assert "Not graded: oh_4_54_report.pdf (not a .cu file)" in (folder / "oh-4.txt").read_text()
    assert "ng_3_52_draft.cu: compile-error" in (folder / "ng-3.txt").read_text()


@pytest.mark.exhaustive
@pytest.mark.slow
def test_zips_and_headers_are_graded_and_work_that_may_lie_elsewhere_gets_no_score(make_zip, tmp_path):
    files = {
        "ada_1_50_final.zip": zipped({"hw/add.cu": RIGHT, "__MACOSX/hw/._add.cu": b"\0"}),
        "ada_1_51_starter.cu": WRONG,
        "bo_2_52_add.cu": b'#include "my_util.cuh"\n' + RIGHT,
        "bo_2_53_my_util-1.cuh": "#pragma once",
        "cy_3_54_add.cu": WRONG,
        "cy_3_55_final.rar": b"Rar!",
        "di_4_56_add.cu": b'#include "my_util.cuh"\n' + RIGHT,
    }
    table = tmp_path / "scores.csv"
    assert run("batch", "add", make_zip(files), "--csv", table, "--engine", "sim").exit_code == 0
    assert rows(table, "student", "file", "verdict", "score") == [
        ("ada", "ada_1_50_final.zip/hw/add.cu", "passed", "100"),
        ("bo", "bo_2_52_add.cu", "passed", "100"),
        ("cy", "cy_3_54_add.cu", "needs-review", ""),
        ("di", "di_4_56_add.cu", "compile-error", "0"),
    ]
    assert "may be in cy_3_55_final.rar" in rows(table, "note")[2][0]
    feedback = (tmp_path / "scores-feedback" / "cy-3.txt").read_text()
    assert "no score yet" in feedback
    assert "failed" not in feedback


@pytest.mark.slow
def test_our_own_failure_has_no_score_and_exits_2_after_writing_everything(make_folder, tmp_path):
    exercise = shutil.copytree(BUILT_IN / "add", tmp_path / "broken")
    (exercise / "harness.py").write_text("def run(trial, signs):\n    raise KeyError(signs)\n")
    table, folder = tmp_path / "scores.csv", tmp_path / "notes" / "lab"
    result = run("batch", exercise, make_folder({"ann.cu": RIGHT, "bo.cu": ""}), "--csv", table, "--feedback", folder)
    assert result.exit_code == 2
    assert rows(table, "student", "verdict", "score") == [("ann", "error", ""), ("bo", "compile-error", "0")]
    assert "it is not a zero" in (folder / "ann.txt").read_text()


def test_names_stay_text_and_feedback_files_stay_apart(make_folder, tmp_path):
    names = ["=1+1", "Ann", "ann", "a\033[2Jb", "???", "é" * 120, os.fsdecode(b"caf\xe9")]
    table = tmp_path / "scores.csv"
    result = run("batch", "add", make_folder({f"{name}.pdf": "" for name in names}), "--csv", table)
    assert result.exit_code == 0
    assert "a\ufffd[2Jb" in result.stderr
    assert "Some names are not UTF-8" in result.stderr
    assert ("'=1+1",) in rows(table, "student")
    written = {file.name: file.read_text() for file in (tmp_path / "scores-feedback").iterdir()}
    assert written.keys() == {f"{n}.txt" for n in ("1-1", "Ann", "ann.2", "a-2Jb", "student", "é" * 56, "caf")}
    assert "\033" not in written["a-2Jb.txt"]


def test_a_second_run_does_not_grade_the_first_ones_output(make_folder):
    folder = make_folder({"ann.pdf": "", "bo.pdf": ""})
    for _ in range(2):
        assert run("batch", "add", folder, "--csv", folder / "scores.csv").exit_code == 0
        assert rows(folder / "scores.csv", "student") == [("ann",), ("bo",)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("add download --csv absent/out.csv", "absent/out.csv cannot be written: No such file"),
        ("add download --csv old.csv --feedback old.csv/notes", "old.csv/notes cannot be written"),
        ("add download --csv old.csv --feedback download", "a folder of its own"),
        ("add download.zip --csv download.zip", "would overwrite students' work"),
        ("add download --csv download/ann.cu", "would overwrite students' work"),
        ("add download/ann.cu --csv old.csv", "is not a zip"),
        ("add download/.empty --csv old.csv", "holds no student's files"),
        ("subtract download --csv old.csv", "There is no exercise 'subtract'"),
    ],
)
def test_wrong_use_is_told_before_grading_and_loses_nothing(
    make_folder, make_zip, tmp_path, monkeypatch, arguments, words
):
    def everything():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    monkeypatch.chdir(tmp_path)
    make_folder({"ann.cu": RIGHT, "bo.cu": RIGHT, ".empty/": ""})
    make_zip({"ann.cu": RIGHT})
    (tmp_path / "old.csv").write_text("last week's")
    before = everything()
    result = run("batch", *arguments.split())
    assert (result.exit_code, result.stdout, everything()) == (2, "", before)
    assert words in result.stderr
    assert "Graded" not in result.stderr


def test_it_needs_no_portal_or_database(make_folder, tmp_path):
    command = ["-X", "importtime", "-m", "grader.cli", "batch", "add", make_folder({"ann.cu": ""}), "--csv"]
    ran = subprocess.run([sys.executable, *command, tmp_path / "out.csv"], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "worker.service.job_runner" in imported
    assert not imported & {"flask", "sqlalchemy", "celery"}
