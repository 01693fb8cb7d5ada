import numpy as np

from worker.harness import Trial

TWO_WEIGHTS = "Only the first two weights had any effect. `sizeof` a pointer is 8 bytes, whatever it points to."
FLIPPED = "The filter is turned round. Its first weight belongs to the pixel two rows up and two columns to the left."
SIDES = "Only the two columns at the left and right edges are wrong. Check the row and the column each by itself."


def filtered(image: np.ndarray, weights: np.ndarray) -> np.ndarray:
    padded, (height, width) = np.pad(image, 2), image.shape
    return sum(weight * padded[i : i + height, j : j + width] for (i, j), weight in np.ndenumerate(weights))


def run(trial: Trial, width: int, height: int) -> None:
    pixels = trial.rng.integers(1, 256, (height, width)).astype(np.float32)
    weights = (trial.rng.choice(np.r_[-16:0, 1:17], (5, 5), replace=False) / 8).astype(np.float32)
    out = trial.output("out", np.float32, pixels.shape)

    trial.call(trial.input("image", pixels), trial.input("filter", weights, host=True), out, width, height)

    expected, received = filtered(pixels, weights), out.values
    hint = SIDES if width > 4 and np.array_equal(received[:, 2:-2], expected[:, 2:-2]) else None
    for words, used in {TWO_WEIGHTS: weights * (np.arange(25) < 2).reshape(5, 5), FLIPPED: np.flip(weights)}.items():
        hint = words if height > 2 and np.array_equal(received[:8], filtered(pixels[:10], used)[:8]) else hint
    trial.expect(out, expected, hint=hint)
