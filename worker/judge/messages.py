"""What passes between the grading process and the judge."""

from worker.compile.builds import Builds
from worker.exercise.settings import Count, ExerciseSettings
from worker.report.causes import Noticed
from worker.report.model import CaseResult
from worker.value import Value


class Brief(Value):
    settings: ExerciseSettings
    harness: str
    seed: int
    simulate: bool
    practice: bool = False
    builds: Builds


class Judged(Value):
    noticed: tuple[Noticed, ...] = ()
    cases: tuple[CaseResult, ...] = ()
    counts: tuple[dict[Count, int], ...] = ()
    """For each case."""
    failure: str | None = None
    """Why we could not judge."""
