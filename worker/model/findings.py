"""What can be wrong with a submission."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from worker.model.value import Value


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Code(StrEnum):
    """In the order in which they are reported: causes before the codes that they tend to bring about."""

    COMPILE_ERROR = "compile-error"
    MISSING_KERNEL = "missing-kernel"
    WRONG_SIGNATURE = "wrong-signature"
    API_ERROR = "api-error"
    BARRIER_DIVERGENCE = "barrier-divergence"
    WARP_MASK = "warp-mask"
    DATA_RACE = "data-race"
    WARP_RACE = "warp-race"
    STREAM_RACE = "stream-race"
    ORDER_DEPENDENT = "order-dependent"
    UNINITIALIZED_READ = "uninitialized-read"
    OUT_OF_BOUNDS = "out-of-bounds"
    MISALIGNED_ACCESS = "misaligned-access"
    ASSERTION_FAILED = "assertion-failed"
    GRID_DEADLOCK = "grid-deadlock"
    TIME_LIMIT = "time-limit"
    HOST_POINTER_ON_DEVICE = "host-pointer-on-device"
    DEVICE_POINTER_ON_HOST = "device-pointer-on-host"
    HOST_CRASH = "host-crash"
    INPUT_MODIFIED = "input-modified"
    OUTPUT_NOT_WRITTEN = "output-not-written"
    WRONG_OUTPUT = "wrong-output"
    COMPUTED_ON_HOST = "computed-on-host"
    SAME_VALUE_RACE = "same-value-race"
    MEMORY_LEAK = "memory-leak"
    COMPILER_WARNING = "compiler-warning"
    UNSUPPORTED = "unsupported"
    NOT_SIMULATED = "not-simulated"
    EFFICIENCY = "efficiency"
    GRADER_ERROR = "grader-error"


class RaceAccess(Value):
    """One thread's side of a race, with the barriers on either side of it."""

    kind: Literal["read", "write", "atomic"]
    file: str | None = None
    line: int | None
    block: tuple[int, int, int]
    thread: tuple[int, int, int]
    barrier_before: int | None = None
    barrier_after: int | None = None


class Race(Value):
    """What a picture of a race needs. `first` ran first in the simulated schedule."""

    element: str
    hazard: Literal["read after write", "write after read", "write after write"]
    first: RaceAccess
    second: RaceAccess


class StreamOperation(Value):
    """One side of a race between streams, or between a stream and the host."""

    what: str
    """Such as "the copy", "the host" or a kernel's name."""
    does: Literal["read", "write", "atomic"]
    file: str | None
    line: int | None
    stream: str | None
    """As the timeline calls it. None for the host."""
    step: int
    """Its number in the timeline."""


class Party(Value):
    """Where some threads of a block ended up when they should all have been at one barrier."""

    state: Literal["waiting", "exited"]
    file: str | None = None
    line: int | None
    count: int
    thread: tuple[int, int, int]


class Finding(Value):
    code: Code
    severity: Severity = Severity.ERROR
    file: str | None = None
    """Of its line: within the hand-in, or as the command of a whole program names it."""
    line: int | None = None
    related_lines: tuple[int, ...] = ()
    """In the same file."""
    title: str
    message: str
    hint: str | None = None
    case: str | None = None
    """The name of the case that showed it."""
    caused_by: int | None = None
    """The position in the report of the finding that this one follows from; shown folded under it."""
    race: Race | None = None
    parties: tuple[Party, ...] = ()
    operations: tuple[StreamOperation, ...] = ()
    """The earlier and the later."""
    variable: str | None = None
    """The name of the variable or buffer that it is about."""
    for_staff: str | None = None
    """For a hidden case: the message with the particulars that students do not get."""


def folded(findings: Sequence[Finding]) -> list[tuple[Finding, list[Finding]]]:
    """Each root cause with its consequences."""
    return [
        (root, [finding for finding in findings if finding.caused_by == position])
        for position, root in enumerate(findings)
        if root.caused_by is None
    ]
