"""`serve` without Redis."""

import multiprocessing
import signal
from contextlib import closing
from datetime import timedelta

import pytest

from grader import clock
from grader.delivery.leases import MAX_TRIES
from grader.delivery.local import LocalPool
from tests.support.builders import SOURCE, exercise_file, stored_run, submission
from tests.support.servers import eventually
from tests.support.stack import descendants, is_running
from worker.queue.task import LONGEST_JOB_SECONDS


@pytest.mark.exhaustive
def test_a_kernel_is_graded_and_its_report_read(settings, stack):
    stack.env["WARPGRADE_DATABASE_URL"] = settings.database_url or ""
    stack.start_portal()
    right = stack.grade("reduction", exercise_file("reduction", "solution.cu"))
    assert (right.verdict, right.score) == ("passed", 100)
    assert stack.grade("add", "not CUDA").verdict == "compile-error"
    assert stack.portal.stop(signal.SIGINT) == 0
    assert "Traceback" not in stack.portal.output


@pytest.mark.parametrize(
    ("how", "tries"),
    [pytest.param(signal.SIGTERM, 1, marks=pytest.mark.exhaustive), (signal.SIGKILL, 2)],
    ids=["stopped", "killed"],
)
@pytest.mark.exhaustive
def test_processes_end_with_the_server_and_its_work_is_graded_after_a_restart(stack, start_stuck_job, how, tries):
    stack.start_portal()
    token = stack.new_token()
    cut_short = start_stuck_job(token)
    started = descendants(stack.portal.popen.pid)
    stack.portal.stop(how)
    assert started
    eventually(lambda: not any(map(is_running, started)), "every process to end")
    stack.start_portal()
    assert stack.report(cut_short, token).verdict == "passed"
    with stack.course() as course:
        assert stored_run(course, 1).tries == tries


@pytest.mark.exhaustive
def test_under_require_gpu_work_is_graded_only_with_a_card(stack, environment):
    stack.env["WARPGRADE_REQUIRE_GPU"] = "1"
    stack.start_portal()
    token = stack.new_token()
    waiting = stack.submit("add", SOURCE, token)
    if environment.card:
        assert "gpu" in stack.report(waiting, token).engines
        return
    stack.portal.wait_for("this machine has no GPU")
    with pytest.raises(pytest.fail.Exception):
        eventually(lambda: stack.state(waiting, token) != "queued", "what must not happen", seconds=3)
    stack.portal.stop()
    del stack.env["WARPGRADE_REQUIRE_GPU"]
    stack.start_portal()
    assert stack.report(waiting, token).verdict == "passed"


@pytest.mark.slow
def test_a_job_that_keeps_killing_its_process_ends_and_the_next_is_graded(course, ann, environment):
    submission(course, ann)
    submission(course, ann)
    with closing(LocalPool(course.database, [environment], 1)) as pool:
        for _ in range(MAX_TRIES):
            pool.step(clock.now())
            (process,) = multiprocessing.active_children()
            process.kill()
            process.join()
        eventually(lambda: pool.step(clock.now()) or stored_run(course, 2).verdict, "the next job")
    assert [stored_run(course, run).verdict for run in (1, 2)] == ["error", "passed"]
    assert "process died" in stored_run(course, 1).report.findings[0].message


@pytest.mark.exhaustive
@pytest.mark.slow
def test_a_stuck_process_is_replaced(course, ann, environment, caplog):
    submission(course, ann)
    with closing(LocalPool(course.database, [environment], 1)) as pool:
        pool.step(clock.now())
        pool.step(clock.now() + timedelta(seconds=LONGEST_JOB_SECONDS + 1))
        eventually(lambda: pool.step(clock.now()) or stored_run(course, 1).verdict, "the second try")
    assert "Grading took over" in caplog.text
    assert (stored_run(course, 1).verdict, stored_run(course, 1).tries) == ("passed", 2)
