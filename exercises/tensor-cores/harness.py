import numpy as np

from worker.harness import Trial

TRANSPOSED = "This is the product with `b` transposed. It is stored row after row, so its fragment is `row_major` too."
ROUNDED = "These are close, but not exact. A sum in half precision has only 11 bits: keep it in floats."


def run(trial: Trial, m: int, n: int, k: int) -> None:
    x, y = (trial.rng.choice(np.r_[-32:0, 1:33], shape) / 8 for shape in ((m, k), (k, n)))
    a, b = trial.input("a", x.astype(np.float16)), trial.input("b", y.astype(np.float16))
    c = trial.output("c", np.float32, (m, n))

    trial.launch(a, b, c, m, n, k, grid=(-(-n // 32), -(-m // 32)), block=128)

    is_transposed = n == k and np.array_equal(c.values, x @ y.T)
    trial.expect(
        c, x @ y, hint=TRANSPOSED if is_transposed else ROUNDED if np.allclose(c.values, x @ y, atol=1) else None
    )
