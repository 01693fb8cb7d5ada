import numpy as np

from worker.harness import Trial

UNSTABLE = "Each key is in the right group, but the pass is not stable: within a group, keys must keep their order."
ONLY_BIT_0 = "The pass for bit 0 is right, and this one moved nothing. `key & (1 << bit)` is not 1 for a higher bit."


def run(trial: Trial, n: int, passes: int) -> None:
    keys = trial.rng.integers(1, 1 << 32, n, np.uint32)
    for bit in range(passes):
        out = trial.output("out", np.uint32, n)

        trial.call(trial.input("in", keys), out, n, bit)

        received, is_one = out.values, keys >> bit & 1 == 1
        hint = ONLY_BIT_0 if bit == 1 and np.array_equal(received, keys) else None
        keys = np.concatenate([keys[~is_one], keys[is_one]])
        is_grouped = np.array_equal(received >> bit & 1, keys >> bit & 1)
        trial.expect(out, keys, hint=UNSTABLE if is_grouped and received.sum() == keys.sum() else hint)
