"""A finding before it has words: its kind, locations and facts. `judge/messages/` has the words for each kind."""

from enum import StrEnum
from typing import Any, Self

from worker.model.findings import Code, Party, Race, Severity, StreamOperation
from worker.model.source import Location
from worker.model.value import Value

AFTERWARDS = 1 << 62
"""The time of what shows only once a case is over."""
_SEVERITIES = {
    **dict.fromkeys((Code.SAME_VALUE_RACE, Code.MEMORY_LEAK, Code.COMPILER_WARNING), Severity.WARNING),
    **dict.fromkeys((Code.UNSUPPORTED, Code.NOT_SIMULATED, Code.EFFICIENCY), Severity.NOTE),
}


class Variable(Value):
    """A variable or a buffer. One with no name is known by the line that allocates it, or else by its space."""

    name: str
    location: Location | None = None
    space: str = ""

    @classmethod
    def allocated(cls, name: str, location: Location | None) -> Self:
        return cls(name=name, location=None if name else location)

    def __str__(self) -> str:
        if self.name or self.space:
            return f"`{self.name}`" if self.name else f"{self.space} memory"
        return f"the memory allocated {f'on line {self.location.line}' if self.location else 'elsewhere'}"


class Element(Value):
    variable: Variable
    offset: int
    path: str | None = None
    """Such as `[3][7].x`, where the variable's type is known."""

    def __str__(self) -> str:
        return f"byte {self.offset} of {self.variable}" if self.path is None else f"`{self.variable.name}{self.path}`"


class Thread(Value):
    """Its indices have as many axes as the launch uses."""

    thread: tuple[int, ...]
    block: tuple[int, ...] | None = None

    def __str__(self) -> str:
        thread, block = (index[0] if index and len(index) == 1 else index for index in (self.thread, self.block))
        return f"thread {thread}" if block is None else f"thread {thread} of block {block}"


Fact = bool | int | str | Thread | Element | Variable | Location | tuple[str, ...] | None
"""Numbers, threads and elements may come from a case's data."""


class Reach(StrEnum):
    """How far an undefined value was seen to go."""

    OUTPUT = "output"
    CONTROL = "control"
    """It decided a branch or an address."""
    STOP = "stop"
    """That very branch or address stopped the launch."""


class Diagnosis(Value):
    """A mistake on another line that explains a finding."""

    kind: str
    location: Location | None
    facts: dict[str, Fact] = {}
    is_certain: bool = False
    """Then the finding is put on this line. Otherwise only its hint changes."""


class RawFinding(Value):
    kind: str
    """Its code, a dot, and the name of its message."""
    severity: Severity
    location: Location | None = None
    related: tuple[Location, ...] = ()
    ends: tuple[Location | None, ...] = ()
    """The other side of a race or of a barrier. Findings that share one are the same mistake."""
    subject: Variable | None = None
    facts: dict[str, Fact] = {}
    race: Race | None = None
    parties: tuple[Party, ...] = ()
    operations: tuple[StreamOperation, ...] = ()
    diagnosis: Diagnosis | None = None
    reach: frozenset[Reach] = frozenset()
    time: int = AFTERWARDS
    """When in the case it showed."""
    since: int | None = None
    """When it began, if that was earlier: a race's first access."""
    case: str | None = None
    hidden: bool = False

    @classmethod
    def of(cls, kind: str, location: Location | None = None, /, *related: Location | None, **details: Any) -> Self:
        """Details that name no field are facts."""
        fields = {name: details.pop(name) for name in list(details) if name in cls.model_fields}
        fields.setdefault("severity", _SEVERITIES.get(Code(kind.partition(".")[0]), Severity.ERROR))
        return cls(kind=kind, facts=details, **fields).placed(location, *related)

    @property
    def code(self) -> Code:
        return Code(self.kind.partition(".")[0])

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def given(self, **facts: Fact) -> Self:
        return self.but(facts=self.facts | facts)

    def placed(self, location: Location | None, *related: Location | None) -> Self:
        return self.but(
            location=location, related=tuple(each for each in dict.fromkeys(related) if each and each != location)
        )

    def diagnosed(self, diagnosis: Diagnosis) -> Self:
        location = diagnosis.location if diagnosis.is_certain else self.location or diagnosis.location
        explained = self.but(diagnosis=diagnosis).given(seen_line=self.location)
        return explained.placed(location, self.location, diagnosis.location, *self.related)


def in_bytes(size: int) -> str:
    """A `size_t` with its top bit set was a negative number."""
    signed = size - (1 << 64) * (size >= 1 << 63)
    return f"{signed:,} byte{'s' * (size != 1)}"
