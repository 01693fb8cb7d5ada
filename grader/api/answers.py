"""What the API answers. A field may be added, but never changed: programs read these."""

from datetime import datetime
from typing import Literal

from pydantic import ConfigDict

from worker.report.model import Report, Verdict
from worker.value import Value

State = Literal["queued", "running", "done"]


class _Answer(Value):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Problem(_Answer):
    message: str


class Accepted(_Answer):
    id: int


class Result(_Answer):
    id: int
    state: State
    report: Report | None
    """Null until the state is `done`."""


class Submission(_Answer):
    id: int
    exercise: str
    received_at: datetime
    filename: str | None
    state: State
    verdict: Verdict | None
    score: float | None
    """Before any late penalty. Null while it waits, and for `error` and `needs-review`."""
    max_score: float | None
    days_late: int
    uses_attempt: bool


class Grade(_Answer):
    points: float | None
    """After any late penalty. Null where there is no grade yet."""
    max_points: float
    submission: int | None
    """The one that counts. Null where staff set the grade by hand."""
    provisional: bool
    """A submission that has no score yet could change it."""


class Exercise(_Answer):
    """Times are the caller's own, with any extension. A deadline includes its whole minute."""

    slug: str
    title: str
    summary: str
    phase: Literal["draft", "upcoming", "open", "late", "closed"]
    opens: datetime | None
    due: datetime | None
    closes: datetime | None
    late_penalty: float
    """Per cent of the score, for each day begun."""
    counts: Literal["best", "last"]
    attempts_used: int
    attempts_allowed: int | None
    grade: Grade


class ExerciseInFull(Exercise):
    statement: str
    """Markdown."""
    starter: str
