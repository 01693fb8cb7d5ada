import os
import subprocess
import sys
from pathlib import Path

from tests.support.stack import ROOT
from worker.sandbox.priority import NICENESS

GROUP = Path("/proc/self/autogroup")
GRADING = """
import os, pathlib, sys
from worker.sandbox.priority import give_way
from worker.sandbox.policy import MIB, Policy
from worker.sandbox.process import confine

give_way()
policy = Policy(pathlib.Path(sys.argv[1]), (), cpu_seconds=20, memory_bytes=256 * MIB, file_bytes=MIB)
with confine(["/bin/sh", "-c", "/usr/bin/nice; /bin/cat /proc/self/autogroup"], policy, sandboxed=False) as process:
    process.wait(60)
    print(process.printed())
"""


def test_what_grading_starts_gives_way_too_and_its_parent_does_not(tmp_path):
    before = GROUP.exists() and GROUP.read_text()
    command = [sys.executable, "-c", GRADING, tmp_path / "own"]
    own, group = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[:2]
    assert int(own) == min(19, os.nice(0) + NICENESS)
    if before:
        assert (group.split()[1:], GROUP.read_text()) == (["nice", str(NICENESS)], before)
