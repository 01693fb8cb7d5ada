"""A new course's built-in exercises count for nothing until staff say so."""

import json
import os
import shlex
import subprocess
import sys
from datetime import timedelta

import pytest
from click.testing import CliRunner
from sqlalchemy import text

from grader.cli import main
from grader.course import open_course
from grader.exercises import catalogue
from grader.grades import manual
from grader.similarity.models import AddedFile
from tests.support import builders
from tests.support.builders import BY_STAFF, NOON, grade, graded, scoring
from worker.exercise.revision import Revision, built_in, find, read_folder


@pytest.fixture
def new(settings):
    with open_course(settings) as course:
        yield course


@pytest.fixture
def run(settings):
    env = {"WARPGRADE_HOME": str(settings.home), "WARPGRADE_DATABASE_URL": settings.database_url}
    return lambda line: CliRunner().invoke(main, shlex.split(line), env=env)


def listed(run, **having):
    exercises = json.loads(run("exercise list --json").stdout)
    return [each["slug"] for each in exercises if having.items() <= each.items()]


def publish(course, slug, **files):
    with course.database.writing() as session:
        catalogue.publish(session, Revision(slug=slug, files=find("add").files | files), NOON)


def test_practice_is_scored_and_exported_only_once_it_is_graded_or_has_a_deadline(new, run):
    ann = builders.person(new)
    for slug, points in (("add", 30), ("vecadd", 60), ("reduction", 100)):
        graded(new, ann, scoring(points), slug=slug)
    assert grade(new, ann).points == 30
    export = run("grades export")
    assert export.stdout.splitlines() == ["login,name,email,section,student_id,total", "ann,,,,,"]
    assert "every exercise is practice" in export.stderr
    assert "public" not in run("rules exercise reduction --attempts 3 --opens 2020-01-01").stdout
    assert "The solution of add is public" in run("rules exercise add --graded").stdout
    assert "The solution of vecadd is public" in run("rules exercise vecadd --due 2030-03-02").stdout
    assert "is practice" in run("rules exercise reduction --closes 2030-03-02 --practice").stdout
    export = run("grades export")
    assert export.stdout.splitlines() == ["login,name,email,section,student_id,add,vecadd,total", "ann,,,,,30,60,90"]
    assert export.stderr == ""
    run("rules exercise add --practice")
    run("rules exercise vecadd --due none")
    assert listed(run, graded=True) == ["vecadd"]


def test_late_practice_costs_no_grace_days(course, ann):
    builders.course_rules(course, grace_days=1)
    builders.exercise_rules(course, due=NOON - timedelta(hours=2), late_penalty=50, graded=False)
    builders.exercise_rules(course, "vecadd", due=NOON - timedelta(hours=1), late_penalty=50)
    for slug in ("add", "vecadd"):
        graded(course, ann, scoring(100), slug=slug)
    assert grade(course, ann).grace_days == 0
    assert grade(course, ann, "vecadd").points == 100


def test_rules_stored_before_there_was_practice_still_count(new, run):
    with new.database.writing() as session:
        session.execute(text("UPDATE exercises SET rules = '{}'"))
    publish(new, "add", **{"statement.md": "Add them."})
    assert len(listed(run, graded=True)) == len(built_in())


def test_a_courses_own_exercise_counts_and_a_copied_solution_is_called_public(new, run):
    publish(new, "own", **{"solution.cu": "// ours"})
    publish(new, "copy", **{"solution.cu": find("add").solution.replace("\n", "\r\n")})
    assert listed(run, graded=True) == ["copy", "own"]
    assert "public" not in run("rules exercise own --graded").stdout
    assert "public" in run("rules exercise copy --graded").stdout


def test_many_are_hidden_and_opened_at_once_or_none_is(new, run):
    publish(new, "own", **{"solution.cu": "// ours"})
    run("rules exercise --built-in --draft")
    assert listed(run, draft=False) == ["own"]
    for line in ("add nope --no-draft", "--no-draft", "add --all --no-draft"):
        assert run(f"rules exercise {line}").exit_code == 2
    assert listed(run, draft=False) == ["own"]
    run("rules exercise add vecadd --no-draft")
    assert listed(run, draft=False) == ["add", "own", "vecadd"]
    run("rules exercise --all --no-draft")
    assert listed(run, draft=True) == []


def test_removing_keeps_every_exercise_with_work_and_hides_it(course, run, ann):
    graded(course, ann, scoring(30))
    builders.exercise_rules(course, "reduction", due=NOON)
    builders.extension(course, ann, NOON.replace(month=4), "reduction")
    with course.database.writing() as session:
        manual.override(session, BY_STAFF, ann, "vecadd", 50, "On paper.")
    assert "stored for them: add, vecadd." in run("exercise remove --all").stdout
    assert listed(run) == listed(run, draft=True) == ["add", "vecadd"]
    run("rules exercise --all --no-draft")
    assert [grade(course, ann, slug).points for slug in ("add", "vecadd")] == [30, 50]


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_command_of_its_own_knows_of_tables_whose_models_it_does_not_import(course):
    with course.database.writing() as session:
        session.add(AddedFile(exercise_id=catalogue.named(session, "add").id, name="a.cu", is_base=False, data=b""))
    command = [sys.executable, "-m", "grader.cli", "exercise", "remove", "add"]
    env = os.environ | {"WARPGRADE_HOME": str(course.settings.home)}
    assert (
        "stored for them: add." in subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    )


def test_removed_exercises_stay_removed_and_can_be_exported(new, run, tmp_path):
    publish(new, "own", **{"solution.cu": "// ours"})
    assert run("exercise remove --all").exit_code == 0
    assert listed(run) == []
    run(f"exercise export own {tmp_path}")
    assert read_folder(tmp_path / "own").solution == "// ours"
    publish(new, "add")
    assert listed(run, graded=False) == ["add"]
