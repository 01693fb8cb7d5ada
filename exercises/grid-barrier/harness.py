import numpy as np

from worker.harness import Trial

ONE_SHORT = "`value` is one round short. After an odd number of swaps, which of the two arrays holds the result?"


def run(trial: Trial, n: int, rounds: int) -> None:
    x, partners = trial.rng.integers(1, 1 << 30, n, np.uint32), trial.rng.integers(0, n, n, np.int32)
    partner, value = trial.input("partner", partners), trial.inout("value", x)
    spare = trial.output("spare", np.uint32, n)

    trial.launch(partner, value, spare, n, rounds, grid=min(-(-n // 256), 16), block=256, cooperative=True)

    for _ in range(rounds):
        before, x = x, x + x[partners]
    trial.expect(value, x, hint=ONE_SHORT if rounds > 1 and np.array_equal(value.values, before) else None)
