"""What the grading process asks of the judge."""

from typing import Literal

from worker.exercise.settings import ExerciseSettings
from worker.model.builds import Builds
from worker.model.program import ProgramJob
from worker.model.raw_findings import RawFinding
from worker.model.report import TimelineStep
from worker.model.value import Value

FOR_A_RUNNER = b"card"
"""The judge's request for one."""
FOR_COSTS = b"costs"
"""Its request for those of the exercise's solution."""
FOR_OWN, FOR_REFERENCE, FOR_HOST_TIME = b"own", b"reference", b"host time"
"""While it times: whose host code to start from now on, and the processor time of the last that ended."""
Task = Literal["grade", "time", "measure"]
"""`time` is on the card, and `measure` counts the simulator's work."""


class JudgeRequest(Value):
    settings: ExerciseSettings
    harness: str
    data: dict[str, bytes] = {}
    seed: int
    simulate: bool
    practice: bool = False
    task: Task = "grade"
    builds: Builds
    reference: Builds | None = None
    """The solution's, to time beside the submission's."""
    final: bool = False
    """Time it at greater length."""


class ProgramRequest(Value):
    job: ProgramJob
    builds: Builds


class ProgramResult(Value):
    noticed: tuple[RawFinding, ...] = ()
    noticed_if_failed: tuple[RawFinding, ...] | None = None
    """In their place where the exit status is not 0, which shows that it did not get over a refused call."""
    has_exited: bool = False
    """The program has ended by itself, and was not stopped."""
    was_on_card: bool = False
    launches: int = 0
    checked_launches: int = 0
    timeline: tuple[TimelineStep, ...] = ()
    failure: str | None = None
