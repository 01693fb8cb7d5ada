"""An environment that cannot grade a known kernel grades nothing else."""

import json

import pytest

from tests.gpu import kernels
from tests.support.builders import SOURCE, report
from tests.support.grading import runner_for, simulator_environment
from worker.exercise.revision import find
from worker.gpu.messages import Card
from worker.model.report import CaseResult
from worker.model.source import SourceTree
from worker.queue import task
from worker.queue.messages import Delivery, Done, Dropped, Lease
from worker.service import self_test
from worker.service.job import Job


def events_of(environment, slug, source):
    events, job = [], Job(sources=SourceTree.of(source), revision=find(slug), seed=1)
    is_fit = task.work_on(
        Delivery(lease=Lease(run=1, token="a" * 32), job=job).model_dump_json(),
        runner_for(environment),
        events.append,
        lambda: False,
    )
    return is_fit, events[-1]


@pytest.mark.parametrize(
    ("status", "failed_on", "doubt"),
    [("right", None, False), ("wrong", "sim", False), ("wrong", "gpu", True), ("stopped", "gpu", True)],
)
def test_only_what_the_card_alone_finds_casts_doubt_on_it(status, failed_on, doubt):
    case = CaseResult(name="", hidden=False, status=status, engines=["sim", "gpu"], failed_on=failed_on)
    assert self_test.casts_doubt(report(cases=[case])) == doubt


def test_a_card_that_has_gone_hands_the_job_back_with_no_verdict():
    gone = simulator_environment().model_copy(update={"card": Card(name="Test Card", architecture="sm_75", index=99)})
    is_fit, last = events_of(gone, "add", SOURCE)
    assert (is_fit, type(last), "On Test Card (card 99)" in last.cause) == (False, Dropped, True)


@pytest.mark.gpu
def test_a_students_fault_leaves_the_card_in_service(environment):
    is_fit, last = events_of(environment, "vecadd", kernels.FAULTING.encode())
    assert (is_fit, type(last), last.report.verdict) == (True, Done, "failed")


@pytest.fixture
def broken_compiler(stack, tmp_path):
    """It answers questions as nvcc does, from a toolkit whose own nvcc is missing."""
    (script := tmp_path / "nvcc").write_text(
        f'#!/bin/sh\n{simulator_environment().toolchain.nvcc} "$@" 2>&1 '
        f"| sed 's,_HERE_=.*,_HERE_={tmp_path}/bin,' >&2\n"
    )
    script.chmod(0o700)
    stack.env["WARPGRADE_NVCC"] = str(script)


def test_a_worker_that_fails_its_proof_never_joins(stack, broken_compiler):
    stack.start_redis()
    worker = stack.start_worker()
    assert (worker.popen.wait(90), stack.redis.client.keys()) == (2, [])
    assert "not fit to grade" in worker.output


def test_the_doctor_names_each_fault_with_its_cure(stack, broken_compiler):
    stack.start_redis()
    stack.redis.kill()
    stack.env["WARPGRADE_DATABASE_URL"] = f"postgresql://course:hunter2@/none?host={stack.folder}"
    result = stack.run("doctor")
    lines = result.stdout.splitlines()
    faults = {line.split()[1]: lines[at + 1] for at, line in enumerate(lines) if line.startswith("FAULT")}
    assert (result.returncode, list(faults)) == (2, ["compiler", "broker", "database"])
    assert ("WARPGRADE_REDIS_URL" in faults["broker"], "hunter2" in result.stdout) == (True, False)


@pytest.mark.exhaustive
def test_the_doctor_finds_a_working_course_well_and_its_log_is_json(stack):
    stack.env["WARPGRADE_LOG_FORMAT"] = "json"
    stack.start_all()
    stack.grade("add", SOURCE)
    result = stack.run("doctor")
    well = [line[6:16].strip() for line in result.stdout.splitlines() if line.startswith("ok") and "card" not in line]
    assert result.returncode == 0
    assert well == ["sandbox", "disk", "disk", "simulator", "compiler", "host code", "broker", "database", "workers"]
    last = json.loads(stack.recorder.output.splitlines()[-1])
    assert (last["level"], last["submission"], last["verdict"], last["tries"]) == ("INFO", 1, "passed", 1)
    assert [json.loads(line)["time"] for line in stack.worker.output.splitlines()]


def test_the_doctor_says_how_to_mend_a_core_that_cannot_be_loaded(stack):
    stack.env["WARPGRADE_CORE"] = str(stack.folder / "missing.so")
    result = stack.run("doctor")
    (fault,) = (line for line in result.stdout.splitlines() if line.startswith("FAULT"))
    assert result.returncode == 2
    assert fault.split()[1] == "simulator"
    assert "make core" in fault
