"""Textures, surfaces, cuBLAS and cuRAND in an exercise: right uses pass, and mistakes are found on their lines."""

import re
from pathlib import Path

import pytest

from tests.support.corpus import accusations
from tests.support.host_code import Programs

pytestmark = pytest.mark.slow

DECLARATIONS, *_SECTIONS = Path(__file__).with_name("libraries.cu").read_text().split("\n//! ")
CASES = {name: rest for name, *rest in (re.split(r" \| ?|\n", each, maxsplit=3) for each in _SECTIONS)}
RIGHT, LACKING = ([name for name, each in CASES.items() if each[0] == code] for code in ("none", "unsupported"))
MISTAKES = [name for name in CASES if name not in RIGHT + LACKING]


class WithCublas(Programs):
    def exercise(self, *names):
        revision = super().exercise(*names)
        settings = 'allow = ["cublas"]\n' + revision.files["exercise.toml"]
        return revision.model_copy(update={"files": revision.files | {"exercise.toml": settings}})


PROGRAMS = WithCublas({name: each[-1] for name, each in CASES.items()}, DECLARATIONS)


@pytest.fixture(scope="module")
def report_of():
    with PROGRAMS.compiled() as report_of:
        yield report_of


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_use_passes(report_of, name):
    report = report_of(name)
    assert report.verdict == "passed", report.findings
    assert [each.severity for each in accusations(report)] == ["warning"] * ("garbage" in name)


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named_first_with_its_line(report_of, name):
    (code, words, _), report = CASES[name], report_of(name)
    first = accusations(report)[0]
    said = f"{first.title} {first.message} {first.hint}"
    assert (report.verdict, first.code) == ("passed" if code == "memory-leak" else "failed", code), said
    assert words in said
    assert PROGRAMS.marked(name) in (None, first.line)


@pytest.mark.parametrize("name", LACKING)
def test_what_we_lack_is_named_and_is_no_zero(report_of, name):
    report = report_of(name)
    (finding,) = [finding for finding in report.findings if finding.code == "unsupported"]
    assert (report.verdict, report.score, finding.line) == ("needs-review", None, PROGRAMS.marked(name))
    assert name in finding.title
