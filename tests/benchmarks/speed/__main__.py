"""Warpgrade beside the usual way and beside one nvcc call, on the kernel corpus. Run `make bench`.

Exits with 1 if any verdict is not its label's. A missed target is only printed.
"""

import argparse
import re
import shutil
import sys
from pathlib import Path

from grader.cli.worker import default_slots
from tests.benchmarks.speed import accuracy, core, endurance, growth, latency, repeats, usual, whole_programs
from tests.support.corpus import samples
from worker.service.environment import cores, open_environment
from worker.service.settings import WorkerSettings

_MEASURES = (
    *(latency.gpu, latency.warm, latency.cold, latency.stages, accuracy.accuracy),
    *(endurance.sustained, growth.regrade, growth.scaling, core.core),
    *(whole_programs.programs, whole_programs.many_launches),
)
_ONLY_BY_NAME = (endurance.soak, endurance.throughput, core.launches, core.threads, core.memory, repeats.repeats)


def main():
    measures = {measure.__name__: measure for measure in (*_MEASURES, *_ONLY_BY_NAME)}
    parser = argparse.ArgumentParser(
        prog="make bench ARGS=",
        description=__doc__,
        epilog="measures:\n" + "\n".join(f"  {name:<15}{measure.__doc__}" for name, measure in measures.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("measures", nargs="*", help="default: all but soak, throughput and repeats")
    parser.add_argument("--exercise", help="take only its files")
    parser.add_argument("--correct", action="store_true", help="take only the correct files")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--usual-every", type=int, default=1, metavar="N", help="time the usual way on every Nth")
    parser.add_argument("--jobs", type=int, default=2000, help="for soak")
    parser.add_argument("--rounds", type=int, default=3, help="for core")
    parser.add_argument("--slots", type=int, help="default: the worker's")
    parser.add_argument("--no-gpu", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.measures) - set(measures):
        parser.error(f"there is no measure called {', '.join(unknown)}")

    environment = open_environment(WorkerSettings(), with_card=not options.no_gpu)
    options.slots = options.slots or default_slots([environment])
    chosen = options.measures or [each.__name__ for each in _MEASURES if environment.card or each is not latency.gpu]
    if not environment.card and (with_card := {"gpu", "repeats"} & set(chosen)):
        parser.error(f"`{min(with_card)}` needs a card")
    if environment.card and {"gpu", "accuracy"} & set(chosen) and not shutil.which("compute-sanitizer"):
        parser.error("the usual way needs compute-sanitizer on PATH; it comes with the CUDA toolkit")
    wanted = [options.exercise] if options.exercise else usual.EXERCISES
    kernels = [sample for sample in samples() if sample.exercise in wanted]
    kernels = [sample for sample in kernels if sample.verdict == "passed" or not options.correct][:: options.every]
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
    card = environment.card.name if environment.card else "no GPU, and so no usual way"
    print(f"{cores()} cores", *processor, card, environment.toolchain.version, sep="; ")
    return all([measures[name](kernels, environment, options) for name in chosen])  # noqa: C419


if __name__ == "__main__":
    sys.exit(not main())
