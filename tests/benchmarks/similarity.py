"""How many copies `warpgrade similarity` finds in the labelled set, beside copydetect.

Run `make bench-similarity`, or with `ARGS=tuning` for the tuning half alone. A copy is found when it is flagged with
its own original. Two files of different families are an independent pair.
"""

import io
import json
import math
import subprocess
import sys
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import copydetect
from copydetect import defaults

from worker.exercise.revision import find

SET = Path(__file__).parents[1] / "similarity"
ALLOWED = 1 / 1000


@dataclass
class Scores:
    copies: list[float]
    independent: list[float]

    def __add__(self, other):
        return Scores(self.copies + other.copies, self.independent + other.independent)

    def above(self, threshold):
        return tuple(sum(score > threshold for score in each) for each in (self.copies, self.independent))

    def threshold_for(self, copies):
        """The highest that flags that many copies."""
        return math.nextafter(sorted(self.copies, reverse=True)[copies - 1], -1)

    def lowest_threshold(self):
        """That flags no more than the allowed share of independent pairs."""
        return sorted(self.independent, reverse=True)[int(ALLOWED * len(self.independent))]


def labelled(folder, score):
    originals = {name: label["of"] for name, label in json.loads((folder / "labels.json").read_text()).items()}
    names = sorted(path.stem for path in folder.glob("*.cu"))
    apart = [(a, b) for a, b in combinations(names, 2) if originals.get(a, a) != originals.get(b, b)]
    return Scores([score(*pair) for pair in originals.items()], [score(*pair) for pair in apart])


def by_warpgrade(folder):
    """The flags, as 0 or 1, and the scores. A pair that is not listed has 0."""
    command = [sys.executable, "-m", "grader.cli", "similarity", folder.name, folder, "--json"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    pairs = {frozenset((each["a"], each["b"])): each for each in json.loads(printed)["pairs"]}
    return [labelled(folder, lambda *pair, k=k: pairs.get(frozenset(pair), {}).get(k, 0)) for k in ("flagged", "score")]


def by_copydetect(folder, combine):
    """It scores a pair in both directions, and by default takes the higher."""

    def fingerprint(text, window, boilerplate=None):
        return copydetect.CodeFingerprint("a.cu", defaults.NOISE_THRESHOLD, window, boilerplate, fp=io.StringIO(text))

    revision = find(folder.name)
    given = [*revision.starter_files.values(), *revision.provided.values()]
    boilerplate = sorted({each for text in given for each in fingerprint(text, 1).hashes})
    window = defaults.GUARANTEE_THRESHOLD - defaults.NOISE_THRESHOLD + 1
    files = {path.stem: fingerprint(path.read_text(), window, boilerplate) for path in folder.glob("*.cu")}
    return labelled(folder, lambda a, b: combine(copydetect.compare_files(files[a], files[b])[1]))


def folders(half):
    return sorted(path.parent for path in (SET / half).glob("*/labels.json"))


def total(scores):
    return sum(scores, Scores([], []))


def row(name, scores, threshold):
    found, wrong = scores.above(threshold)
    print(
        f"  {name:<48}{found:>3} of {len(scores.copies)} copies ({found / len(scores.copies):.0%}),"
        f"{wrong:>5} of {len(scores.independent):,} independent pairs",
        flush=True,
    )


def main(halves):
    tunings = {combine: total(by_copydetect(each, combine) for each in folders("tuning")) for combine in (max, min)}
    best = max(tunings, key=lambda combine: tunings[combine].above(tunings[combine].lowest_threshold()))
    tuned = tunings[best].lowest_threshold()
    for half in halves:
        print(half)
        flags = []
        for folder in folders(half):
            flagged, scores = by_warpgrade(folder)
            flags.append(flagged)
            row(
                f"{folder.name} (copies from {min(scores.copies):.2f}, others to {max(scores.independent):.2f})",
                flagged,
                0,
            )
        row("Warpgrade", total(flags), 0)
        theirs = {combine: total(by_copydetect(each, combine) for each in folders(half)) for combine in (max, min)}
        row(f"copydetect, tuned ({best.__name__} over {tuned:.2f})", theirs[best], tuned)
        row(f"copydetect, default (max over {defaults.DISPLAY_THRESHOLD})", theirs[max], defaults.DISPLAY_THRESHOLD)
        # With hindsight, which favours it: these thresholds are chosen on this half's own labels.
        for combine, scores in theirs.items():
            as_many, as_few = scores.threshold_for(total(flags).above(0)[0]), max(scores.independent)
            row(f"copydetect, as many copies ({combine.__name__} over {as_many:.2f})", scores, as_many)
            row(f"copydetect, no false flag ({combine.__name__} over {as_few:.2f})", scores, as_few)


if __name__ == "__main__":
    main(sys.argv[1:] or ["tuning", "held-out"])
