import numpy as np

from worker.harness import Trial

OVERFLOW = "A row of large scores is not finite: `expf` overflows above 88. Take away the row's maximum first."
UNDERFLOW = "Only rows that lie far below zero are not finite. What does the search for the maximum start from?"


def run(trial: Trial, rows: int, width: int) -> None:
    x = trial.rng.uniform(-4, 4, (rows, width)) + np.resize([0, 1000, -1000, 0], (rows, 1))
    x[3::4, : width // 2] = -10000  # As in masked attention. Only the true maximum is safe to take away here.
    x[::4, -1] += 6  # So that a last element that is left out shows.
    x = x.astype(np.float32)
    out = trial.output("out", np.float32, x.shape)

    trial.launch(trial.input("in", x), out, width, grid=rows, block=256)

    powers = np.exp(x - x.max(axis=1, keepdims=True), dtype=np.float64)
    expected = powers / powers.sum(axis=1, keepdims=True)
    lost = set(np.flatnonzero(~np.isfinite(out.values).all(axis=1)) % 4)
    hint = UNDERFLOW if lost == {2} else OVERFLOW if 1 in lost and 0 not in lost else None
    trial.expect(out, expected, tolerance=expected / 1000 + 1e-30, hint=hint)
