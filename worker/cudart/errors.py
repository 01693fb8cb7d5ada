"""How a call fails, and how a case ends early."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

from worker.engine import Ending
from worker.model.findings import Code
from worker.model.raw_findings import RawFinding
from worker.model.source import Location


class Error(IntEnum):
    """The values of `cudaError_t`."""

    INVALID_VALUE = 1
    MEMORY_ALLOCATION = 2
    INVALID_PITCH_VALUE = 12
    INVALID_SYMBOL = 13
    INVALID_CHANNEL_DESCRIPTOR = 20
    INVALID_MEMCPY_DIRECTION = 21
    INVALID_FILTER_SETTING = 26
    INVALID_NORM_SETTING = 27
    MISSING_CONFIGURATION = 52
    INVALID_DEVICE = 101
    PEER_ACCESS_UNSUPPORTED = 217
    INVALID_RESOURCE_HANDLE = 400
    ILLEGAL_STATE = 401
    NOT_READY = 600
    ASSERT = 710
    HOST_MEMORY_ALREADY_REGISTERED = 712
    HOST_MEMORY_NOT_REGISTERED = 713
    COOPERATIVE_LAUNCH_TOO_LARGE = 720
    NOT_SUPPORTED = 801
    STREAM_CAPTURE_UNSUPPORTED = 900
    STREAM_CAPTURE_INVALIDATED = 901
    STREAM_CAPTURE_MERGE = 902
    STREAM_CAPTURE_UNMATCHED = 903
    STREAM_CAPTURE_UNJOINED = 904
    STREAM_CAPTURE_ISOLATION = 905
    STREAM_CAPTURE_IMPLICIT = 906
    CAPTURED_EVENT = 907
    STREAM_CAPTURE_WRONG_THREAD = 908
    GRAPH_EXEC_UPDATE_FAILURE = 910

    @property
    def c_name(self) -> str:
        return "cudaError" + self.name.title().replace("_", "")


class Rejected(Exception):
    """CUDA would refuse this call. The program hears so, and goes on."""

    def __init__(
        self,
        kind: str,
        *related: Location | None,
        error: Error = Error.INVALID_VALUE,
        attempt: object = None,
        **facts: Any,
    ) -> None:
        self.finding = RawFinding.of(kind, None, *related, error=error.c_name, **facts)
        self.error = error
        self.attempt = attempt
        """What was tried, where it is no mistake if the program then tries again and succeeds."""


@dataclass
class Declined(Exception):
    """The call fails, but is no mistake of its own: it asks a question, or follows from an earlier failure."""

    error: Error


class Postponed(Exception):
    """The call has to wait for a host function, and is made again once that has returned."""


@dataclass
class Halt(Exception):
    """The case ends here. The finding, if there is one, is given the line of the call."""

    ending: Ending
    finding: RawFinding | None = None

    @classmethod
    def because(cls, kind: str, *related: Location | None, **facts: Any) -> Self:
        finding = RawFinding.of(kind, None, *related, **facts)
        endings = {Code.TIME_LIMIT: Ending.ENDLESS, Code.UNSUPPORTED: Ending.UNSUPPORTED}
        return cls(endings.get(finding.code, Ending.FAULTED), finding)


def known_flags(flags: int, allowed: int) -> None:
    if flags & ~allowed:
        raise Rejected("api-error.flags", flags=flags)
