"""Fetches, surfaces and cuRAND's skipping ahead do not depend on the machine. tests/hardware has their values."""

import random

import numpy as np
import pytest

from tests.support.fuzzing import any_texture, texture_ptx
from tests.worker.simulator.generated.test_machines import use_baseline  # noqa: F401
from worker.engine import Buffer, Ending, Launch
from worker.ptx.parser import parse
from worker.simulator.engine import Simulator
from worker.simulator.options import Options
from worker.simulator.program.program import Program

BLOCKS, THREADS = 48, 96


def results(threads):
    made = []
    for seed in range(40):
        chance = random.Random(seed)
        ptx = texture_ptx(chance)
        simulator = Simulator(Program(parse(ptx)))
        simulator.configure(Options(checks_ordering=True, threads=threads))
        places = np.random.default_rng(seed).uniform(-2, 5, 4 * BLOCKS * THREADS).astype(np.float32)
        places[::37], places[::41] = np.nan, -np.inf
        handle = any_texture(simulator, ptx, chance) or 0
        address = simulator.allocate(Buffer.untyped("data", places.nbytes, None), places.tobytes())
        arguments = tuple(each.to_bytes(8, "little") for each in (handle, address))
        shape = {"grid": (BLOCKS, 1, 1), "block": (THREADS, 1, 1), "shared_bytes": 0}
        outcome = simulator.launch(Launch(kernel="sample", arguments=arguments, alignments=(8, 8), **shape))
        made.append((outcome, simulator.read(address, places.nbytes).data))
    assert sum(outcome.ending is Ending.FINISHED for outcome, _ in made) > len(made) // 2
    return made


def test_results_are_the_same_for_any_number_of_threads():
    assert results(1) == results(3)


@pytest.mark.slow
def test_results_are_the_same_for_both_cpu_levels(use_baseline):  # noqa: F811
    best = results(1)
    use_baseline()
    assert results(1) == best
