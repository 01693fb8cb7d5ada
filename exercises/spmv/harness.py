import numpy as np

from worker.harness import Trial

LONG_ROWS = "Only rows of more than 32 entries are wrong. A row may be longer than a warp, so each lane must loop."


def run(trial: Trial, rows: int, longest: int) -> None:
    lengths = trial.rng.permutation(np.linspace(longest, 0, rows).astype(np.int32))
    start = np.pad(lengths.cumsum(dtype=np.int32), (1, 0))
    row = np.arange(rows, dtype=np.int32).repeat(lengths)
    # A band: each row's entries start at the diagonal, and take one column of every two.
    column = row + 2 * (np.arange(len(row), dtype=np.int32) - start[row]) + trial.rng.integers(0, 2, len(row), np.int32)
    value, x = (trial.rng.integers(1, 33, n, np.int8) / np.float32(8) for n in (len(row), rows + 2 * longest))
    matrix = trial.input("start", start), trial.input("column", column), trial.input("value", value)
    y = trial.output("y", np.float32, rows)

    trial.launch(*matrix, trial.input("x", x), y, rows, grid=-(-rows // 4), block=128)

    expected = np.bincount(row, value * x[column], rows)
    trial.expect(y, expected, hint=LONG_ROWS if np.array_equal(y.values != expected, lengths > 32) else None)
