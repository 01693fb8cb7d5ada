"""What the judge answers, before it is scored, and where a job's time went."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

from worker.model.profile import Profile
from worker.model.raw_findings import RawFinding
from worker.model.report import CaseResult
from worker.model.timing import Compared
from worker.model.value import Value


class Stage(StrEnum):
    COMPILE = "compile"
    SIMULATE = "simulate"
    GPU = "gpu"


@contextmanager
def clocked(stage: Stage, seconds: dict[Stage, float]) -> Iterator[None]:
    began = time.monotonic()
    yield
    seconds[stage] = time.monotonic() - began


class SolutionCosts(Value):
    """What an exercise's own solution takes on the simulator. Cases go by their names."""

    work: dict[str, int] = {}
    """Of each case that it finishes."""
    beyond_simulator: tuple[str, ...] = ()
    beyond_every_engine: tuple[str, ...] = ()
    """Those of them that a card cannot be given either."""


class JudgeResult(Value):
    noticed: tuple[RawFinding, ...] = ()
    cases: tuple[CaseResult, ...] = ()
    profiles: tuple[Profile, ...] = ()
    data_read: tuple[str, ...] = ()
    """The files of `data/` that the harness asked for."""
    lax_cases: tuple[str, ...] = ()
    """Those in which outputs of nothing but zeros would be right."""
    costs: SolutionCosts | None = None
    """Where they were measured, or a case was big enough to ask for them."""
    times: dict[int, Compared] = {}
    """By the position of each case that was timed."""
    failure: str | None = None
    """Why we could not judge."""
    failure_for_staff: str | None = None
    seconds: dict[Stage, float] = {}
    """On the clock. They stay out of the report, which is the same every time."""
