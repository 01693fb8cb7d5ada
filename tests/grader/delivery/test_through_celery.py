"""The portal, Redis, the recorder and a Celery worker, each a real process."""

import os
import re
import shutil
import signal
import subprocess
import sysconfig

import pytest
from sqlalchemy import select

from grader.submissions.models import Run
from tests.support import builders
from tests.support.builders import ENDLESS, SOURCE, exercise_file, stored_run
from tests.support.courses import new_course
from tests.support.servers import eventually, free_port
from tests.support.stack import ROOT, descendants, is_running


def test_a_kernel_is_graded_and_its_report_read(settings, stack):
    stack.env["WARPGRADE_DATABASE_URL"] = settings.database_url or ""
    stack.start_all()
    right = stack.grade("vecadd", exercise_file("vecadd", "solution.cu"))
    assert (right.verdict, right.score) == ("passed", 100)
    wrong = stack.grade("vecadd", exercise_file("vecadd", "mistakes/no-bounds-check.cu"))
    assert (wrong.verdict, wrong.findings[0].code) == ("failed", "out-of-bounds")
    assert stack.grade("add", ENDLESS).findings[0].code == "time-limit"
    assert [process.stop() for process in (stack.portal, stack.recorder, stack.worker)] == [0, 0, 0]


@pytest.mark.exhaustive
def test_work_sent_while_redis_is_down_is_graded_when_it_returns_empty(stack):
    stack.start_all()
    stack.redis.kill()
    stack.recorder.wait_for("Redis is unreachable")
    token = stack.new_token()
    submission = stack.submit("add", SOURCE, token)
    stack.redis.start()
    assert stack.report(submission, token).verdict == "passed"


@pytest.mark.exhaustive
def test_the_job_of_a_killed_worker_goes_to_the_next(stack, start_stuck_job):
    stack.start_all()
    token = stack.new_token()
    submission = start_stuck_job(token)
    started = descendants(stack.worker.popen.pid)
    stack.worker.stop(signal.SIGKILL)
    assert started
    eventually(lambda: not any(map(is_running, started)), "the worker's processes to end")
    stack.start_worker()
    assert stack.report(submission, token).verdict == "passed"
    with stack.course() as course:
        assert stored_run(course, 1).tries == 2


@pytest.mark.exhaustive
def test_work_that_comes_behind_another_courses_long_line_is_graded_before_most_of_it(stack):
    def send(course, name, count):
        sources = (SOURCE + f"// {name}{n}\n".encode() for n in range(count))
        return [
            builders.submission(course, builders.person(course, f"{name}{n}"), source=source)
            for n, source in enumerate(sources)
        ]

    def finished():
        with course.installation.database.reading() as session:
            return session.scalars(select(Run.submission_id).filter_by(state="done").order_by(Run.finished_at)).all()

    stack.start_all()
    with stack.course() as course:
        other, line = new_course(course), send(course, "a", 30)
        eventually(finished, "the first report", seconds=120)
        late = send(other, "b", 2)
        earlier = len(finished())
        eventually(lambda: set(late) <= set(finished()), "the other course's reports", seconds=240)
        overtaken = set(line) - set(finished()[: max(map(finished().index, late))])
    # One job was running and a few were in Redis. After those, the courses alternate.
    assert len(overtaken) >= len(line) - earlier - 6 > 10


def start_honcho(stack):
    env = stack.env | {"PATH": sysconfig.get_path("scripts") + os.pathsep + stack.env["PATH"]}
    options = ["--env", os.devnull, "--procfile", str(ROOT / "Procfile"), "--port", str(free_port())]
    return stack.spawn("honcho", "start", *options, env=env)


@pytest.mark.exhaustive
def test_honcho_runs_the_procfile(stack):
    stack.start_redis()
    honcho = start_honcho(stack)
    honcho.wait_for(r"release.*is in format")
    stack.find_portal(honcho)
    assert stack.grade("add", SOURCE).verdict == "passed"
    assert "stopped" not in honcho.output
    started = descendants(honcho.popen.pid)
    honcho.stop()
    eventually(lambda: not any(map(is_running, started)), "every process to end")


def test_honcho_without_redis_says_what_is_missing(stack):
    honcho = start_honcho(stack)
    assert honcho.popen.wait(90) == 2
    assert "WARPGRADE_REDIS_URL is not set" in honcho.output


@pytest.mark.parametrize(("dyno", "options"), [("", "--port 5000"), ("web.1", "--port 5000 --host 0.0.0.0")])
def test_the_portal_leaves_loopback_only_on_a_dyno(tmp_path, dyno, options):
    (tmp_path / "warpgrade").symlink_to(shutil.which("echo"))
    line = re.search(r"^web: (.*)", (ROOT / "Procfile").read_text(), re.MULTILINE)[1]
    printed = subprocess.check_output(["/bin/sh", "-c", line], env={"PATH": tmp_path, "PORT": "5000", "DYNO": dyno})
    assert printed.decode() == f"serve {options}\n"
