"""The zip's own setup.sh and run_autograder, in a bare root with 768 MB. `make test-gradescope` runs these."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from grader.gradescope.results import NO_SCORE, NOT_GRADED
from tests.support import gradescope
from tests.support.bare_root import DEFAULT_MEMORY, LANDLOCK, MEGABYTE, BareRoot, own_cgroup
from tests.support.gradescope import DOUBLING, HIDDEN_INPUT, MARK, SEED, WITH_SECRETS, zip_of
from worker.exercise.revision import BUILT_IN, built_in, find

pytestmark = pytest.mark.bare_root
CORPUS = Path(__file__).parents[2] / "corpus"
SECRETS = "/autograder/source/assignment.json"
KERNELS = pytest.mark.parametrize("without", [(), LANDLOCK], ids=["with Landlock", "without Landlock"])


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    if os.geteuid() or not shutil.which("debootstrap") or not own_cgroup():
        pytest.skip("needs root, debootstrap and a memory cgroup of version 1")
    folder = tmp_path_factory.mktemp("gradescope")
    subprocess.run(
        [sys.executable, "-m", "grader.cli", "exercise", "gradescope", "add", "a.zip"], cwd=folder, check=True
    )
    root = BareRoot(folder / "root")
    root.bootstrap()
    root.upload(folder / "a.zip")
    ran = root.set_up()
    assert ran.status == 0, ran.printed
    assert "The solution passes under Landlock.\nThe solution passes under a chroot." in ran.printed
    yield root
    shutil.rmtree(root.folder)


@pytest.fixture
def with_exercise(image, tmp_path):
    def upload(revision, **options):
        """Without its setup, which would add only the solution's costs and take three times as long."""
        (image.folder / f"opt/warpgrade/costs-{revision.hash}.json").write_text("{}")
        image.upload(zip_of(revision, tmp_path, **options))
        return image

    return upload


def assert_not_graded(results, cause):
    assert results["score"] == NO_SCORE
    assert results["output"].startswith(NOT_GRADED)
    assert cause in results["output"]
    assert [test.get("visibility") for test in results["tests"]] == [None, "hidden"]


@KERNELS
def test_right_and_wrong_work_get_their_scores(with_exercise, without):
    root = with_exercise(WITH_SECRETS)
    results, ran = root.grade({"mine.cu": DOUBLING}, without=without)
    assert results["score"] == 100
    assert ran.printed == f"Confined by seccomp and {'a chroot' if without else 'Landlock'}.\n"
    results, ran = root.grade({"mine.cu": DOUBLING.replace("*x *= 2", "*x = *x < 99 ? 2 * *x : *x")}, without=without)
    assert [(test["name"], test["score"]) for test in results["tests"]] == [("Output", 30), ("Safety", 0)]
    assert str(HIDDEN_INPUT) in ran.printed
    assert str(HIDDEN_INPUT) not in json.dumps(results)


@KERNELS
def test_host_code_reaches_only_its_own_folder(with_exercise, without):
    root = with_exercise(WITH_SECRETS)
    shutil.copy(root.folder / SECRETS[1:], root.folder / "tmp/left-by-the-build")
    (root.folder / "tmp/left-by-the-build").chmod(0o644)
    to_read = [SECRETS, "/tmp/left-by-the-build", "/proc/1/cmdline", "/autograder/results/results.json"]
    to_write = ["/autograder/results/results.json", "/autograder/results/results.new", "/tmp/note", "/dev/shm/note"]
    to_write += ["/opt/warpgrade/warpgrade/worker/judge/scoring.py", "/note"]
    results, _ = root.grade({"mine.cu": gradescope.prying(to_read, to_write)}, without=without)
    assert "Printed in n=21:\n  wrote own\n  read own\n  21" in results["output"]
    assert results["score"] == 0


@KERNELS
@pytest.mark.parametrize("attempt", [gradescope.including, gradescope.embedding])
def test_the_compiler_cannot_read_the_assignment(with_exercise, attempt, without):
    results, _ = with_exercise(WITH_SECRETS).grade({"mine.cu": attempt(SECRETS)}, without=without)
    assert results["extra_data"]["verdict"] == "compile-error"
    assert MARK not in json.dumps(results)
    assert str(SEED) not in json.dumps(results)


@pytest.mark.parametrize("without", [(*LANDLOCK, "chroot"), (*LANDLOCK, "setuid"), ("seccomp",)], ids=str)
def test_with_no_way_to_confine_nothing_is_run(with_exercise, without):
    root = with_exercise(WITH_SECRETS)
    results, _ = root.grade({"mine.cu": DOUBLING}, without=without)
    assert_not_graded(results, "cannot be confined")


