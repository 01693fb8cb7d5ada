"""What the compiler makes of a submission."""

from pathlib import Path

from worker.model.raw_findings import RawFinding
from worker.model.value import Value


class HostBuild(Value):
    program: Path
    calls: tuple[str, ...]
    """The name behind each number that the program sends."""
    static_shared: dict[str, int]
    """Bytes, by kernel."""
    sources: dict[str, str]
    cudart: Path
    architecture: int
    has_our_code: bool
    """Some of the exercise's own source files are linked with the student's."""
    has_our_main: bool
    """The exercise supplies `main`, and the student's code must return to it."""

    @property
    def has_host_functions(self) -> bool:
        """Whether a stream or a graph may run one, which takes a thread."""
        return any(word in call for call in self.calls for word in ("HostFunc", "AddCallback", "HostNode", "AddNode"))


class Builds(Value):
    files: tuple[str, ...]
    """The student's."""
    checked: str
    """PTX under -G: every access that the student wrote, with names and types."""
    optimised: str
    """The PTX that a card would run."""
    cubin: bytes | None
    host: HostBuild | None = None
    aliases: dict[str, str] = {}
    """The names that the exercise gives to types, which its signature may use."""
    warnings: tuple[RawFinding, ...]
