"""From a submission's folder to results.json. `test_bare_root.py` has the scripts, the limits and hostile code."""

import json
import os
import re
import subprocess
import sys
from functools import partial

import pytest

from grader.cli.autograder import render
from grader.gradescope import grading
from grader.gradescope.assignment import FILE, Assignment
from grader.gradescope.results import NO_SCORE, NOT_GRADED
from tests.support.bare_root import LANDLOCK, refuse
from tests.support.gradescope import SEED, WITH_SECRETS, prying
from tests.support.grading import runner_for, simulator_environment
from worker.exercise.revision import SETTINGS_FILE, find
from worker.service.container import build_jail
from worker.service.job import Job

ADD = find("add")
MARKED = ADD.model_copy(
    update={
        "files": ADD.files
        | {
            SETTINGS_FILE: ADD.files[SETTINGS_FILE]
            + """
[[rubric.manual]]
name = "Report"
points = 15
file = "report.pdf"

[[rubric.speed]]
name = "Speed"
case = { signs = "++" }
points = [[1.2, 7]]
"""
        }
    }
)


def lay_out(folder, revision, files):
    for name in ("source", "submission", "results", "home"):
        (folder / name).mkdir()
    (folder / "source" / FILE).write_text(Assignment(revision=revision, seed=SEED).model_dump_json())
    (folder / f"home/costs-{revision.hash}.json").write_text("{}")
    for name, text in files.items():
        (folder / "submission" / name).write_text(text)


def results_in(folder):
    return json.loads((folder / "results/results.json").read_text())


@pytest.fixture
def grade(tmp_path, monkeypatch):
    """With the tests' own runner, which has the builds cached."""

    def report(autograder, sources, environment):
        return runner_for().grade(Job(sources=sources, revision=autograder.task.revision, seed=SEED))

    def grade(revision, files):
        lay_out(tmp_path, revision, files)
        grading.Autograder(tmp_path, tmp_path / "home", render).run()
        return results_in(tmp_path)

    monkeypatch.setattr(grading, "each_confinement", lambda *_: iter([("Landlock", simulator_environment())]))
    monkeypatch.setattr(grading.Autograder, "_report", report)
    return grade


def lines(results):
    return [(test["name"], test["score"], test["max_score"], test["status"]) for test in results["tests"]]


def test_the_lines_that_take_a_marker_or_a_gpu_are_left_to_the_staff(grade):
    results = grade(MARKED, {"answer.txt": ADD.solution})
    assert results["score"] == 100
    assert lines(results) == [("Output", 60, 60, "passed"), ("Safety", 40, 40, "passed")]
    assert "out of 100. The staff add the points for: Speed (7), Report (15)." in results["output"]
    assert "report.pdf is missing" in results["output"]


def test_a_bad_document_is_named_and_the_code_is_graded_all_the_same(grade):
    results = grade(MARKED, {"add.cu": ADD.solution, "Lee.pdf": "words"})
    assert results["score"] == 100
    assert "Lee.pdf is not a PDF" in results["output"]


def test_findings_are_plain_text_and_say_nothing_of_a_hidden_case(grade, capsys):
    source = ADD.solution.replace("*a + *b", "*a + *b + (*a < 0)")
    assert source != ADD.solution
    results = grade(ADD, {"mine.cu": source})
    staff = capsys.readouterr().out
    assert results["score"] == 30
    assert "[wrong-output]" in results["output"]
    assert "\x1b" not in results["output"]
    assert {results[f"{each}_format"] for each in ("output", "test_output", "test_name")} == {"text"}
    assert results["stdout_visibility"] == "hidden"
    values = re.findall(r"-?\d{3,}", staff)
    assert values
    assert [value for value in values if value in results["output"] and value != "100"] == []


@pytest.mark.parametrize(("files", "cause"), [({}, "has no file"), ({"a.cu": "__global__ void add( {"}, "line 1")])
def test_what_does_not_compile_has_earned_its_zero(grade, files, cause):
    results = grade(MARKED, files)
    assert results["score"] == 0
    assert lines(results) == [("Compiles", 0, 100, "failed")]
    assert cause in results["output"]


def test_what_needs_review_shows_no_total_and_no_zero(grade):
    results = grade(ADD, {"a.cu": f"#include <cufft.h>\n{ADD.solution}"})
    assert results["score"] == NO_SCORE
    assert results["extra_data"]["score"] is None
    assert results["output"].startswith(NOT_GRADED)
    assert [test.get("visibility") for test in results["tests"]] == [None, "hidden"]
    assert results["tests"][0]["name"] == f"{NOT_GRADED} (needs-review)"


def test_a_submission_folder_that_is_missing_is_not_the_students_fault(grade, tmp_path):
    grade(ADD, {})
    (tmp_path / "submission").rmdir()
    grading.Autograder(tmp_path, tmp_path / "home", render).run()
    assert results_in(tmp_path)["score"] == NO_SCORE
    assert "no submission folder" in results_in(tmp_path)["output"]


def run_without(calls, folder):
    command = [sys.executable, "-m", "grader.cli.autograder", "run", folder, folder / "home"]
    subprocess.run(command, preexec_fn=partial(refuse, calls), check=True)
    return results_in(folder)


@pytest.mark.exhaustive
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a jail")
def test_without_landlock_host_code_reaches_only_its_own_folder(tmp_path):
    source = prying([tmp_path / "source" / FILE, __file__], [tmp_path / "results/results.json", tmp_path / "note"])
    lay_out(tmp_path, WITH_SECRETS, {"mine.cu": source})
    build_jail(tmp_path / "home/jail")
    assert "Printed in n=21:\n  wrote own\n  read own\n  21" in run_without(LANDLOCK, tmp_path)["output"]


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="only root may filter calls while it can gain privileges")
def test_with_neither_landlock_nor_a_jail_nothing_is_graded(tmp_path):
    lay_out(tmp_path, ADD, {"add.cu": ADD.solution})
    results = run_without(LANDLOCK, tmp_path)
    assert results["score"] == NO_SCORE
    assert "cannot be confined" in results["output"]
