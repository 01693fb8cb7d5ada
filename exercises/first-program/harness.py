import numpy as np

from worker.harness import Trial

UNCHANGED = "These are the numbers that were read. The kernel's results stay on the device until they are copied back."
EXTRA = "The counts are there, among other words. Print them and nothing else."


def run(trial: Trial, n: int) -> None:
    numbers = trial.rng.integers(2, 100_001, n)
    numbers[1:2] = 1

    result = trial.run(stdin=f"{n}\n{' '.join(map(str, numbers))}\n".encode())

    x, steps = numbers, np.zeros(n, int)
    while (x > 1).any():
        x, steps = np.where(x == 1, 1, np.where(x % 2, 3 * x + 1, x // 2)), steps + (x > 1)
    words, counts = result.stdout.split(), [b"%d" % each for each in steps]
    rest = iter(words)
    hint = (
        UNCHANGED if words == [b"%d" % each for each in numbers] else EXTRA if all(c in rest for c in counts) else None
    )
    trial.expect_text("stdout", result.stdout, b"\n".join(counts), hint=hint)
