import numpy as np

from worker.harness import Trial


def run(trial: Trial, signs: str) -> None:
    # Odd and past 2**24, so that no float holds them; below 2**30, so that the sum fits an int.
    x, y = (int(f"{sign}{trial.rng.integers(2**27, 2**30) | 1}") for sign in signs)
    a = trial.input("a", np.array([x], np.int32))
    b = trial.input("b", np.array([y], np.int32))
    c = trial.output("c", np.int32, 1)

    trial.launch(a, b, c, grid=1, block=1)

    hint = None if c.written.all() else "`c` is an address. Assigning to `c` moves your copy of it; `*c` is the place."
    trial.expect(c, [x + y], hint=hint)
