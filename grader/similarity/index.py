"""One view of a class's fingerprints: who has which feature, and how much each feature says."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worker.model.fingerprint import Fingerprint, View

Numbers = NDArray[np.int32]
Weights = NDArray[np.float32]
Hashes = NDArray[np.uint64]

_POWER = 1.5
"""The higher, the less a feature counts that others have too."""


class Occurrences(NamedTuple):
    hashes: Hashes
    """Equal ones lie together."""
    lines: NDArray[np.uint32]


def occurrences(fingerprint: Fingerprint, view: View) -> Occurrences:
    features = fingerprint.views.get(view)
    hashes, lines = (features.hashes, features.lines) if features else (b"", b"")
    return Occurrences(np.frombuffer(hashes, "<u8"), np.frombuffer(lines, "<u4"))


class Base:
    """The code that every student may use."""

    def __init__(self, fingerprints: Sequence[Fingerprint]) -> None:
        self._hashes = {
            view: np.unique(np.concatenate([occurrences(each, view).hashes for each in (Fingerprint(), *fingerprints)]))
            for view in View
        }

    def without(self, fingerprint: Fingerprint, view: View) -> Occurrences:
        hashes, lines = occurrences(fingerprint, view)
        base = self._hashes[view]
        is_own = np.searchsorted(base, hashes) == np.searchsorted(base, hashes, side="right")
        return Occurrences(hashes[is_own], lines[is_own])

    def own_part(self, fingerprint: Fingerprint, view: View) -> tuple[Occurrences, Weights]:
        """With each feature's size in tokens. Those of a line share its tokens, so a loop that the compiler has
        unrolled counts for no more than it took to write, and a line of the starter counts for nothing."""
        hashes, lines = self.without(fingerprint, view)
        written = np.sort(self.without(fingerprint, View.TOKENS).lines)
        tokens = np.searchsorted(written, lines, side="right") - np.searchsorted(written, lines)
        _, line_of, features = np.unique(lines, return_inverse=True, return_counts=True)
        sizes = (tokens / features[line_of]).astype(np.float32)
        return Occurrences(hashes[sizes > 0], lines[sizes > 0]), sizes[sizes > 0]


class Index:
    def __init__(self, fingerprints: Sequence[Fingerprint], base: Base, view: View) -> None:
        parts = [_each_once(*base.own_part(each, view)) for each in fingerprints]
        hashes, lines, sizes = map(
            np.concatenate, zip(*parts, _each_once(*base.own_part(Fingerprint(), view)), strict=True)
        )
        self.has_view = np.array([view in each.views for each in fingerprints], bool)
        self._starts = np.cumsum([0, *(len(each) for each, _, _ in parts)])
        self.hashes, features = np.unique(hashes, return_inverse=True)
        self.features: Numbers = features.astype(np.int32)
        """Those of each work in turn, as places in `hashes`."""
        self.lines: NDArray[np.uint32] = lines
        self.sizes: Weights = sizes
        self.works: Numbers = np.repeat(np.arange(len(parts), dtype=np.int32), np.diff(self._starts))
        self.rarity: Weights = np.ones(len(self.hashes), np.float32)
        self.totals = np.bincount(self.works, self.sizes, minlength=len(parts))
        """The weight of each work, in tokens. Until `weigh`, every feature counts in full."""

    def part(self, work: int) -> slice:
        return slice(self._starts[work], self._starts[work + 1])

    def weigh(self, groups: Numbers) -> None:
        """Works of one group, such as a student's two submissions or a ring of copies, count as one."""
        count = len(np.unique(groups[self.has_view]))
        held = np.sort(self.features.astype(np.int64) * len(groups) + groups[self.works])
        holders = np.bincount(held[np.diff(held, prepend=-1) > 0] // len(groups), minlength=len(self.hashes))
        everyone = max(count, 1) + 1  # In a class of two, what both have must still count.
        self.rarity = ((np.log(everyone / holders) / np.log(everyone)) ** _POWER).astype(np.float32)
        self.totals = np.bincount(self.works, self.sizes * self.rarity[self.features], minlength=len(groups))

    def shared(self, pairs: Numbers) -> NDArray[np.float64]:
        """The weight of what each pair has in common, in tokens. `pairs` is sorted."""
        shared, own = np.zeros(len(pairs)), np.zeros(len(self.hashes), np.float32)
        firsts, starts = np.unique(pairs[:, 0], return_index=True)
        roots, parts = np.sqrt(self.sizes), [slice(*ends) for ends in pairwise(self._starts.tolist())]
        seconds = pairs[:, 1].tolist()
        for first, (start, stop) in zip(firsts, pairwise([*starts.tolist(), len(pairs)]), strict=True):
            features = self.features[parts[first]]
            own[features] = roots[parts[first]] * self.rarity[features]
            for place in range(start, stop):
                other = parts[seconds[place]]
                shared[place] = own.take(self.features[other]) @ roots[other]
            own[features] = 0
        return shared


def _each_once(found: Occurrences, sizes: Weights) -> tuple[Hashes, NDArray[np.uint32], Weights]:
    """Where it is largest. What a macro or a loop repeats was written once."""
    order = np.argsort(-sizes, kind="stable")
    hashes, firsts = np.unique(found.hashes[order], return_index=True)
    return hashes, found.lines[order[firsts]], sizes[order[firsts]]
