"""The usual way to grade: nvcc, a run that compares outputs, and compute-sanitizer's four tools. And the floor."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from worker.exercise.revision import BUILT_IN
from worker.model.findings import Code

TOOLS = ("memcheck", "racecheck", "synccheck", "initcheck")
EXERCISES = ("add", "vecadd", "reduction", "sync-correctness")
"""Those whose harnesses its runner can follow: launches along one axis, integers for numbers, and exact outputs."""
_RUNNER = Path(__file__).with_name("usual_runner.py")
_SECONDS = 30
_FOUND_FAULT = 86
_NEVER_ENDING = {Code.TIME_LIMIT, Code.BARRIER_DIVERGENCE, Code.WARP_MASK}
_LOOP = re.compile(r"\b(?:while|goto)\b|\bfor\s*\(\s*;")
_POLL = re.compile(r"volatile|atomic|asm")


@dataclass(frozen=True)
class Usual:
    seconds: dict
    objections: tuple
    """The stages that found fault."""
    broken: tuple
    """Those that crashed or ran out of time, and so found none."""


def may_hang(sample):
    """The usual way has no simulator to try such a file on first, and a card may be other people's too."""
    waits = _LOOP.search(sample.source) and _POLL.search(sample.source)
    return bool(sample.codes & _NEVER_ENDING or waits or re.search(r"cuda/(?:barrier|latch|semaphore)", sample.source))


@contextmanager
def saved(source):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "kernel.cu")).write_text(source)
        yield path


def timed(command, folder, *, seconds=_SECONDS, **options):
    """Its seconds, and its exit status, which is None if it ran out of time."""
    began = time.perf_counter()
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, process_group=0, **quiet, **options) as process:
        try:
            process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return time.perf_counter() - began, None
    return time.perf_counter() - began, process.returncode


def floor(sample, environment):
    with saved(sample.source) as path:
        seconds, status = timed([environment.toolchain.nvcc, "-ptx", path.name], path.parent)
    assert status == 0 or sample.verdict == "compile-error", sample
    return seconds


def grade(sample, environment, *, to_the_end=True):
    """The sanitizers are spared the full-size case, on which they would take far longer."""
    runner = [sys.executable, _RUNNER, BUILT_IN / sample.exercise, "kernel.cubin", "small", "large"]
    stages = {
        "nvcc": [
            environment.toolchain.nvcc,
            "-cubin",
            "-lineinfo",
            f"-arch={environment.card.architecture}",
            "kernel.cu",
        ],
        "run": [*runner, "full"],
        **{
            tool: ["compute-sanitizer", "--tool", tool, "--error-exitcode", str(_FOUND_FAULT), *runner]
            for tool in TOOLS
        },
    }
    seconds, objections, broken = {}, [], []
    with saved(sample.source) as path:
        for stage, command in stages.items():
            seconds[stage], status = timed(command, path.parent, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
            if status != 0:
                (objections if status == _FOUND_FAULT or (status and stage == "nvcc") else broken).append(stage)
            if objections and (stage == "nvcc" or not to_the_end):
                break
    return Usual(seconds, tuple(objections), tuple(broken))
