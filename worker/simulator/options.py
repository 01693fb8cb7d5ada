"""What the judge may ask of the simulator, and its limits. Plain values, which cross to its process."""

from dataclasses import dataclass

from worker.engine import MAX_PRINTED, POISON

WORK = 100_000_000_000
"""For a case that has to be simulated. The unit is about one 32-bit addition in one lane."""
WORK_IF_OPTIONAL = 30_000_000_000
"""For the race check of a large case."""
THREAD_LIMIT = 250_000
"""Instructions of the optimised build, for one thread."""
MAX_THREADS = (1 << 31) - 1
MAX_BYTES = 640 << 20
"""Of data: all that a case may allocate, and the harness's buffers beside it."""


@dataclass(frozen=True)
class Room:
    data_bytes: int = MAX_BYTES
    printed_bytes: int = MAX_PRINTED
    """For each launch."""


USUAL_ROOM = Room()


@dataclass(frozen=True)
class Budget:
    work: int
    thread: int | None = None
    """Instructions for one thread."""


@dataclass(frozen=True)
class Options:
    checks_ordering: bool
    """Races and barriers. The optimiser moves accesses and copies barriers, so normally only under -G."""
    backwards: bool = False
    budget: Budget = Budget(WORK, THREAD_LIMIT)
    """Each launch spends of it, until the simulator is configured again."""
    profiles: bool = False
    launches: int | None = None
    """The most that a case may have, before it counts as over its budget."""
    poison: int = POISON
    checks_unfinished: bool = True
    """Otherwise a launch that is too big has no findings, which saves seconds of analysis."""
    threads: int = 1
    """How many of the operating system's threads the core may use. No result depends on it."""
