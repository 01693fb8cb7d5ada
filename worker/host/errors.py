"""How a call fails, and how a case ends early."""

from dataclasses import dataclass
from enum import IntEnum

from worker.judge.engine import Ending
from worker.report.findings import Code, Finding, Severity


class Error(IntEnum):
    """The values of `cudaError_t`."""

    INVALID_VALUE = 1
    MEMORY_ALLOCATION = 2
    INVALID_PITCH_VALUE = 12
    INVALID_SYMBOL = 13
    INVALID_MEMCPY_DIRECTION = 21
    MISSING_CONFIGURATION = 52
    INVALID_DEVICE = 101
    INVALID_RESOURCE_HANDLE = 400
    HOST_MEMORY_ALREADY_REGISTERED = 712
    HOST_MEMORY_NOT_REGISTERED = 713

    @property
    def c_name(self) -> str:
        return "cudaError" + self.name.title().replace("_", "")


@dataclass
class Rejected(Exception):
    """CUDA would refuse this call. The program hears so, and goes on."""

    title: str
    message: str
    hint: str | None = None
    error: Error = Error.INVALID_VALUE
    related: tuple[int | None, ...] = ()
    attempt: object = None
    """What was tried, where it is no mistake if the program then tries again and succeeds."""


@dataclass
class Halt(Exception):
    """The case ends here. The finding, if there is one, is given the line of the call."""

    ending: Ending
    finding: Finding | None = None


def known_flags(flags: int, allowed: int) -> None:
    if flags & ~allowed:
        raise Rejected("these flags do not exist", f"The call does not know the flags {flags:#x}.")


def over_limit(title: str, message: str, hint: str) -> Halt:
    return Halt(Ending.ENDLESS, Finding(code=Code.TIME_LIMIT, title=title, message=message, hint=hint))


def lacking(what: str, instead: str = "") -> Halt:
    finding = Finding(
        code=Code.UNSUPPORTED,
        severity=Severity.NOTE,
        title=f"the grader lacks {what}",
        message=f"Your code uses {what}, which the grader cannot run. {instead}".strip(),
        hint="This is not a zero. Send a version that does without, or leave this one to staff.",
    )
    return Halt(Ending.UNSUPPORTED, finding)
