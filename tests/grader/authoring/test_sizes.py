"""Exercises with a case that the simulator cannot hold, through the real processes and budgets."""

import json

import pytest
from click.testing import CliRunner

from grader.authoring import publishing
from grader.authoring.publishing import write_folder
from grader.cli import main
from grader.errors import Refused
from tests.support import builders, sizes
from tests.support.grading import simulator_environment
from worker.compile.cache import Cache
from worker.model.results import JudgeResult, SolutionCosts
from worker.service.known_costs import KnownCosts

NEEDS_GPU, NO_ENGINE = sizes.beyond_the_simulator(), sizes.beyond_every_engine()
CASE = NEEDS_GPU.settings.case_names()[-1]


def run(revision, tmp_path, command, *arguments):
    write_folder(revision, folder := tmp_path / revision.slug)
    words = [*command.split(), str(folder), *(each.format(folder) for each in arguments), "--engine", "sim", "--json"]
    result = CliRunner().invoke(main, words)
    return result.exit_code, json.loads(result.stdout)


@pytest.mark.exhaustive
@pytest.mark.slow
@pytest.mark.usefixtures("verifying_here")
def test_verify_warns_of_a_case_that_needs_a_gpu(tmp_path):
    status, verified = run(NEEDS_GPU, tmp_path, "exercise verify", "--no-mutants")
    (warning,) = [check["told"] for check in verified["checks"] if check["outcome"] != "ok"]
    assert (status, verified["gpu_cases"]) == (0, [CASE])
    assert f"a GPU is needed for: {CASE}." in warning
    assert "has not been tried there" in warning


@pytest.mark.slow
@pytest.mark.usefixtures("verifying_here")
def test_publish_says_so_too(course):
    assert f"a GPU is needed for: {CASE}." in publishing.publish(course, builders.BY_STAFF, NEEDS_GPU).notice


@pytest.mark.slow
@pytest.mark.usefixtures("verifying_here")
def test_publish_refuses_a_case_that_no_engine_can_hold(course):
    with pytest.raises(Refused, match="No engine can hold these cases, not even a GPU: n=536870912"):
        publishing.publish(course, builders.BY_STAFF, NO_ENGINE)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("revision", "title", "needs_gpu"),
    [(NEEDS_GPU, "a case that needs a GPU was not run", True), (NO_ENGINE, "a case is too big to run", False)],
    ids=["needs a GPU", "no engine"],
)
def test_a_folder_that_was_never_verified_is_graded_on_the_other_cases(tmp_path, revision, title, needs_gpu):
    status, report = run(revision, tmp_path, "check", "{}/solution.cu")
    assert (status, report["score"], [finding["title"] for finding in report["findings"]]) == (0, 100, [title])
    assert (report["cases"][-1]["status"], report["cases"][-1]["needs_gpu"]) == ("skipped", needs_gpu)


def test_a_solution_is_measured_once_for_all_the_workers_of_a_machine(tmp_path):
    environment = simulator_environment().model_copy(update={"cache": Cache(folder=tmp_path, max_bytes=1 << 20)})
    measured = []

    def measure(job):
        measured.append(job.revision)
        return JudgeResult(costs=SolutionCosts(work={"n=1": len(measured)}))

    found = [KnownCosts(environment, measure).of(each).work["n=1"] for each in (NEEDS_GPU, NO_ENGINE, NEEDS_GPU)]
    assert (found, measured) == ([1, 2, 1], [NEEDS_GPU, NO_ENGINE])
