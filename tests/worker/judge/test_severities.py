"""What an exercise makes a warning costs a right file nothing."""

import pytest

from tests.support.grading import compiled, judged
from worker.exercise.revision import Revision

pytestmark = pytest.mark.slow

SETTINGS = """
api = 1
title = "t"
summary = "s"
signature = "__global__ void mark(int *marks)"
cases = [{ params = {} }]
%s

[[rubric.efficiency]]
name = "Short"
points = 10
case = {}
at_most = { instructions = 100 }
advice = "Less."
"""
HARNESS = """
def run(trial):
    marks = trial.inout("marks", trial.rng.integers(-9, 0, 64, "i4"))
    trial.launch(marks, grid=1, block=64)
    trial.expect(marks, [1] * 64)
"""
RACY = "__global__ void mark(int *marks) { if (marks[threadIdx.x ^ 32] < 2) marks[threadIdx.x] = 1; }"


@pytest.mark.parametrize(
    ("setting", "severity", "score"),
    [
        ("", "error", 60),
        ('severity = { data-race = "warning" }', "warning", 110),
        ('harmless_races = ["marks"]', "warning", 110),
        ('harmless_races = ["other"]', "error", 60),
    ],
)
def test_a_race_that_is_only_a_warning_keeps_the_points_for_efficiency(setting, severity, score):
    revision = Revision(slug="marks", files={"exercise.toml": SETTINGS % setting, "harness.py": HARNESS})
    report = judged(revision, compiled(RACY))
    assert [(finding.code, finding.severity) for finding in report.findings] == [("data-race", severity)]
    assert report.score == score
