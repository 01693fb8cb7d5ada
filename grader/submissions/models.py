"""The tables of submissions and their runs. A run that is not done is the job: there is no other queue."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from sqlalchemy import BigInteger, ColumnElement, Double, ForeignKey, Index, LargeBinary, String, Text, false
from sqlalchemy.orm import InstrumentedAttribute, Mapped, mapped_column, relationship

from grader.accounts.models import Account, User
from grader.exercises.models import Exercise, StoredRevision, revision_key
from grader.exercises.teams import StoredTeam
from grader.handins.files import HandIn, HandInFile
from grader.storage.columns import Base, InCourse, JsonOf, by_value
from grader.submissions.marks import StoredMarks
from worker.model.findings import Code
from worker.model.report import Report, Verdict
from worker.model.value import Value


class RunKind(StrEnum):
    LIVE = "live"
    REGRADE = "regrade"
    DEMO = "demo"
    TIMING = "timing"
    """Grades nothing. It times a submission that has passed, and is then deleted."""
    SPEED = "speed"
    """The same, for a speed line."""
    RETIMING = "retiming"
    """The same, for a leader after the deadline."""


TIMINGS = (RunKind.TIMING, RunKind.SPEED, RunKind.RETIMING)
PRIORITIES = {
    RunKind.LIVE: 0,
    RunKind.REGRADE: 10,
    RunKind.DEMO: 10,
    RunKind.SPEED: 15,
    RunKind.RETIMING: 18,
    RunKind.TIMING: 20,
}
"""Lower goes first."""


class RunState(StrEnum):
    QUEUED = "queued"
    SENT = "sent"
    """Leased, but no worker has started it. People see it as queued."""
    RUNNING = "running"
    DONE = "done"


WAITING = (RunState.QUEUED, RunState.SENT)


class Ratios(Value):
    """A run's times for the leaderboards, as multiples of the solution's."""

    card: str
    by_line: dict[str, float]
    retiming: Literal["done", "failed"] | None = None


class Submission(InCourse, Base):
    __tablename__ = "submissions"
    __table_args__ = (Index(None, "user_id", "received_at"), Index(None, "exercise_id", "user_id"))

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    """The sender, or None for a team's whose sender is erased. `authors` says for whom it counts."""
    team_id: Mapped[int | None] = mapped_column(ForeignKey(StoredTeam.id), index=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"))
    received_at: Mapped[datetime]
    filename: Mapped[str | None] = mapped_column(String(255))
    """What was sent, such as a zip's name. None for text from the editor."""
    current_run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id", use_alter=True), index=True)
    """Null only inside the transaction that makes the submission and its first run."""
    practice: Mapped[bool] = mapped_column(default=False)
    """Sent with Run: it is graded on the visible cases alone, and has no part in attempts or grades."""
    refunded: Mapped[bool] = mapped_column(default=False)
    """Uses no attempt. Never unset, so that a regrade cannot take an attempt away."""
    decision: Mapped[str | None] = mapped_column(Text)
    """Why staff decided it by hand. Then `decided_score` stands in for any run's, and None there sets it aside."""
    decided_score: Mapped[float | None] = mapped_column(Double)

    user: Mapped[User | None] = relationship()
    exercise: Mapped[Exercise] = relationship()
    current_run: Mapped["Run"] = relationship(foreign_keys=current_run_id, post_update=True)
    marks: Mapped[StoredMarks | None] = relationship(viewonly=True)
    code: Mapped[list["SubmissionFile"]] = relationship(
        primaryjoin="and_(Submission.id == SubmissionFile.submission_id, ~SubmissionFile.is_document)",
        order_by="SubmissionFile.id",
        viewonly=True,
    )

    @property
    def sender(self) -> Account | None:
        return self.user.account if self.user else None

    @property
    def handin(self) -> HandIn:
        """Without its documents, which may be large."""
        return HandIn(tuple(HandInFile(each.name, each.path, each.data) for each in self.code), label=self.filename)


class Author(InCourse, Base):
    """One of the students whose work a team's submission is."""

    __tablename__ = "authors"

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    sent_alone: Mapped[bool]
    """They sent it before they joined the team."""
    after_closing: Mapped[bool]
    """A teammate sent it when the exercise had closed for them."""
    while_dropped: Mapped[bool]
    """They were not in the class then, so it is theirs only while they are."""


class SubmissionFile(InCourse, Base):
    """As it was sent. A submission's first row is the exercise's first file."""

    __tablename__ = "submission_files"

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), index=True)
    name: Mapped[str] = mapped_column(String(255))
    """What the exercise called it."""
    path: Mapped[str | None] = mapped_column(String(255))
    """Where it lay in the hand-in. None for text from the editor."""
    is_document: Mapped[bool]
    """It is for a line that staff mark, and no worker gets it."""
    data: Mapped[bytes] = mapped_column(LargeBinary)


