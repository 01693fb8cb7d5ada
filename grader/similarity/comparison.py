"""Scores, ranks and flags the pairs of a class. docs/similarity.md explains the method."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from grader.similarity.candidates import Mask, among_best, likely_pairs
from grader.similarity.groups import connected, stars
from grader.similarity.index import Base, Index, Numbers
from grader.similarity.matches import Match, matches
from worker.model.fingerprint import Fingerprint, View

THRESHOLD = 0.32
TOO_SHORT = "The answers to this exercise are so short that honest ones look alike, so nobody is flagged."
_SHORT_TOKENS = 120
_SHORT_DISTINCTIVE = 50
"""An exercise is too short where the typical answer has fewer of both."""
_CHANCE = 20
_LEAST_SIZE = 80
"""Tokens that are added to a pair's size, and the least that it then counts as. A few in common are never a flag."""
_ALL_BUT_TOKENS = 10
_SUBSTANTIAL_TOKENS = 100
"""Two works of this size whose data flow is the same, but for so many tokens, count as one."""
_ROUNDS = 3
_LISTED = 5
"""Each work's closest pairs are listed, flagged or not."""
_GROUP_PAIRS = 30
"""In a larger group, each member is scored against only so many more."""


@dataclass(frozen=True)
class Work:
    fingerprint: Fingerprint
    authors: frozenset[Hashable] = frozenset()
    teammates: frozenset[Hashable] = frozenset()
    is_source: bool = False
    """It is only compared with: the solution, a file that staff added, or the work of an earlier term."""


@dataclass(frozen=True, slots=True)
class Pair:
    """Of two places among the works. The first is never a source."""

    a: int
    b: int
    score: float
    flagged: bool


class Comparison:
    def __init__(self, works: Sequence[Work], base: Sequence[Fingerprint]) -> None:
        """`base` is the code that every student may use."""
        self._works, self._base = works, Base(base)
        self._indexes = {view: Index([each.fingerprint for each in works], self._base, view) for view in View}
        self._is_source = np.array([each.is_source for each in works], bool)
        self._involved = [each.authors | each.teammates for each in works]
        by_author = sorted((hash(author), place) for place, each in enumerate(works) for author in each.authors)
        self._own = _labels(connected((a, b) for (x, a), (y, b) in pairwise(by_author) if x == y), len(works))
        """Works that have an author in common have one number here."""
        self.is_too_short = self._is_too_short()
        self._candidates, self._scores = self._settle()

    def pairs(self, wanted: Iterable[tuple[int, int]] = ()) -> list[Pair]:
        """Most alike first, and only the closest one for any two authors. `wanted` are listed whatever they score."""
        is_allowed = self._may_pair(self._candidates)
        candidates, scores = self._candidates[is_allowed], self._scores[is_allowed]
        flagged = candidates[(scores >= THRESHOLD) & (not self.is_too_short)]
        listed = candidates[among_best(candidates, scores, _LISTED) & (scores > 0)]
        within = _array(each for group in connected(flagged.tolist()) for each in _within(group))
        shown = np.unique(np.concatenate([flagged, listed, within, _array(wanted)]), axis=0)
        shown = shown[self._may_pair(shown)]
        best: dict[frozenset[Hashable], Pair] = {}
        for score, (a, b) in sorted(zip(self._score(shown).tolist(), shown.tolist(), strict=True), key=lambda x: -x[0]):
            a, b = (b, a) if self._works[a].is_source else (a, b)
            pair = Pair(a, b, round(score, 3), score >= THRESHOLD and not self.is_too_short)
            best.setdefault(frozenset((self._works[n].authors or n, self._works[n].is_source) for n in (a, b)), pair)
        return list(best.values())

    def matches(self, pair: Pair) -> list[Match]:
        return matches(self._indexes.values(), pair.a, pair.b)

    def _is_too_short(self) -> bool:
        """By the students who wrote anything."""
        index = self._indexes[View.TOKENS]
        written = index.totals
        if not (counted := (written > 0) & ~self._is_source).any():
            return False
        index.weigh(self._own)
        typical, distinctive = np.median(written[counted]), np.median(index.totals[counted])
        return bool(typical < _SHORT_TOKENS and distinctive < _SHORT_DISTINCTIVE)

    def _settle(self) -> tuple[Numbers, NDArray[np.float64]]:
        """What a ring of copies shares would pass for common. So copies count as one, at first those that are all but
        the same and then those that are flagged, and all is scored again."""
        count, own = len(self._works), self._own

        def are_apart(pairs: Numbers) -> Mask:
            return np.not_equal(own[pairs[:, 0]], own[pairs[:, 1]])

        same = self._all_but_the_same(likely_pairs([self._indexes[View.DATA_FLOW]], count, are_apart))
        groups = _labels(connected(own[same].tolist()), count)[own]
        for _ in range(_ROUNDS):
            for index in self._indexes.values():
                index.weigh(groups)
            pairs = likely_pairs(self._indexes.values(), count, are_apart)
            scores = self._score(pairs)
            earlier, groups = groups, _labels(stars(groups[pairs[scores >= THRESHOLD]].tolist()), count)[groups]
            if self.is_too_short or np.array_equal(earlier, groups):
                break
        return pairs, scores

    def _all_but_the_same(self, pairs: Numbers) -> Numbers:
        index = self._indexes[View.DATA_FLOW]
        shared, size = index.shared(pairs), index.totals[pairs].mean(axis=1)
        is_same: Mask = (shared >= _SUBSTANTIAL_TOKENS) & (size - shared <= _ALL_BUT_TOKENS)
        return pairs[is_same]

    def _may_pair(self, pairs: Numbers) -> Mask:
        are_apart = [
            self._involved[a].isdisjoint(self._works[b].authors)
            and self._involved[b].isdisjoint(self._works[a].authors)
            for a, b in pairs.tolist()
        ]
        allowed: Mask = np.array(are_apart, bool) & ~self._is_source[pairs].all(axis=1)
        return allowed

    def _score(self, pairs: Numbers) -> NDArray[np.float64]:
        """The share of two works' distinctive code that they have in common, over the views that both have."""
        shared, size, views = np.zeros((3, len(pairs)))
        for index in self._indexes.values():
            have_it = index.has_view[pairs].all(axis=1)
            shared += index.shared(pairs)
            size += have_it * (np.sqrt(index.totals[pairs].prod(axis=1)) + _CHANCE)
            views += have_it
        scores: NDArray[np.float64] = shared / np.maximum(size, _LEAST_SIZE * np.maximum(views, 1))
        return scores


def _array(pairs: Iterable[tuple[int, int]]) -> Numbers:
    return np.sort(np.array(list(pairs), np.int32).reshape(-1, 2), axis=1)


def _within(group: list[int]) -> Iterable[tuple[int, int]]:
    return ((a, b) for place, a in enumerate(group, 1) for b in group[place : place + _GROUP_PAIRS])


def _labels(groups: Iterable[list[int]], count: int) -> Numbers:
    """For each number below `count`, the first of its group, or else itself."""
    labels = np.arange(count, dtype=np.int32)
    for group in groups:
        labels[group] = group[0]
    return labels
