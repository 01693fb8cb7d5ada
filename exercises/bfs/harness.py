import numpy as np

from worker.harness import Trial

MISSED = "Each wrong level is too high, or -1. So some vertices of a frontier are lost, or are never expanded."


def run(trial: Trial, n: int, reach: int) -> None:
    # Each vertex has edges to three that lie at most `reach` further on. None joins the last three to the rest.
    near = np.arange(n).repeat(3)
    far = near + trial.rng.integers(1, reach + 1, 3 * n)
    far = np.where(near < n - 3, far % (n - 3), n - 1)
    names, kept = trial.rng.permutation(n), near != far
    tail, head = np.divmod(np.unique(names[np.r_[near[kept], far[kept]]] * n + names[np.r_[far[kept], near[kept]]]), n)
    start = trial.input("start", np.searchsorted(tail, np.arange(n + 1)).astype(np.int32))
    level = trial.output("level", np.int32, n)

    trial.call(start, trial.input("neighbour", head.astype(np.int32)), level, n, int(names[0]))

    expected, frontier, depth = np.full(n, -1), names[:1], 0
    while len(frontier):
        expected[frontier] = depth
        frontier, depth = head[(expected[tail] == depth) & (expected[head] < 0)], depth + 1
    is_late = ((level.values >= expected) & (expected >= 0) | (level.values == -1)).all()
    trial.expect(level, expected, hint=MISSED if is_late and level.values[names[0]] == 0 else None)
