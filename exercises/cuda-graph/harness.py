import numpy as np

from worker.harness import Trial

ONE_SHORT = "This is the ring one step before the end. A capture runs nothing: each step needs a launch of the graph."


def run(trial: Trial, n: int, steps: int) -> None:
    cells, gains = trial.rng.integers(1, 1_000_000, n, np.int32), trial.rng.integers(1, 1000, n, np.int32)
    heat = trial.inout("heat", cells)

    trial.call(heat, trial.input("source", gains), n, steps)

    for _ in range(steps):
        before, cells = cells, (np.roll(cells, 1) + 2 * cells + np.roll(cells, -1)) // 4 + gains
    trial.expect(heat, cells, hint=ONE_SHORT if np.array_equal(heat.values, before) else None)
