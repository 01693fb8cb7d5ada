"""The race checker against the model. RACE_TRACES sets the number of traces."""

import os
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from tests.worker.simulator.races import traces
from tests.worker.simulator.races.model import BLOCK, Fence, Meeting, Model, Touch
from worker.simulator.checkers.races import replay
from worker.simulator.checkers.races import trace as logging
from worker.simulator.checkers.races.hazards import find_hazards
from worker.simulator.program.shape import Shape
from worker.simulator.program.steps import AccessKind

TRACES = int(os.environ.get("RACE_TRACES", "1500"))
STRENGTHS = {"read": "plain", "write": "plain", "poll": "volatile", "volatile-write": "volatile"}


def record(time, touch):
    threads, strength = sorted(touch.offsets), STRENGTHS.get(touch.kind, "atomic")
    kind = AccessKind(touch.reads, touch.writes, strength, touch.releases, touch.block_scope)
    stored = np.frombuffer(bytes([touch.value] * touch.width), f"u{touch.width}")
    values = (stored,) if touch.writes and not touch.reads else ()
    positions = np.array([touch.offsets[thread] for thread in threads])
    return logging.Record(time, kind, np.array(threads), positions, touch.width, values, *[touch.observes] * 2)


def checker_races(events, backwards):
    trace = logging.Trace(Shape((2, 1, 1), (BLOCK, 1, 1)), backwards=backwards)
    for time, event in enumerate(events, 1):
        if isinstance(event, Touch):
            trace.access(event.variable, record(time, event))
        elif isinstance(event, Fence):
            trace.fence(time, np.array([event.thread]), event.block_scope)
        elif event.whole_blocks:
            trace.barrier(time, np.unique(np.array(event.threads) // BLOCK))
            if event.threads == traces.THREADS:
                trace.settle("shared")
        else:
            mask = sum(1 << thread % 32 for thread in event.threads)
            trace.warp_barrier(time, np.array(event.threads), np.array([mask], np.uint32))
    found, complete = find_hazards(trace)
    assert complete
    return {
        (*((table.times[n], table.threads[n]) for n in (a, b)), (key, table.cells[a] * unit + byte)): harmless
        for key, unit, table, *pairs in found
        for a, b, harmless in zip(*pairs, strict=True)
        for byte in range(unit)
    }


def worst(races):
    """For each byte with a race, whether all of its races are harmless."""
    return {byte: all(harmless for (*_, at), harmless in races.items() if at == byte) for *_, byte in races}


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.slow
def test_the_checker_finds_the_racing_bytes_and_only_real_races(backwards, monkeypatch):
    for seed in range(TRACES):
        # Half the time, what only a large launch would need: sifting at barriers, and a replay in several passes.
        monkeypatch.setattr(logging, "_WORTH_SIFTING", 1000 * (seed % 2))
        monkeypatch.setattr(replay, "_BITS_A_PASS", 2 + 1000 * (seed % 2))
        events = traces.trace(seed, backwards=backwards)
        real, found = Model(events).races(), checker_races(events, backwards)
        told = f"seed {seed}:\n" + "\n".join(map(str, enumerate(events, 1)))
        assert found.keys() <= real.keys(), told
        assert worst(found) == worst(real), told


@pytest.mark.exhaustive
@pytest.mark.slow
def test_every_kind_of_ordering_decides_some_traces():
    """Or the comparison would prove little."""
    weakened = {
        "barriers": lambda e: None if isinstance(e, Meeting) and e.whole_blocks else e,
        "warp barriers": lambda e: None if isinstance(e, Meeting) and not e.whole_blocks else e,
        "the scope of fences": lambda e: replace(e, block_scope=True) if isinstance(e, Fence) else e,
        "releases": lambda e: replace(e, releases=False) if isinstance(e, Touch) else e,
        "observing": lambda e: replace(e, observes=False) if isinstance(e, Touch) else e,
        "values": lambda e: replace(e, value=1) if isinstance(e, Touch) else e,
    }
    decided = Counter()
    for seed in range(1000):
        events = traces.trace(seed, backwards=False)
        verdict = worst(Model(events).races())
        decided["no race"] += not verdict
        for name, weaken in weakened.items():
            decided[name] += worst(Model(list(filter(None, map(weaken, events)))).races()) != verdict
    assert min(decided.values()) >= 10, decided
