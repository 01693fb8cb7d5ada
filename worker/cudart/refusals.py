"""Calls that fail for want of memory or of a feature, in a program that looks at the error.

Whether they fail depends on the machine, so a correct program may try them and go another way. Such a failure is an
error only where the program then goes wrong in a way that it could explain.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from worker.model.findings import Code
from worker.model.raw_findings import RawFinding

_DEPEND_ON_THE_MACHINE = {
    *("device-memory", "host-memory", "too-much-pinned"),
    *("device", "no-peer", "attribute"),
    *("shared-attribute", "dynamic-shared", "cooperative-grid", "blocks-do-not-fit"),
    # These ask what kind of memory a pointer has, or give advice that only some kinds take.
    *("pinned-already", "not-pinned", "not-managed"),
}
_CONSEQUENCES = (
    *(Code.API_ERROR, Code.HOST_CRASH, Code.OUT_OF_BOUNDS, Code.HOST_POINTER_ON_DEVICE, Code.UNINITIALIZED_READ),
    *(Code.WRONG_OUTPUT, Code.OUTPUT_NOT_WRITTEN, Code.COMPUTED_ON_HOST),
)
_LEAVE_WORK_UNDONE = ("api-error.dynamic-shared", "api-error.cooperative-grid")


def depends_on_the_machine(finding: RawFinding) -> bool:
    """A negative size is a mistake on any."""
    size = finding.facts.get("size", 0)
    return (
        finding.kind.removeprefix("api-error.") in _DEPEND_ON_THE_MACHINE and isinstance(size, int) and size < 1 << 62
    )


@dataclass
class Refusal:
    finding: RawFinding
    launches: int
    """Those before it."""
    is_read: bool = False


@dataclass
class PastLimit:
    """An allocation of `run` that only our limit has refused."""

    finding: RawFinding
    launches: int
    noticed: list[RawFinding]
    """Like the launches, those before it."""
    was_tried_again: bool = False
    """With success, on its line."""


class Refusals:
    def __init__(self) -> None:
        self._by_key: dict[object, Refusal] = {}
        self._last: dict[int, Refusal] = {}
        """By thread, the one that is its last error."""

    def add(self, key: object, thread: int, refusal: Refusal) -> None:
        """`key` is the finding's in the journal."""
        self._last[thread] = refusal
        if key not in self._by_key or self._by_key[key].is_read:
            self._by_key[key] = refusal

    def replace_last_error(self, thread: int) -> None:
        self._last.pop(thread, None)

    def read_last_error(self, thread: int) -> None:
        if refusal := self._last.get(thread):
            refusal.is_read = True

    def handled(self, launches: int) -> set[object]:
        """The keys of those that the program has read. After a refused launch it must also have made another."""
        return {
            key
            for key, each in self._by_key.items()
            if each.is_read and (each.finding.kind not in _LEAVE_WORK_UNDONE or launches > each.launches)
        }


def could_follow(noticed: Iterable[RawFinding]) -> bool:
    """Whether any of these is what a program meets when it goes on without what it was refused."""
    return any(each.is_error and each.code in _CONSEQUENCES for each in noticed)
