import numpy as np

from worker.harness import Trial


def run(trial: Trial, n: int) -> None:
    numbers, by = trial.rng.integers(1, 1000, n), int(trial.rng.integers(2, 10))
    result = trial.run(args=[by], stdin=" ".join(map(str, numbers)))
    trial.expect_text("the output", result.stdout, "\n".join(map(str, np.multiply(numbers, by))))
