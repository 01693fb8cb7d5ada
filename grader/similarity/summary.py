"""A comparison from start to end in one process, as the command makes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.similarity.comparison import Comparison, Work
from grader.similarity.groups import connected
from worker.model.fingerprint import View
from worker.model.value import Value
from worker.service.fingerprinting import FingerprintJob


@dataclass(frozen=True)
class Entry:
    names: tuple[str, ...]
    """Its students, or what a source is called."""
    job: FingerprintJob
    work: Work
    """Its fingerprint is empty until it has been made."""


class NamedPair(Value):
    a: str
    b: str
    score: float
    flagged: bool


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


def summarise(entries: Sequence[Entry]) -> Summary:
    compared = [each for each in entries if each.job.kind != "base"]
    base = [each.work.fingerprint for each in entries if each.job.kind == "base"]
    comparison = Comparison([each.work for each in compared], base)
    pairs, sources = list[NamedPair](), list[NamedPair]()
    for pair in (found := comparison.pairs()):
        a, b = compared[pair.a], compared[pair.b]
        named = (NamedPair(a=x, b=y, score=pair.score, flagged=pair.flagged) for x in a.names for y in b.names)
        (sources if b.work.is_source else pairs).extend(named)
    linked = connected((compared[pair.a].names, compared[pair.b].names) for pair in found if pair.flagged)
    groups = [tuple(sorted(name for names in each for name in names)) for each in linked if len(each) > 2]
    prints = [(name, each.work.fingerprint, each.work.is_source) for each in entries for name in each.names]
    return Summary(
        pairs=tuple(pairs),
        sources=tuple(sources),
        groups=tuple(sorted(groups, key=len, reverse=True)),
        too_short=comparison.is_too_short,
        not_compiled=tuple(
            name for name, each, is_source in prints if each.views and View.PTX not in each.views and not is_source
        ),
        not_compared=tuple(NotCompared(name=name, reason=each.failure) for name, each, _ in prints if each.failure),
    )
