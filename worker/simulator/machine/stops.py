"""Why a launch ends early. The checkers turn these into findings."""

from dataclasses import dataclass
from typing import Literal

from worker.model.raw_findings import Fact
from worker.model.source import Location
from worker.simulator.machine.allocation import Allocation
from worker.simulator.machine.frames import Site
from worker.simulator.program.program import Stop

Problem = Literal["outside", "misaligned", "freed", "nowhere", "space", "read-only", "bad-free", "bad-call"]
TileProblem = Literal["partial-warp", "differs", "start", "stride"]


@dataclass
class TooBig(Stop):
    """The launch needs more work or memory than a simulation may have."""

    what: str


@dataclass
class BadAccess(Stop):
    problem: Problem
    site: Site
    thread: int
    address: int
    width: int = 0
    writing: bool = False
    allocation: Allocation | None = None
    offset: int = 0
    size: int = 0
    terms: tuple[tuple[int, int | None], ...] = ()
    """What the code added to a pointer to make the address, in order, each with the factor of its index if known."""


@dataclass
class BadFetch(Stop):
    site: Site
    thread: int
    kind: str
    facts: dict[str, Fact]
    """Of the finding."""


@dataclass
class MaskOmitsCaller(Stop):
    site: Site
    thread: int
    mask: int


@dataclass
class LanesNeverCome(Stop):
    site: Site
    thread: int
    mask: int
    missing: int
    elsewhere: Site
    """Where the first missing lane waits."""
    their_mask: int | None


@dataclass
class BadTile(Stop):
    """A tensor core's instruction is misused."""

    site: Site
    thread: int
    problem: TileProblem
    found: int
    """The lanes that are missing; whether it is the stride that differs; the start's remainder; or the stride."""
    bound: int
    """The lanes that the warp has, or else the alignment."""


@dataclass
class BarrierNeverFills(Stop):
    site: Site
    thread: int
    present: int
    expected: int
    elsewhere: Site | None
    """Where other threads of the block wait."""


@dataclass
class Endless(Stop):
    site: Site
    locations: tuple[Location, ...]
    """The loop's ends; none for recursion."""
    thread: int
    limit: int | None = None
    """The instructions that it outran; None where its state repeated, which proves it endless."""
    waiting: Site | None = None
    """Where other threads wait meanwhile."""


@dataclass
class GridDeadlock(Stop):
    site: Site
    locations: tuple[Location, ...]
    thread: int
    resident: int


@dataclass
class TooDeep(Stop):
    site: Site
    thread: int


@dataclass
class StackOverflow(Stop):
    site: Site
    thread: int


@dataclass
class Aborted(Stop):
    site: Site
    thread: int
    assertion: str | None
    """None for a trap."""
