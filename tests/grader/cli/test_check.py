import json
import sys

import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.support.handins import project, write, zipped
from worker.exercise.revision import BUILT_IN

RIGHT = BUILT_IN / "add" / "solution.cu"
WRONG = BUILT_IN / "add" / "mistakes" / "through-a-float.cu"


def check(*arguments, **env):
    result = CliRunner().invoke(main, ["check", *map(str, arguments)], env=env)
    assert "Traceback" not in result.output
    return result


def test_json_is_one_report_a_line_and_the_same_every_time():
    result = check("add", RIGHT, WRONG, WRONG, "--json")
    right, wrong, again = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, right["verdict"], wrong["verdict"]) == (1, "passed", "failed")
    assert wrong == again
    assert right.keys() >= {"exercise", "verdict", "score", "max_score", "engines", "findings", "cases"}
    assert wrong["findings"][0].keys() >= {"code", "severity", "line", "related_lines", "message", "hint"}


def test_an_exercise_may_be_a_folder_and_needs_no_course():
    result = check(BUILT_IN / "add", RIGHT, "--engine", "sim", WARPGRADE_HOME="/dev/null/home")
    assert result.exit_code == 0
    assert "passed, 100 of 100 points (add, on the simulator)" in result.stdout


def test_a_race_is_explained_beside_its_lines():
    result = check("sync-correctness", BUILT_IN / "sync-correctness" / "mistakes" / "one-barrier-a-step.cu")
    text = " ".join(result.stdout.split())
    assert "line 13: data race on `tile[31]` (write after read) [data-race]" in text
    assert "13 | tile[t] += left;" in text
    assert "Thread 32 reads it on line 12." in text
    assert "Your output was right this time." in text


def test_what_a_kernel_prints_cannot_drive_the_terminal(tmp_path):
    file = tmp_path / "my kernel.cu"
    file.write_text('#include <cstdio>\n__global__ void add(int *, int *, int *) { printf("\\033]0;hi\\a\\n"); }')
    assert "\ufffd]0;hi\ufffd" in check("add", file).stdout


@pytest.mark.parametrize(
    ("data", "words"), [(b"", "empty"), (bytes(range(256)), "binary"), (b"/" * 300_000, "256 KiB")], ids=range(3)
)
def test_a_file_that_is_not_source_does_not_pass(tmp_path, data, words):
    (tmp_path / "kernel.cu").write_bytes(data)
    result = check("add", tmp_path / "kernel.cu")
    assert (result.exit_code, "compile-error" in result.stdout, words in result.stdout) == (1, True, True)


@pytest.mark.parametrize(
    ("arguments", "env", "words"),
    [
        (("subtract", RIGHT), {}, "one of: add, vecadd, reduction, sync-correctness"),
        (("add", "absent.cu"), {}, "'absent.cu' does not exist"),
        (("add", RIGHT), {"PATH": "/dev/null"}, "g++ is not installed"),
        (("add", RIGHT), {"WARPGRADE_NVCC": "/dev/null/nvcc"}, "cannot be run"),
        (("add", RIGHT), {"WARPGRADE_NVCC": sys.executable}, "does not answer as nvcc does"),
        (("add", RIGHT, "--engine", "gpu"), {"CUDA_VISIBLE_DEVICES": ""}, "--engine gpu needs a GPU, but"),
    ],
    ids=["exercise", "file", "g++", "no-nvcc", "other-nvcc", "gpu"],
)
def test_wrong_use_names_its_cause(arguments, env, words):
    result = check(*arguments, "--json", **env)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_each_hand_in_gets_a_report_even_one_that_is_refused(tmp_path):
    write(tmp_path, {"two/a.cu": RIGHT.read_text(), "two/b.cu": WRONG.read_text(), "up.zip": zipped({"../a.cu": ""})})
    (tmp_path / "lab.zip").write_bytes(zipped(project({"add.cu": RIGHT.read_text()})))
    result = check("add", tmp_path / "two", tmp_path / "up.zip", tmp_path / "lab.zip", "--json")
    two, climbing, right = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, two["verdict"], right["verdict"]) == (1, "compile-error", "passed")
    assert "a.cu and b.cu" in two["findings"][0]["message"]
    assert "leaves its folder" in climbing["findings"][0]["message"]


@pytest.mark.slow
def test_a_finding_names_its_file_by_its_path_in_the_hand_in_whatever_its_letters(tmp_path):
    kernel = "__global__ void add(int *a, int *b, int *c)\n{\n    c[1] = *a + *b;\n}\n"
    write(tmp_path, {"src/add.cu": '#include "../inc/größe 中.cuh"\n', "inc/größe 中.cuh": kernel})
    first = json.loads(check("add", tmp_path, "--json").stdout)["findings"][0]
    assert (first["code"], first["file"], first["line"]) == ("out-of-bounds", "inc/größe 中.cuh", 3)


def test_without_a_sandbox_it_warns_and_goes_on(monkeypatch):
    monkeypatch.setattr("grader.cli.engines.why_unavailable", lambda: "this kernel does not offer Landlock")
    result = check("add", RIGHT, "--json")
    assert (result.exit_code, json.loads(result.stdout)["verdict"]) == (0, "passed")
    assert "without a sandbox, because this kernel does not offer Landlock" in result.stderr
