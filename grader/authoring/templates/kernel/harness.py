import numpy as np

from worker.harness import Trial


def run(trial: Trial, n: int) -> None:
    x = trial.rng.uniform(1, 2, n).astype(np.float32)
    values, out = trial.input("in", x), trial.output("out", np.float32, n)
    trial.launch(values, out, 3.0, n, grid=-(-n // 256), block=256)
    trial.expect(out, x * np.float32(3))
