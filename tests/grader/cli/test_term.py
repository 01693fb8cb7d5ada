"""A TA's way through a term on the command line."""

import csv
import io
import json
import signal

import pytest
from click.testing import CliRunner

from grader import clock
from grader.cli import main
from grader.exercises import catalogue
from tests.support import builders
from tests.support.builders import SOURCE
from tests.support.faulty_exercise import HALF_RIGHT, LAX_HARNESS, RIGHT_HARNESS, ROSTER


def ok(stack, *arguments):
    """In this process, which saves starting Python for each."""
    result = CliRunner(env=stack.env).invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.exhaustive
@pytest.mark.exhaustive
def test_import_submit_fix_a_harness_regrade_preview_apply_undo_export(stack, tmp_path):
    def grades():
        return {row["login"]: row["add"] for row in csv.DictReader(io.StringIO(ok(stack, "grades", "export")))}

    (tmp_path / "roster.csv").write_text(ROSTER, "utf-16")
    assert "2 added" in ok(stack, "roster", "import", tmp_path / "roster.csv")
    assert json.loads(ok(stack, "roster", "list", "--json")) == []
    ok(stack, "roster", "import", tmp_path / "roster.csv", "--yes")
    assert [(each["login"], each["section"]) for each in json.loads(ok(stack, "roster", "list", "--json"))] == [
        ("one", "A"),
        ("two", "B"),
    ]
    ok(stack, "rules", "exercise", "add", "--graded")
    ok(stack, "exercise", "export", "add", tmp_path)
    harness = tmp_path / "add" / "harness.py"
    harness.write_text(LAX_HARNESS)
    ok(stack, "exercise", "publish", harness.parent)

    stack.start_portal()
    for login, source in (("one", SOURCE), ("two", HALF_RIGHT)):
        token = ok(stack, "token", login).strip()
        assert stack.report(stack.submit("add", source, token), token).verdict == "passed"
    unchanged = stack.run("regrade", "start", "add", "--json")
    assert "grading here" not in unchanged.stderr
    assert [json.loads(unchanged.stdout)[key] for key in ("id", "total", "changed")] == [1, 2, 0]
    ok(stack, "regrade", "discard", 1)
    stack.portal.stop()

    harness.write_text("def run(trial, signs):\n    oops\n")
    refused = stack.run("exercise", "publish", str(harness.parent))
    assert (refused.returncode, "harness.py, line 2" in refused.stderr) == (2, True)
    harness.write_text(RIGHT_HARNESS)
    ok(stack, "exercise", "publish", harness.parent)
    alone = stack.run("regrade", "start", "add", "--reason", "Negative numbers were never tried.")
    assert "grading here" in alone.stderr
    assert "2 submissions, 1 changed" in alone.stdout
    assert "two,passed,failed,100,30,new,100,30,-70" in ok(stack, "regrade", "show", 2, "--csv")
    assert grades() == {"one": "100", "two": "100"}
    ok(stack, "regrade", "apply", 2)
    assert grades() == {"one": "100", "two": "30"}
    ok(stack, "regrade", "undo", 2)
    canvas = list(csv.reader(io.StringIO(ok(stack, "grades", "export", "--format", "canvas"))))
    column = canvas[0].index("Add two integers")
    assert [(row[1], row[column]) for row in canvas[2:]] == [("11", "100"), ("12", "100")]


@pytest.mark.exhaustive
def test_a_regrade_survives_ctrl_c_and_goes_on_through_celery(stack):
    with stack.course() as course:
        builders.graded(course, builders.person(course), builders.scoring(30))
        with course.database.writing() as session:
            catalogue.publish(session, builders.slow_add(3), clock.now())
    interrupted = stack.spawn(*stack.command, "regrade", "start", "add")
    interrupted.wait_for("grading here")
    assert interrupted.stop(signal.SIGINT) == 2
    assert "Regrade 1 is kept" in interrupted.output

    stack.start_redis()
    waiting = stack.spawn(*stack.command, "regrade", "start", "add")
    waiting.wait_for("waiting for a worker")
    stack.start_recorder()
    stack.start_worker()
    assert waiting.popen.wait(120) == 0
    assert "on 1 slot" in waiting.output
    assert "Regrade 1 of add (open): 1 submission, 1 changed" in waiting.output