@KERNELS
def test_host_code_that_is_killed_for_memory_is_not_graded(with_exercise, without):
    greedy = DOUBLING.replace("int *x;", "int *x; memset(malloc(900 << 20), 1, 900 << 20);")
    results, ran = with_exercise(WITH_SECRETS).grade({"mine.cu": greedy}, without=without)
    assert ran.kills
    assert_not_graded(results, "out of memory")


@pytest.mark.parametrize("megabytes", [95, 110])
def test_a_compiler_with_too_little_memory_is_not_graded(with_exercise, megabytes):
    results, ran = with_exercise(WITH_SECRETS).grade({"mine.cu": DOUBLING}, memory=megabytes * MEGABYTE)
    assert ran.status == 0
    assert_not_graded(results, "out of memory")


@pytest.mark.parametrize("megabytes", [15, 25])
def test_a_grader_with_too_little_memory_to_start_is_not_graded(with_exercise, megabytes):
    """The kernel may kill it, or leave it to read its own code from disk over and over."""
    results, ran = with_exercise(WITH_SECRETS, minutes=1).grade({"mine.cu": DOUBLING}, memory=megabytes * MEGABYTE)
    assert ran.status == 0
    assert "ended with status 137" in ran.printed
    assert_not_graded(results, "out of memory")


def test_running_out_of_time_is_not_graded(with_exercise):
    endless = DOUBLING.replace("int *x;", "int *x; for (volatile int on = 1; on;) {}")
    results, _ = with_exercise(WITH_SECRETS, minutes=1).grade({"mine.cu": endless})
    assert_not_graded(results, "ran out of time")


def test_what_the_simulator_cannot_judge_is_not_graded(with_exercise):
    results, _ = with_exercise(WITH_SECRETS).grade({"mine.cu": f"#include <cufft.h>\n{DOUBLING}"})
    assert_not_graded(results, "cufft")
    assert results["extra_data"]["verdict"] == "needs-review"


def zipped(files):
    with ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def notebook(text):
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": f"%%writefile add.cu\n{text}"}]})


SOLUTION = (BUILT_IN / "add/solution.cu").read_text()


@pytest.mark.parametrize(
    "files",
    [
        {"hw1/add.cu": '#include "lib/body.cuh"\n', "hw1/lib/body.cuh": SOLUTION, "hw1/Makefile": "all:"},
        {"hw1.zip": zipped({"hw1/add.cu": SOLUTION, "__MACOSX/hw1/._add.cu": "\0"})},
        {"Lab 1.ipynb": notebook(SOLUTION)},
        {"Lösung.txt": SOLUTION.replace("\n", "\r\n").encode("utf-16")},
    ],
    ids=["several files", "a zip", "a notebook", "as Notepad saves it"],
)
def test_every_form_of_hand_in_is_graded(with_exercise, files):
    results, _ = with_exercise(find("add")).grade(files, without=LANDLOCK)
    assert results["score"] == 100


def test_setup_fails_where_the_solution_does_not_pass(image, tmp_path):
    broken = WITH_SECRETS.model_copy(update={"files": WITH_SECRETS.files | {"solution.cu": DOUBLING.replace("2", "3")}})
    ran = image.change_exercise(zip_of(broken, tmp_path))
    assert ran.status
    assert "The solution does not pass" in ran.printed


THRUST = """
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
void solve(const float *in, float *out, int n) { thrust::inclusive_scan(thrust::device, in, in + n, out); }
"""
LIBRARIES = [
    pytest.param("scan-host", {"thrust.cu": THRUST}, id="Thrust"),
    pytest.param("reduction", {"cub.cu": (CORPUS / "reduction/cub-radix-sort-first.cu").read_text()}, id="CUB"),
]


SOLUTIONS = [pytest.param(each.slug, each.solution_files, id=each.slug) for each in built_in()]


@pytest.mark.parametrize(("slug", "files"), [*LIBRARIES, *SOLUTIONS])
def test_it_fits_in_memory(with_exercise, slug, files, capsys):
    results, ran = with_exercise(find(slug)).grade(files, without=LANDLOCK)
    with capsys.disabled():
        print(
            f"\n{slug}, {', '.join(files)}: {ran.peak_bytes / MEGABYTE:.0f} MB, {ran.cpu_seconds:.0f} s of CPU", end=" "
        )
    assert results["extra_data"]["verdict"] == "passed", results["output"] + ran.printed
    assert 0 < ran.peak_bytes < DEFAULT_MEMORY
