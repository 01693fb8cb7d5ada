"""`exercise new`, `verify` and `publish`, as an author uses them."""

import json
import re

import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.support.stack import ROOT
from worker.exercise.revision import find, read_folder


def run(*arguments):
    return CliRunner().invoke(main, ["exercise", *map(str, arguments)])


@pytest.fixture
def folder(tmp_path, verifying_here):
    assert run("new", tmp_path / "scale").exit_code == 0
    return tmp_path / "scale"


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.exhaustive
@pytest.mark.slow
def test_a_new_exercise_verifies_and_its_surviving_mutants_are_listed(folder):
    change(folder / "solution.cu", "if (i < n)", "__syncthreads();\n    if (i < n)")
    result = run("verify", folder)
    assert result.exit_code == 0
    assert "2 of 3 are caught.\n  solution.cu:4: `__syncthreads()` dropped: passed\n" in result.output


def test_from_copies_a_built_in_exercise_under_a_new_name(tmp_path):
    assert "solution is public" in run("new", tmp_path / "mine", "--from", "divergence").output
    assert (read_folder(tmp_path / "mine").slug, read_folder(tmp_path / "mine").files) == (
        "mine",
        find("divergence").files,
    )


@pytest.mark.parametrize(("name", "words"), [("scale", "File exists"), ("My Exercise", "lower-case letters")])
def test_new_writes_over_nothing_and_makes_nothing_that_could_not_be_published(folder, name, words):
    (folder / "solution.cu").write_text("mine")
    result = run("new", folder.parent / name)
    assert (result.exit_code, words in result.output) == (2, True)
    assert (list(folder.parent.iterdir()), (folder / "solution.cu").read_text()) == ([folder], "mine")


@pytest.mark.slow
def test_every_check_can_fail(folder):
    change(folder / "harness.py", "np.float32(3))", "np.float32(3), tolerance=10)")
    (folder / "starter.cu").write_text((folder / "solution.cu").read_text().replace("in[i] * by", "0"))
    (folder / "mistakes/no-bounds-check.cu").write_text((folder / "solution.cu").read_text())
    result = run("verify", folder, "--no-mutants", "--json")
    faults = [check["told"] for check in json.loads(result.stdout)["checks"] if check["outcome"] == "fault"]
    assert (result.exit_code, faults) == (
        1,
        [
            "Outputs of all zeros would pass. Check the inputs and the tolerance.",
            "starter.cu passes, and it must not.",
            "mistakes/no-bounds-check.cu must draw out-of-bounds, and the verdict is passed.",
        ],
    )


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("exercise.toml", "hidden = true", "hiden = true", "line 10: cases.2.hiden: there is no such setting"),
        ("exercise.toml", '"out-of-bounds"', '"bounds"', "line 16: mistakes.no-bounds-check.finding: Input should be"),
        ("exercise.toml", "int n)", "int n", "line 4: signature: write it as"),
        ("exercise.toml", 'title = "Scale a vector"', "", "exercise.toml: title: Field required"),
        ("exercise.toml", "n = 257 }", "n = 257", "(at line 9, column"),
        ("exercise.toml", "n = 1 }", "size = 1 }", "harness.py, line 6: TypeError: run() got an unexpected keyword"),
        ("harness.py", "3.0, n,", "3.0,", "harness.py, line 9: launch() was given 3 arguments"),
    ],
)
def test_a_broken_file_is_told_with_its_line_and_cause(folder, name, old, new, words):
    change(folder / name, old, new)
    result = run("verify", folder, "--no-mutants")
    assert result.exit_code
    assert words in result.output


@pytest.mark.exhaustive
def test_the_guide_takes_an_exercise_from_nothing_to_graded(stack):
    guide = (ROOT / "docs/exercises.md").read_text()
    walk = guide[guide.index("## From nothing to graded") : guide.index("## Verifying")]
    stack.cwd = stack.folder
    for name, language, text in re.findall(r"(?:`([\w/.-]+)`:\n\n)?```(\w+)\n(.*?)```", walk, re.S):
        if language == "sh":
            for command in text.splitlines():
                result = stack.run(*command.split()[1:])
                assert result.returncode == 0, result.stdout + result.stderr
        else:
            (stack.cwd / name).write_text(text)

    stack.start_portal()
    written = read_folder(stack.cwd / "reverse")
    assert stack.grade("reverse", written.solution).score == 100
    assert stack.grade("reverse", written.starter).verdict == "failed"
