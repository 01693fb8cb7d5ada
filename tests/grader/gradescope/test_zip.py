"""`warpgrade exercise gradescope`, and what its zip holds."""

import importlib.metadata
import json
import subprocess
import sys
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from grader import clock
from grader.authoring.publishing import write_folder
from grader.cli import main
from grader.exercises import catalogue
from grader.gradescope.assignment import FILE, Assignment
from tests.support.gradescope import MARK, SEED, WITH_SECRETS, zip_of
from worker.exercise.revision import find

_IMPORT_ALL = """
import importlib, json, pathlib, sys
before = set(sys.modules)
for path in sorted(pathlib.Path("worker").rglob("*.py")):
    if not str(path).startswith(("worker/gpu", "worker/queue", "worker/fingerprints", "worker/compile/for_card")):
        importlib.import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))
import grader.cli.autograder
assert pathlib.Path(grader.__file__).is_relative_to(pathlib.Path.cwd())
print(json.dumps([name for name in set(sys.modules) - before if "." not in name]))
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    with ZipFile(zip_of(WITH_SECRETS, tmp_path_factory.mktemp("zip"))) as opened:
        yield opened


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["exercise", "gradescope", *arguments])


def assignment_in(path):
    with ZipFile(path) as opened:
        return Assignment.model_validate_json(opened.read(FILE))


def test_gradescope_finds_its_two_scripts(archive):
    for name in ("setup.sh", "run_autograder"):
        assert archive.read(name).startswith(b"#!/bin/bash\n")
        assert archive.getinfo(name).external_attr >> 16 & 0o111 == 0o111


def test_one_file_holds_every_secret(archive):
    secrets = (MARK, str(SEED), find("vecadd").solution)
    assert [name for name in archive.namelist() if any(s.encode() in archive.read(name) for s in secrets)] == [FILE]
    assert [name for name in archive.namelist() if name.endswith((".cu", ".so", ".o", ".pyc"))] == []


def with_dependencies(requirements):
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield canonicalize_name(requirement.name)
            yield from with_dependencies(importlib.metadata.requires(requirement.name) or ())


@pytest.mark.slow
def test_its_code_imports_only_what_it_holds_and_what_setup_installs(archive, tmp_path):
    archive.extractall(tmp_path)
    imported = json.loads(subprocess.check_output([sys.executable, "-c", _IMPORT_ALL], cwd=tmp_path / "warpgrade"))
    owners = importlib.metadata.packages_distributions()
    needed = {canonicalize_name(owner) for name in imported for owner in owners.get(name, ())} - {"warpgrade"}
    assert "numpy" in needed
    assert needed - set(with_dependencies(archive.read("requirements.txt").decode().split())) == set()


@pytest.mark.slow
def test_each_zip_has_a_seed_of_its_own_and_is_private(export, tmp_path):
    result = export("add", "first.zip")
    assert "the built-in add" in result.output
    assert "set the autograder's points to 100" in result.output
    assert export("add", "second.zip", "--timeout", "20").exit_code == 0
    first, second = assignment_in("first.zip"), assignment_in("second.zip")
    assert first.revision == find("add")
    assert first.seed != second.seed
    assert (first.minutes, second.minutes) == (10, 20)
    assert (tmp_path / "first.zip").stat().st_mode & 0o077 == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first.zip", "second.zip"]


@pytest.mark.slow
def test_a_solution_that_fails_leaves_the_last_zip_alone(export, tmp_path):
    write_folder(find("add"), tmp_path / "add")
    (tmp_path / "add/solution.cu").write_text(find("add").starter)
    (tmp_path / "out.zip").write_text("the last one")
    result = export("add", "out.zip")
    assert result.exit_code == 2
    assert "the solution must pass" in result.output
    assert (tmp_path / "out.zip").read_text() == "the last one"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("nothing", "out.zip"), "There is no exercise 'nothing'"), (("add", "solution.cu"), "must end in .zip")],
)
def test_wrong_use_is_explained(export, arguments, message):
    result = export(*arguments)
    assert result.exit_code == 2
    assert message in result.output


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_the_courses_revision_wins_over_the_built_in_one(export, course, settings, monkeypatch):
    edited = find("add").model_copy(update={"files": find("add").files | {"statement.md": "Ours."}})
    with course.database.writing() as session:
        catalogue.publish(session, edited, clock.now())
    monkeypatch.setenv("WARPGRADE_HOME", str(settings.home))
    assert "the course's add" in export("add", "out.zip").output
    assert assignment_in("out.zip").revision.statement == "Ours."
