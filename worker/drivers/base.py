"""What every way of running a case offers, and what a run leaves behind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

from worker.cudart.experiment import Boundary, Experiment
from worker.cudart.usage import Usage
from worker.drivers.arguments import Argument
from worker.engine import Buffer, Contents, Dim3, Ending, Engine, Outcome
from worker.model.errors import ExerciseError
from worker.model.raw_findings import RawFinding
from worker.model.report import Mismatch, TimelineStep
from worker.model.source import Location
from worker.ptx.debug_info import Type


@dataclass
class RunResult:
    """Of one case on one engine."""

    ending: Ending = Ending.FINISHED
    noticed: list[RawFinding] = field(default_factory=list)
    printed: str = ""
    timeline: tuple[TimelineStep, ...] = ()
    runs: int = 0
    """How often the harness ran the student's code."""
    bytes_placed: int = 0
    longest_thread: int = 0
    work: int = 0
    given: list[NDArray[Any]] = field(default_factory=list)
    """What the harness's buffers started with."""

    compared: list[tuple[NDArray[Any], NDArray[Any], NDArray[Any]]] = field(default_factory=list)
    """What was received, what was expected, and the tolerance."""
    mismatches: list[Mismatch] = field(default_factory=list)
    bytes_compared: int = 0
    is_right: bool = True
    would_take_zeros: bool = True

    left_to_host: RawFinding | None = None
    """That the kernels hardly read the input. Whether it matters depends on the size of the case."""
    boundary: Boundary = field(default_factory=lambda: Boundary(Experiment()))
    usage: Usage | None = None
    is_of_program: bool = False
    """Then what it was given is not known, only that it came in files or text."""
    expected_hash: int | None = None
    """Of all that the harness expects of a program."""
    host_output_bytes: int = 0
    """Where every output lies on the host."""
    fetched_garbage: dict[Location | None, list[RawFinding]] = field(default_factory=dict)


class Exited(NamedTuple):
    """What a program leaves behind."""

    stdout: bytes
    stderr: bytes
    status: int
    files: dict[str, bytes]


class Driver:
    """Runs the student's code for one case. What the harness asks for and a driver lacks is the exercise's fault."""

    uses: str
    """The method by which the harness runs the student's code."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        return self.engine.allocate(buffer, data)

    def allocate_on_host(self, buffer: Buffer, data: bytes | None) -> int:
        raise ExerciseError("host=True is for host code, and the signature is a kernel's")

    def read(self, address: int, size: int) -> Contents:
        return self.engine.read(address, size)

    def holds(self, address: int, data: bytes) -> bool:
        return self.read(address, len(data)).data == data

    def launch(
        self, arguments: Sequence[Argument], grid: Dim3, block: Dim3, shared_bytes: int, *, is_cooperative: bool
    ) -> Outcome:
        raise NotImplementedError

    def call(self, arguments: Sequence[Argument], result: Type | None) -> tuple[Outcome, bytes]:
        """With the bytes of what it returns."""
        raise NotImplementedError

    def run(self, arguments: Sequence[str], stdin: bytes, files: dict[str, bytes]) -> tuple[Outcome, Exited | None]:
        raise NotImplementedError

    def finish(self, result: RunResult) -> None:
        """Adds what shows only once the harness is done."""

    def close(self) -> None:
        """Called however the case ends."""


StartDriver = Callable[[Engine, Experiment], Driver]
