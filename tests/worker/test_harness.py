"""The public API, as the author of an exercise uses it."""

import textwrap

import pytest

from tests.support.grading import compiled, judged
from worker import harness
from worker.exercise.revision import Revision
from worker.model.errors import WarpgradeError

SETTINGS = """
api = 1
title = "Scale a matrix"
summary = ""
signature = "__global__ void scale(const double *in, double *out, int width, float by)"
cases = [{ params = { width = 3 } }, { params = { width = 5 }, hidden = true }]
"""
KERNEL = """
__global__ void scale(const double *in, double *out, int width, float by)
{
    int i = (blockIdx.y * blockDim.y + threadIdx.y) * width + threadIdx.x;
    out[i] = in[i] * by;
}
"""
START = """
import numpy as np
def run(trial, width):
    x = np.arange(1.0, 4 * width + 1).reshape(4, width)
    a, out = trial.input("in", x), trial.output("out", np.float64, x.shape)
    launch = lambda *arguments: trial.launch(*arguments, grid=(1, 2), block=(width, 2))
"""


@pytest.fixture(scope="module")
def sit():
    builds = compiled(KERNEL)

    def sit(*statements):
        files = {"exercise.toml": SETTINGS, "harness.py": START + textwrap.indent("\n".join(statements), "    ")}
        return judged(Revision(slug="scale", files=files), builds)

    return sit


def test_the_public_names_are_those_of_version_1():
    def public(kind):
        return {name for name in vars(kind) if not name.startswith("_")}

    assert (harness.API, harness.__all__) == (1, ["API", "Array", "Pointer", "Result", "Trial"])
    assert public(harness.Trial) == {
        "rng",
        "input",
        "output",
        "inout",
        "texture",
        "launch",
        "call",
        "expect",
        "expect_value",
        "expect_text",
        "run",
        "data",
    }
    assert public(harness.Array) == {"values", "written", "at"}


def test_buffers_last_from_one_launch_to_the_next(sit):
    report = sit(
        'twice = trial.inout("twice", np.zeros_like(x))',
        "assert not out.written.any()",
        "launch(a, out, width, 2); launch(out, twice, width, 1.5)",
        "assert out.written.all() and out.values.shape == x.shape",
        "trial.expect(twice, 3 * x)",
    )
    assert (report.verdict, report.score) == ("passed", 100)


def test_a_wrong_output_shows_the_case_the_count_and_the_first_few(sit):
    report = sit("launch(a, out, width, 2)", "want = 2 * x; want[1:] += 1", 'trial.expect(out, want, hint="Look.")')
    (finding,), (mismatch,) = report.findings, report.cases[0].mismatches
    assert (finding.code, finding.case, finding.line, finding.hint) == ("wrong-output", "width=3", 5, "Look.")
    assert finding.message.startswith("9 of the 12 elements of `out` are wrong. `out[1][0]` should be 9.0 but is 8.0;")
    assert (mismatch.wrong, len(mismatch.first)) == (9, 5)


def test_a_hidden_case_shows_staff_its_values_and_students_none(sit):
    report = sit("launch(a, out, width, 2)", "trial.expect(out, np.full_like(x, 777.25) if width == 5 else 2 * x)")
    assert (report.score, report.findings[0].case) == (30, "hidden case 1")
    assert "777.25" in report.model_dump_json()
    assert "777.25" not in report.for_student().model_dump_json()


@pytest.mark.parametrize(("tolerance", "verdict"), [(0.5, "passed"), (0.125, "failed")])
def test_tolerance_is_absolute(sit, tolerance, verdict):
    assert sit("launch(a, out, width, 1)", f"trial.expect(out, x + 0.25, tolerance={tolerance})").verdict == verdict


def test_random_numbers_depend_on_the_case_alone(sit):
    statements = "launch(a, out, width, 1)", 'trial.expect_value("draw", trial.rng.random(), 2)'
    report = sit(*statements)
    assert report == sit(*statements)
    assert len({case.mismatches[0].first[0].received for case in report.cases}) == 2


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("1 / 0", "line 7: ZeroDivisionError"),
        ("if", "line 7: invalid syntax"),
        ("pass", "must run the student's code and expect"),
        ("launch(a, out, width)", "given 3 arguments; the signature has 4"),
        ("launch(a, 0, width, 1)", "needs a buffer for"),
        ("trial.launch(a, out, width, 1, grid=1, block=2048)", "no GPU can launch"),
        ("launch(a, out, width, 1); trial.expect(out, [1])", "shape"),
    ],
)
def test_a_broken_harness_is_blamed_and_not_the_student(sit, statement, words):
    with pytest.raises(WarpgradeError, match=f"The exercise is broken.*{words}"):
        sit(statement)
