import numpy as np

from worker.harness import Trial

FIRST_CHUNK = "Only the first chunk is right. Do the copies and the kernel all start at their chunk's offset?"


def run(trial: Trial, n: int, chunk: int) -> None:
    x = trial.rng.uniform(2, 1000, n).astype(np.float32)
    out = trial.output("out", np.float32, n, host=True)

    trial.call(trial.input("in", x, host=True), out, n, chunk)

    is_right = out.values == x * x
    trial.expect(out, x * x, hint=FIRST_CHUNK if is_right[1:chunk].any() and not is_right[chunk:].any() else None)
