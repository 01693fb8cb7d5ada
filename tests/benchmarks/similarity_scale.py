"""What a similarity check costs for 400 students, and for ten times as many.

Run `make bench-similarity-scale`. The builds are made first, and are not counted.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from functools import partial
from itertools import cycle
from pathlib import Path

from grader.pool import fingerprint_all
from grader.similarity import jobs
from grader.similarity.comparison import Comparison
from tests.support.similar_class import made_up_class
from worker.exercise.revision import find
from worker.model.source import SourceTree
from worker.service.environment import cores, open_environment
from worker.service.fingerprinting import FingerprintJob
from worker.service.settings import WorkerSettings

FOLDER = Path(__file__).parents[1] / "similarity" / "tuning" / "softmax"
FILES = sorted(FOLDER.glob("*.cu"))
STUDENTS = 400


def whole_command():
    """Files that differ in their line ends have one build, but each is looked up and read by itself."""
    with tempfile.TemporaryDirectory() as folder:
        for number, file in zip(range(STUDENTS), cycle(FILES)):
            Path(folder, f"student{number}.cu").write_bytes(
                file.read_bytes().replace(b"\n", b"\r\n", number // len(FILES))
            )
        command = [sys.executable, "-m", "grader.cli", "similarity", FOLDER.name, folder, "--json"]
        subprocess.run([*command[:-2], FOLDER], stdout=subprocess.DEVNULL, check=True)
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
        return time.perf_counter() - start, used


def compared(works, base):
    comparison = Comparison(works, base)
    return [(pair, comparison.matches(pair)) for pair in comparison.pairs()]


def growth():
    revision, labels = find(FOLDER.name), json.loads((FOLDER / "labels.json").read_text())
    originals = [SourceTree.of(each.read_bytes()) for each in FILES if each.stem not in labels]
    wanted = [jobs.of_handout(revision), *(FingerprintJob(sources=each, revision=revision) for each in originals)]
    made = list(fingerprint_all(wanted, open_environment(WorkerSettings(), with_card=False), cores()))
    base, *seeds = (fingerprint for _, fingerprint in sorted(made, key=lambda each: wanted.index(each[0])))
    print(f"{'students':>8}{'CPU s':>8}{'MiB':>7}{'pairs':>8}  planted copies flagged, and other pairs")
    costs = []
    for size in (STUDENTS, 10 * STUDENTS):
        works, families = made_up_class(seeds, size)
        seconds = min(timeit.repeat(partial(compared, works, [base]), "gc.enable()", time.process_time, 3, 1))
        tracemalloc.start()
        pairs = [pair for pair, _ in compared(works, [base])]
        costs.append((seconds, tracemalloc.get_traced_memory()[1] / 2**20))
        tracemalloc.stop()
        flagged = [pair for pair in pairs if pair.flagged]
        copies = {place for place, family in enumerate(families) if family != place}
        found = copies & {each for pair in flagged if families[pair.a] == families[pair.b] for each in (pair.a, pair.b)}
        wrong = sum(families[pair.a] != families[pair.b] for pair in flagged)
        print(f"{size:>8}{seconds:>8.1f}{costs[-1][1]:>7.0f}{len(pairs):>8}  {len(found)} of {len(copies)}, {wrong}")
    print(
        "Ten times the class: {:.1f} times the time, {:.1f} times the memory.".format(
            *(b / a for a, b in zip(*costs, strict=True))
        )
    )


if __name__ == "__main__":
    growth()
    print(
        f"{STUDENTS} students, with their builds in the cache: "
        + "{:.0f} s, and {:.0f} s of CPU.".format(*whole_command())
    )
