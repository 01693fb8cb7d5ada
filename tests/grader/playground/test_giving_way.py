"""With one slot, and that one busy with a program that would sleep for minutes, graded work goes ahead."""

import os
from contextlib import closing

import pytest

from grader import clock
from grader.delivery.local import LocalPool
from tests.support import builders
from tests.support.builders import SOURCE
from tests.support.playground import SLEEPS, latest_run, queue
from tests.support.servers import eventually
from tests.support.stack import descendants, is_running, working_in


@pytest.mark.exhaustive
@pytest.mark.slow
@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_in_the_servers_own_processes(course, ann, environment):
    program = queue(course, ann, SLEEPS, clock.now())
    with closing(LocalPool(course.database, [environment], 1)) as pool:

        def after_a_step(look):
            return lambda: (pool.step(clock.now()), look())[1]

        (asleep,) = eventually(after_a_step(lambda: working_in("work", os.getpid())), "the program to start")
        builders.submission(course, ann)
        eventually(after_a_step(lambda: builders.stored_run(course, 1).report), "the submission's report")
        assert builders.stored_run(course, 1).report.verdict == "passed"
        assert not is_running(asleep)
        eventually(after_a_step(lambda: latest_run(course, ann, program).state == "running"), "it to start again")
    assert latest_run(course, ann, program).state == "queued"


@pytest.mark.exhaustive
def test_through_celery(celery_stack):
    stack, ann = celery_stack, celery_stack.add_person("ann")
    with stack.course() as course:
        program = queue(course, ann, SLEEPS, clock.now())
        (asleep,) = eventually(lambda: working_in("work", stack.worker.popen.pid), "the program to start")
        assert stack.grade("add", SOURCE).verdict == "passed"
        assert not is_running(asleep)
        assert latest_run(course, ann, program).report is None
        eventually(lambda: working_in("work", stack.worker.popen.pid), "it to start again")
        started = descendants(stack.worker.popen.pid)
        assert stack.worker.stop() == 0
        eventually(lambda: not any(map(is_running, started)), "every process to end")
