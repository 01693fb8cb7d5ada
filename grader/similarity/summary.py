"""A comparison from start to end in one process, as the command makes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from grader.similarity.comparison import Comparison, Work
from grader.similarity.groups import connected
from worker.model.fingerprint import View
from worker.model.value import Value
from worker.service.fingerprinting import FingerprintJob


class Name(NamedTuple):
    text: str
    id: str | None = None
    """Only where another student has the same name."""

    def __str__(self) -> str:
        return self.text if self.id is None else f"{self.text} ({self.id})"


@dataclass(frozen=True)
class Entry:
    names: tuple[Name, ...]
    """Its students, or what a source is called."""
    job: FingerprintJob
    work: Work
    """Its fingerprint is empty until it has been made."""


class NamedPair(Value):
    a: str
    b: str
    score: float
    flagged: bool
    a_id: str | None = None
    b_id: str | None = None


class NotCompared(Value):
    name: str
    reason: str


class Summary(Value):
    pairs: tuple[NamedPair, ...]
    sources: tuple[NamedPair, ...]
    """Here `b` is the solution, a file, or a student of an earlier term."""
    groups: tuple[tuple[str, ...], ...]
    too_short: bool
    not_compiled: tuple[str, ...]
    not_compared: tuple[NotCompared, ...]


def summarise(entries: Sequence[Entry], left_out: Sequence[NotCompared] = ()) -> Summary:
    """`left_out` are the students who have no entry."""
    compared = [each for each in entries if each.job.kind != "base"]
    base = [each.work.fingerprint for each in entries if each.job.kind == "base"]
    comparison = Comparison([each.work for each in compared], base)
    # Someone who has left a team has work under two sets of authors. Their closest pair comes first, and stays.
    pairs: dict[frozenset[Name], NamedPair] = {}
    sources: dict[frozenset[Name], NamedPair] = {}
    for pair in (found := comparison.pairs()):
        a, b = compared[pair.a], compared[pair.b]
        for x, y in product(a.names, b.names):
            named = NamedPair(a=x.text, b=y.text, score=pair.score, flagged=pair.flagged, a_id=x.id, b_id=y.id)
            (sources if b.work.is_source else pairs).setdefault(frozenset((x, y)), named)
    linked = connected((compared[pair.a].names, compared[pair.b].names) for pair in found if pair.flagged)
    groups = [tuple(sorted({str(name) for names in each for name in names})) for each in linked if len(each) > 2]
    prints = [(str(name), each.work.fingerprint, each.work.is_source) for each in entries for name in each.names]
    uncompiled = (
        name for name, each, is_source in prints if each.views and View.PTX not in each.views and not is_source
    )
    unread = (NotCompared(name=name, reason=each.failure) for name, each, _ in prints if each.failure)
    return Summary(
        pairs=tuple(pairs.values()),
        sources=tuple(sources.values()),
        groups=tuple(sorted(groups, key=len, reverse=True)),
        too_short=comparison.is_too_short,
        not_compiled=tuple(dict.fromkeys(uncompiled)),
        not_compared=(*left_out, *unread),
    )
