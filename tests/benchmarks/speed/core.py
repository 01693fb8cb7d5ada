"""This tree's simulator beside the released one, which was NumPy's, on the same PTX and data."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.benchmarks.speed.release import RELEASE, released_tree, within
from tests.benchmarks.speed.tables import heading, row
from tests.support.grading import compiled
from tests.support.stack import descendants
from worker.service.environment import cores

_HERE = Path(__file__).parent
_ROOT = _HERE.parents[2]
_LARGE = {"vecadd": 2**22, "reduction": 2**22, "scan": 2**21, "matmul": 512, "histogram": 2**21, "gather": 2**22}
"""The release refuses a histogram of 2^22."""
_SMALL = dict.fromkeys(_LARGE, 1024) | {"matmul": 32}
_SMALL_REPEATS = 21
_GRADED = ("vecadd", "reduction")


def core(samples, environment, options):
    """The simulator beside the released one: large launches, small ones, many cores, and memory."""
    parts = [part(samples, environment, options) for part in (launches, threads, memory)]
    return all(parts)


def launches(samples, environment, options):
    """Part of `core`: CPU time for a launch of the -G build with every check, on one thread."""
    jobs = [[name, n, 1, _SMALL_REPEATS] for name, n in _SMALL.items()]
    jobs += [[name, n, 1, 1] for name, n in _LARGE.items()]
    with released_tree() as released, _built() as ptx:
        rounds = [[_run(tree, ptx, jobs) for tree in (released, _ROOT)] for _ in range(options.rounds)]
    for title, sizes, unit, target in (("Large", _LARGE, "s", 4), ("Small", _SMALL, "ms", 20)):
        heading(f"{title} launches, every check, one thread: CPU time at {RELEASE} and now, best of {options.rounds}")
        ratios = []
        for name, n in sizes.items():
            at = [job[:2] for job in jobs].index([name, n])
            old, new = (
                min(each[side][at]["cpu"] for each in rounds) * (1000 if unit == "ms" else 1) for side in (0, 1)
            )
            ratios.append(old / new)
            row(f"{name}, n = {n:,}", f"{old:7.3f} {unit} {new:7.3f} {unit} {old / new:6.1f} times")
        row("geometric mean", f"{statistics.geometric_mean(ratios):.1f} times as fast  (target: {target})")
    return True


def threads(samples, environment, options):
    """Part of `core`: matmul at 1024³ with every check, on one thread and on every core. Needs an idle machine."""
    heading(f"Matmul at 1024³, every check: wall time, best of {options.rounds}, and the process's peak memory")
    counts = sorted({1, min(cores(), 8), cores()})
    with _built() as ptx:
        rounds = [[_run(_ROOT, ptx, [["matmul", 1024, n, 1]])[0] for n in counts] for _ in range(options.rounds)]
    alone = min(each[0]["wall"] for each in rounds)
    for count, results in zip(counts, zip(*rounds, strict=True), strict=True):
        (wall, cpu), peak = min((each["wall"], each["cpu"]) for each in results), max(each["peak"] for each in results)
        target = "  (target: 5 times on 8 cores, within 1,024 MiB)" * (count == min(cores(), 8))
        name = f"on {count} of {cores()} cores, {cpu:.2f} s of CPU"
        row(name, f"{wall:6.2f} s {alone / wall:5.2f} times {peak:5.0f} MiB{target}")
    return True


def memory(samples, environment, options):
    """Part of `core`: peak resident memory at 2^22 elements, of a launch and of a whole grading."""
    with released_tree() as released, _built() as ptx, tempfile.TemporaryDirectory() as folder:
        heading(f"Peak MiB at {RELEASE} and now: one process that makes 2^22 inputs, launches and compares")
        for name in _GRADED:
            _shares(name, *(_run(tree, ptx, [[name, 2**22, 1, 1]])[0]["peak"] for tree in (released, _ROOT)))
        heading(f"Peak MiB at {RELEASE} and now: `warpgrade check` of a compiled solution, with a case of 2^22")
        for name in _GRADED:
            exercise = _without_a_card(released / "exercises" / name, Path(folder, name))
            old, new = (_grading_peaks(tree, exercise, Path(folder, tree.name)) for tree in (released, _ROOT))
            _shares(f"{name}: judge and simulator together", old[0], new[0], "  (target: 0.33)")
            _shares("  with the command and its fork servers", old[1], new[1])
    return True


def _shares(name, old, new, target=""):
    row(name, f"{old:5.0f} {new:5.0f} {new / old:5.2f} times{target}")


@contextmanager
def _built():
    with tempfile.TemporaryDirectory() as folder:
        for source in (_HERE / "kernels").glob("*.cu"):
            Path(folder, f"{source.stem}.ptx").write_text(compiled(source.read_text()).checked)
        yield folder


def _run(tree, ptx, jobs):
    command = [sys.executable, "-P", _HERE / "core_runner.py", json.dumps(jobs), ptx]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, **within(tree)).stdout)


def _without_a_card(exercise, copy):
    """The release left a full-size case to a card, so here it is called large."""
    shutil.copytree(exercise, copy, ignore=shutil.ignore_patterns("mistakes"))
    settings = (exercise / "exercise.toml").read_text().partition("[mistakes]")[0]
    (copy / "exercise.toml").write_text(settings.replace('size = "full"', 'size = "large"'))
    return copy


def _grading_peaks(tree, exercise, cache):
    """The most that is resident at one time, looked at every 2 ms: in the sandboxed processes, and in all.

    The sandboxed ones are those with no children. Pages that forks share count in each.
    """
    command = [sys.executable, "-m", "grader.cli", "check", "--json", "--engine", "sim"]
    command += [exercise, exercise / "solution.cu"]
    options = within(tree, WARPGRADE_CACHE_DIR=str(cache))
    # This run leaves the compiler out of the next.
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout)
    assert not report["findings"], report["findings"]  # A note would say that some check was left out.
    assert {case["status"] for case in report["cases"]} == {"right"}
    working = everything = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        while process.poll() is None:
            with suppress(OSError, IndexError):  # One has just ended.
                sizes = {pid: _resident(pid) for pid in (process.pid, *descendants(process.pid))}
                working = max(working, sum(size for pid, size in sizes.items() if not descendants(pid)))
                everything = max(everything, sum(sizes.values()))
            time.sleep(0.002)
    assert process.returncode == 0
    return working, everything


def _resident(pid):
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024
