import numpy as np

from worker.harness import Trial

TILES_ONLY = "The rows of `out` hold rows of `in`. Within a tile too, rows must become columns."
QUARTER = "Part of each tile is missing. A block has 8 rows of threads for 32 rows of elements."


def run(trial: Trial, width: int, height: int) -> None:
    x = trial.rng.random((height, width), np.float32) * 999 + 1
    values, out = trial.input("in", x), trial.output("out", np.float32, (width, height))

    trial.launch(values, out, width, height, grid=(-(-width // 32), -(-height // 32)), block=(32, 8))

    hint = QUARTER if out.written[:8, :8].all() and not out.written[8:32, 8:32].any() else None
    trial.expect(out, x.T, hint=TILES_ONLY if width > 1 and np.array_equal(out.values[0, :2], x[0, :2]) else hint)
