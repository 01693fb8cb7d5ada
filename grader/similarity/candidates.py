"""Which pairs are worth scoring. Each work has a bounded number, so the cost grows with the class, not its square."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from grader.similarity.index import Index, Numbers

_SAMPLED = 64
"""Features of each work, in each view."""
_FOLLOWING = 8
"""How many of a feature's other holders each one is paired with."""
_NEAREST = 16

Mask = NDArray[np.bool_]


def likely_pairs(indexes: Iterable[Index], count: int, may_pair: Callable[[Numbers], Mask]) -> Numbers:
    """For each of `count` works, those with which it shares the most of a sample of its rare features."""
    keys, weights = map(np.concatenate, zip(*(_votes(index, count) for index in indexes), strict=True))
    keys, places = np.unique(keys, return_inverse=True)
    pairs = np.column_stack(np.divmod(keys, count)).astype(np.int32)
    allowed = may_pair(pairs)
    pairs, votes = pairs[allowed], np.bincount(places, weights, len(keys))[allowed]
    return pairs[among_best(pairs, votes, _NEAREST)]


def among_best(pairs: Numbers, values: NDArray[np.number], count: int) -> Mask:
    """Whether each pair is among the `count` with the highest values for either of its works."""
    ranks = _ranks(pairs.ravel(), -np.repeat(values, 2))
    is_best: Mask = ranks.reshape(-1, 2).min(axis=1) < count
    return is_best


def _votes(index: Index, count: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Pairs, each as one number, and the rarity of a feature that they share."""
    is_shared = (np.bincount(index.features, minlength=len(index.hashes)) > 1)[index.features]
    features, works = index.features[is_shared], index.works[is_shared]
    # A hash is a random number on which all works agree, so two that are alike sample the same features.
    is_sampled = _ranks(works, (index.hashes / index.rarity)[features]) < _SAMPLED
    order = np.argsort(features[is_sampled], kind="stable")
    features, works = features[is_sampled][order], works[is_sampled][order].astype(np.int64)
    keys, weights = [], []
    for step in range(1, _FOLLOWING + 1):
        places = np.flatnonzero(features[step:] == features[:-step])
        keys.append(works[places] * count + works[places + step])
        weights.append(index.rarity[features[places]])
    return np.concatenate(keys), np.concatenate(weights)


def _ranks(owners: Numbers, values: NDArray[np.number]) -> NDArray[np.intp]:
    """Of each value among those of its owner, from the lowest. One sort of them all would outgrow the CPU's caches."""
    order = np.argsort(owners, kind="stable")
    ranks = np.empty_like(order)
    for own in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
        ranks[own[np.argsort(values[own], kind="stable")]] = np.arange(len(own))
    return ranks
