import numpy as np

from worker.harness import Trial


def run(trial: Trial, n: int) -> None:
    grid = -(-n // 256)
    x = (trial.rng.integers(1, 101, n) * trial.rng.choice([-1, 1], n)).astype(np.int32)
    values = trial.input("in", x)
    out = trial.output("out", np.int32, n)

    trial.launch(values, out, n, grid=grid, block=256, shared_bytes=2048)

    sums = np.pad(x, (0, grid * 256 - n)).reshape(grid, 256).cumsum(axis=1).ravel()[:n]
    exclusive = np.array_equal(out.values, sums - x)
    trial.expect(out, sums, hint="Your scan is exclusive: each sum leaves out its own element." if exclusive else None)
