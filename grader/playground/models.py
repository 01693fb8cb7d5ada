"""The tables of the playground's programs and their runs. As for submissions, a run that is not done is the job."""

from datetime import datetime

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.columns import Base, InCourse, JsonOf, by_value
from grader.submissions.models import RunState
from worker.model.playground import PlaygroundJob
from worker.model.program import ProgramReport
from worker.model.value import Value


class Program(Value):
    """As it was typed."""

    source: str
    stdin: str = ""
    arguments: str = ""
    flags: str = ""


class StoredProgram(InCourse, Base):
    __tablename__ = "programs"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    title: Mapped[str] = mapped_column(String(100))
    saved_at: Mapped[datetime]
    content: Mapped[Program] = mapped_column(JsonOf(Program), deferred=True)


class ProgramRun(InCourse, Base):
    """A program keeps only its latest. An earlier one is emptied, and stays while it counts against a limit."""

    __tablename__ = "program_runs"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    program_id: Mapped[int | None] = mapped_column(ForeignKey("programs.id"), index=True)
    queued_at: Mapped[datetime]
    state: Mapped[RunState] = mapped_column(by_value(RunState), default=RunState.QUEUED, index=True)
    tries: Mapped[int] = mapped_column(default=0)
    lease_token: Mapped[str | None] = mapped_column(String(32))
    lease_expires_at: Mapped[datetime | None]
    job: Mapped[PlaygroundJob | None] = mapped_column(JsonOf(PlaygroundJob), deferred=True)
    report: Mapped[ProgramReport | None] = mapped_column(JsonOf(ProgramReport), deferred=True)
