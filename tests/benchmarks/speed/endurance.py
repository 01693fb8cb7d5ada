"""Many submissions at once: how fast a node clears them, and what it is left holding."""

import itertools
import random
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from tests.benchmarks.speed.node import running_node, unseen
from tests.benchmarks.speed.release import RELEASE, released_tree, within
from tests.benchmarks.speed.tables import as_labelled, heading, row
from tests.support.stack import descendants

_CACHE_MIB = 4
"""Small enough to fill."""
_ROUNDS = 4


def sustained(samples, environment, options):
    """The whole corpus sent at once, from the first API call to the last stored report."""
    with running_node(options.slots, with_card=bool(environment.card)) as node:
        node.grade(samples[0])
        seconds, right = _clear(node, [(each, unseen(each)) for each in _shuffled(samples)])
    heading(f"Sustained, {options.slots} slots, {_engine(environment)}: {len(samples)} files, {right} as labelled")
    row("submissions a second", f"{len(samples) / seconds:.1f}")
    return right == len(samples)


def throughput(samples, environment, options):
    """`sustained` at the release and now, on the release's kernels. Needs the release's packages too."""
    with released_tree() as tree:
        print(f"\nAt {RELEASE}:", flush=True)
        command = [sys.executable, "-m", "tests.benchmarks.speed", "sustained", "--slots", str(options.slots)]
        subprocess.run(command + ["--no-gpu"] * options.no_gpu, check=True, **within(tree))
        common = [each for each in samples if (tree / "tests" / "corpus" / f"{each}.cu").exists()]
    print("\nNow, where the target is no fewer:")
    return sustained(common, environment, options)


def soak(samples, environment, options):
    """What an idle worker holds after each quarter of many jobs. Each file comes twice, once new to the cache."""
    coming, right = (job for _ in itertools.count() for job in _twice(samples)), 0
    heading(f"One worker, {options.slots} slots, {_engine(environment)}, a cache of {_CACHE_MIB} MiB")
    with running_node(options.slots, with_card=bool(environment.card), WARPGRADE_CACHE_MIB=str(_CACHE_MIB)) as node:
        for done in range(1, _ROUNDS + 1):
            seconds, each = _clear(node, list(itertools.islice(coming, options.jobs // _ROUNDS)))
            right += each
            row(f"after {done * (options.jobs // _ROUNDS)} jobs, {each / seconds:.1f} a second", _held(node.stack))
    row("as labelled", right)
    return right == options.jobs // _ROUNDS * _ROUNDS


def _engine(environment):
    return "one card" if environment.card else "no GPU"


def _shuffled(samples):
    return random.Random(1).sample(samples, len(samples))


def _twice(samples):
    return [(sample, unseen(sample)) for sample in _shuffled(samples)] * 2


def _clear(node, jobs):
    sent, samples = [node.send(*job) for job in jobs], [sample for sample, _ in jobs]
    while node.waiting():
        time.sleep(0.05)
    seconds = time.perf_counter() - sent[0][1]
    reports = (node.report(number) for number, _ in sent)
    return seconds, sum(map(as_labelled, samples, reports))


def _held(stack):
    """The least of several looks, since a card's node goes on timing passed work."""
    looks = []
    for _ in range(20):
        with suppress(OSError):
            looks.append(_look(stack))
        time.sleep(0.1)
    processes, memory, descriptors, scratch, cache = map(min, zip(*looks, strict=True))
    return (
        f"{processes} processes, {memory / 1024:.1f} MiB resident, {descriptors} descriptors, "
        f"{scratch} scratch files, {cache / 2**20:.1f} MiB of cache"
    )


def _look(stack):
    folders = [Path(f"/proc/{pid}") for pid in (stack.worker.popen.pid, *descendants(stack.worker.popen.pid))]
    resident = (re.findall(r"VmRSS:\s*(\d+)", (folder / "status").read_text()) for folder in folders)
    return (
        len(folders),
        sum(int(size) for sizes in resident for size in sizes),
        sum(len(list((folder / "fd").iterdir())) for folder in folders),
        len(list((stack.folder / "tmp").rglob("*"))),
        sum(512 * path.stat().st_blocks for path in (stack.folder / "cache").rglob("*") if path.is_file()),
    )
