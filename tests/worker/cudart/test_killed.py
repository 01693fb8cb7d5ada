"""The kernel ends a process with SIGKILL when memory runs out. That is no crash of the student's."""

import os
import signal

import pytest

from tests.support.grading import graded
from worker.cudart.launcher import LocalLauncher
from worker.exercise.revision import find


@pytest.mark.slow
def test_host_code_that_the_system_kills_gets_no_score(monkeypatch):
    start = LocalLauncher.start

    def start_and_kill(launcher):
        pipe = start(launcher)
        os.kill(launcher._confined.pid, signal.SIGKILL)
        return pipe

    monkeypatch.setattr(LocalLauncher, "start", start_and_kill)
    report = graded("vecadd-host", find("vecadd-host").solution)
    assert (report.verdict, report.score) == ("error", None)
    assert "ran out of memory" in report.findings[0].message
