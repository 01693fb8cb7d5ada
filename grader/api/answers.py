"""What the API answers. A field may be added, but never changed: programs read these."""

from datetime import datetime
from typing import Literal

from pydantic import ConfigDict

from worker.model.report import Report, Verdict
from worker.model.value import Value

State = Literal["queued", "running", "done"]
RESENT_HEADER = "Idempotent-Replayed"


class _Answer(Value):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Problem(_Answer):
    message: str


class Accepted(_Answer):
    id: int
    files: tuple[str, ...] = ()
    """The paths of the source files that were taken. Absent where one source file was sent, as it is."""
    left_out: tuple[str, ...] = ()
    """The source files of the hand-in that the exercise does not take. Present only if there are some."""


class Decision(_Answer):
    """What staff made of a submission that the grader gave no score. It stands in for the verdict and the score."""

    score: float | None
    """Before any late penalty. Null where they set the submission aside, and gave its attempt back."""
    reason: str


class Result(_Answer):
    id: int
    state: State
    report: Report | None
    """Null until the state is `done`."""
    decision: Decision | None = None
    """Present only once staff have decided the submission."""


class Submission(_Answer):
    id: int
    exercise: str
    received_at: datetime
    filename: str | None
    state: State
    verdict: Verdict | None
    score: float | None
    """Before any late penalty. Null while it waits, and for `error` and `needs-review` until staff give one."""
    max_score: float | None
    days_late: int
    uses_attempt: bool
    points: float | None
    """What it is worth if it is the one that counts: the score after any late penalty."""
    decision: Decision | None
    provisional: bool = False
    """Its score lacks a line that has yet to be timed, or marked and released."""
    marks: float | None = None
    """The part of its score that staff gave on the lines that they mark, once that is released."""
    sender: str | None = None
    """The login of whoever sent it: the caller's, a teammate's, or `(erased)`."""


class Grade(_Answer):
    points: float | None
    """After any late penalty. Null where there is no grade yet."""
    max_points: float
    submission: int | None
    """The one that counts. Null where staff set the grade by hand."""
    provisional: bool
    """A submission that has no score yet could change it, or one that waits for its marks or its timing."""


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
    graded: bool = True
    """False for a practice exercise, which is scored but is in no total."""
    team_size: int = 1
    """The most students who may work as one."""
    team: tuple[str, ...] = ()
    """The logins of the caller's team, with their own. The attempts are the team's, and the grade is the caller's."""


class ExerciseInFull(Exercise):
    statement: str
    """Markdown."""
    starter: str
    """The first of `starter_files`."""
    starter_files: dict[str, str] = {}
    provided: dict[str, str] = {}
    """The text files that the code is built with, by name."""
    submit: tuple[str, ...] = ()
    """The names and patterns of the source files that are taken from a hand-in."""
    documents: tuple[str, ...] = ()
    """The names of the PDFs and texts that are handed in with the code."""
    costs: list[str]
    """What a new submission would cost the caller now, in sentences: lateness, an attempt, a grade at stake."""
