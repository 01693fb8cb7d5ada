"""The fingerprints of a made-up class of any size."""

import numpy as np

from grader.similarity.comparison import Work
from grader.similarity.index import occurrences
from worker.model.fingerprint import Features


def respelt(fingerprint, spellings):
    """`spellings` has a number for each line. Two works share a line's features if they agree in it."""
    views = {}
    for view, features in fingerprint.views.items():
        hashes, lines = occurrences(fingerprint, view)
        mixed = hashes ^ (spellings[lines].astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15))
        views[view] = Features(hashes=mixed.tobytes(), lines=features.lines)
    return fingerprint.model_copy(update={"views": views})


def made_up_class(seeds, size):
    """The works, and the first of each one's family.

    A student takes one of `seeds`, and spells each line in a way that is drawn from Zipf's law, so that some are
    common and most are rare. A twentieth of the class copy one classmate each, and another twentieth all copy the
    same one. A copy has a fifth of its lines spelt afresh.
    """
    random, works, families, spelt = np.random.default_rng(size), [], [], []
    for place in range(size):
        family = {18: place - 1, 19: 0}.get(place % 20, place)
        seed = seeds[family % len(seeds)]
        spellings = random.zipf(1.3, sum(seed.files.values()) + 1) - 1
        if family != place:
            spellings = np.where(random.random(len(spellings)) < 0.2, spellings, spelt[family])
        spelt.append(spellings)
        families.append(family)
        works.append(Work(respelt(seed, spellings), frozenset([place])))
    return works, families