class Run(InCourse, Base):
    __tablename__ = "runs"
    __table_args__ = (
        Index("ix_runs_queue", "state", "course_id", "priority", "turn", "id"),
        Index(None, "verdict", "course_id"),
        Index("ix_runs_results", "submission_id", "verdict", "score", "max_score", "untimed", "markable", "course_id"),
        revision_key(),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"))
    revision_hash: Mapped[str] = mapped_column(String(64))
    seed: Mapped[int] = mapped_column(BigInteger)

    kind: Mapped[RunKind] = mapped_column(by_value(RunKind), default=RunKind.LIVE, server_default="live")
    priority: Mapped[int] = mapped_column(default=lambda row: PRIORITIES[row.get_current_parameters()["kind"]])
    state: Mapped[RunState] = mapped_column(by_value(RunState), default=RunState.QUEUED)
    tries: Mapped[int] = mapped_column(default=0)
    needs_gpu: Mapped[bool] = mapped_column(default=False, server_default=false())
    """A worker with no card could not judge every case, so one with a card is to grade it."""
    timed_run_id: Mapped[int | None] = mapped_column(index=True)
    """For a timing, the run whose report it completes."""
    lease_token: Mapped[str | None] = mapped_column(String(32))
    lease_expires_at: Mapped[datetime | None]
    queued_at: Mapped[datetime]
    turn: Mapped[datetime | None] = mapped_column(default=lambda row: row.get_current_parameters()["queued_at"])
    """Its place in the queue: when it was queued, or later for one of many that a student has waiting."""
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    # Copied out of the report, so that a list of runs never reads one.
    verdict: Mapped[Verdict | None] = mapped_column(by_value(Verdict))
    score: Mapped[float | None] = mapped_column(Double)
    max_score: Mapped[float | None] = mapped_column(Double)
    untimed: Mapped[float] = mapped_column(Double, default=0, server_default="0")
    markable: Mapped[float] = mapped_column(Double, default=0, server_default="0")
    """What its pending lines are worth: those for speed, and those that staff mark."""
    ratios: Mapped[Ratios | None] = mapped_column(JsonOf(Ratios))
    codes: Mapped[str] = mapped_column(Text, default="")
    causes: Mapped[str] = mapped_column(Text, default="")
    """The codes of the findings that follow from no other."""
    engines: Mapped[str] = mapped_column(Text, default="")
    compiler: Mapped[str] = mapped_column(Text, default="")
    report: Mapped[Report | None] = mapped_column(JsonOf(Report), deferred=True)

    submission: Mapped[Submission] = relationship(foreign_keys=submission_id)
    revision: Mapped[StoredRevision] = relationship()

    def take(self, report: Report) -> None:
        self.report = report
        self.verdict, self.score, self.max_score = report.verdict, report.score, report.max_score
        self.untimed, self.markable = report.pending_points("speed"), report.pending_points("manual")
        self.codes = " ".join(sorted({finding.code for finding in report.findings}))
        self.causes = " ".join(sorted({root.code for root, _ in report.folded()}))
        self.engines, self.compiler = " and ".join(report.engines), report.compiler or ""

    @classmethod
    def queue_order(cls) -> tuple[InstrumentedAttribute[Any], ...]:
        return cls.priority, cls.turn, cls.id

    @classmethod
    def has_code(cls, code: Code) -> ColumnElement[bool]:
        return (" " + cls.codes + " ").contains(f" {code} ")
