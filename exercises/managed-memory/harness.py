import numpy as np

from worker.harness import Trial

BELOW = "These count only the darker pixels. A shade's entry includes the pixels of that shade itself."


def run(trial: Trial, n: int) -> None:
    x = (trial.rng.integers(0, 40, (2, n), np.uint8).sum(axis=0) + trial.rng.integers(20, 150)).astype(np.uint8)
    x[1:3] = trial.rng.permutation([0, 255])[: n - 1]  # The first and last entries of the table are used too.
    out = trial.output("out", np.uint8, n, host=True)

    trial.call(trial.input("in", x, host=True), out, n)

    counts = np.bincount(x, minlength=256)
    table, exclusive = (255 * each // n for each in (counts.cumsum(), counts.cumsum() - counts))
    trial.expect(out, table[x], hint=BELOW if n > 1 and np.array_equal(out.values, exclusive[x]) else None)
