"""The parts of two works that answer to each other, for a person to look at."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from grader.similarity.index import Index

_LEAST_SHARE = 0.15
"""Of the weight of the pair's typical matching line. Below it, a line is an idiom that they share by chance."""
_GAP = 3
_MOST = 200


class Match(NamedTuple):
    """The first and the last line on each side, as a fingerprint counts them."""

    a_first: int
    a_last: int
    b_first: int
    b_last: int


def matches(indexes: Iterable[Index], a: int, b: int) -> list[Match]:
    """Each line of `a` goes with the line of `b` with which it shares the most. Neighbours are then joined."""
    keys, weights = [], []
    for index in indexes:
        ours, theirs = index.part(a), index.part(b)
        features, at_a, at_b = np.intersect1d(index.features[ours], index.features[theirs], True, return_indices=True)
        keys.append(index.lines[ours][at_a].astype(np.int64) << 32 | index.lines[theirs][at_b])
        weights.append(index.rarity[features] * np.sqrt(index.sizes[ours][at_a] * index.sizes[theirs][at_b]))
    lines, places = np.unique(np.concatenate(keys), return_inverse=True)
    totals = np.bincount(places, np.concatenate(weights), len(lines))
    order = np.argsort(totals)
    closest = {
        key >> 32: (key & 0xFFFFFFFF, total)
        for key, total in zip(lines[order].tolist(), totals[order].tolist(), strict=True)
    }
    least = _LEAST_SHARE * float(np.median([total for _, total in closest.values()] or [0]))
    return _joined(sorted((line, other) for line, (other, total) in closest.items() if total >= least))[:_MOST]


def _joined(lines: list[tuple[int, int]]) -> list[Match]:
    found: list[Match] = []
    for line, other in lines:
        last = found[-1] if found else None
        if last and line - last.a_last <= _GAP and last.b_first - _GAP <= other <= last.b_last + _GAP:
            found[-1] = Match(last.a_first, line, min(last.b_first, other), max(last.b_last, other))
        else:
            found.append(Match(line, line, other, other))
    return found
