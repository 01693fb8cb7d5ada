"""The report. It is stored as JSON, so a field may be added with a default but never changed."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, Self

from pydantic import JsonValue

from worker import __version__
from worker.model.findings import Code, Finding, folded
from worker.model.profile import Profile
from worker.model.timing import Timing
from worker.model.value import Value

_ABOUT_CONTENTS = (Code.WRONG_OUTPUT, Code.OUTPUT_NOT_WRITTEN, Code.INPUT_MODIFIED)


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    COMPILE_ERROR = "compile-error"
    NEEDS_REVIEW = "needs-review"
    ERROR = "error"


class EngineName(StrEnum):
    SIM = "sim"
    GPU = "gpu"


class CaseStatus(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    STOPPED = "stopped"
    """The kernel faulted or outran its limit."""
    NOT_RUN = "not-run"
    """Grading ended earlier, or the code was too slow to finish it. It counts against the output points."""
    SKIPPED = "skipped"
    """No engine here could run it, or it is full-size and a smaller case has failed. It does not count."""


class Difference(Value):
    index: str
    expected: str
    received: str | None
    """None where the element was never written."""


class Mismatch(Value):
    """How one buffer differs from what it should hold."""

    buffer: str
    size: int
    wrong: int
    unwritten: int
    first: tuple[Difference, ...] = ()
    stride: int = 1
    strip: tuple[tuple[int, int], ...] = ()
    """How many are wrong and how many unwritten, in each `stride` elements in memory order."""


class TimelineStep(Value):
    """One thing that host code asked of CUDA. With no `call`, it stands for some that are left out."""

    line: int | None = None
    call: str = ""
    detail: str = ""
    error: str | None = None
    file: str | None = None
    number: int | None = None
    """It rises from step to step."""
    stream: str | None = None
    """Such as "default stream" or "stream 2". None for what only the host does."""
    is_wait: bool = False
    """The host waits here: for `stream`, for `waits_for`, or else for everything."""
    waits_for: tuple[int, ...] = ()
    """The numbers of an event's record, or of a node's dependencies. They may be among the steps left out."""


class CaseResult(Value):
    name: str
    hidden: bool
    status: CaseStatus
    params: dict[str, JsonValue] = {}
    engines: tuple[EngineName, ...] = ()
    failed_on: EngineName | None = None
    """The first engine on which it was wrong or stopped."""
    needs_gpu: bool = False
    """The simulator could not judge it, and the verdict may be another on a worker with a card."""
    note: str | None = None
    mismatches: tuple[Mismatch, ...] = ()
    printed: str = ""
    timeline: tuple[TimelineStep, ...] = ()

    def for_student(self) -> Self:
        if not self.hidden:
            return self
        return self.model_copy(update={"params": {}, "mismatches": (), "printed": "", "timeline": ()})


class RubricLine(Value):
    name: str
    points: float
    max_points: float
    detail: str
    kind: Literal["automatic", "speed", "manual"] = "automatic"
    pending: bool = False
    """It has yet to be timed or marked, so its points may still come."""


class Report(Value):
    format: Literal[1] = 1
    exercise: str
    revision: str
    verdict: Verdict
    score: float | None
    max_score: float
    provisional: bool = False
    """A line of the rubric is pending, and the score is that of the others."""
    practice: bool = False
    """Only the visible cases were tried, so there is no score."""
    engines: tuple[EngineName, ...] = ()
    card: str | None = None
    compiler: str | None = None
    warpgrade: str = __version__
    rubric: tuple[RubricLine, ...] = ()
    findings: tuple[Finding, ...] = ()
    cases: tuple[CaseResult, ...] = ()
    profile: Profile | None = None
    """Of a visible case."""
    timing: Timing | None = None
    """Added after the verdict, if at all."""

    def for_student(self) -> Self:
        """The report without the data and output of hidden cases."""
        findings = tuple(finding.model_copy(update={"for_staff": None}) for finding in self.findings)
        return self.model_copy(update={"cases": tuple(case.for_student() for case in self.cases), "findings": findings})

    def pending_points(self, kind: str | None = None) -> float:
        """The most that its pending lines, or those of one kind, may still earn."""
        return sum(line.max_points for line in self.rubric if line.pending and kind in (None, line.kind))

    @property
    def has_lost_no_points(self) -> bool:
        return self.score is not None and round(self.score + self.pending_points() - self.max_score, 2) == 0

    def with_rubric(self, lines: Sequence[RubricLine]) -> Self:
        """The score follows, if there is one."""
        score = None if self.score is None else round(sum(line.points for line in lines), 2)
        is_provisional = any(line.pending for line in lines)
        return self.model_copy(update={"rubric": tuple(lines), "score": score, "provisional": is_provisional})

    def with_timing(self, timing: Timing | None) -> Self:
        """With the points that its speed earns."""
        speeds = {speed.name: speed for speed in timing.speeds} if timing else {}
        lines = [
            line.model_copy(update={"points": speed.points or 0, "detail": speed.detail, "pending": speed.is_pending})
            if line.kind == "speed" and (speed := speeds.get(line.name))
            else line
            for line in self.rubric
        ]
        return (self.with_rubric(lines) if speeds else self).model_copy(update={"timing": timing})

    @property
    def needs_gpu(self) -> bool:
        return any(case.needs_gpu for case in self.cases)

    def mismatches_of(self, finding: Finding) -> list[Mismatch]:
        """The differences that a finding about a buffer's contents speaks of."""
        seen = (each for case in self.cases if case.name == finding.case for each in case.mismatches)
        return [each for each in seen if finding.code in _ABOUT_CONTENTS and finding.variable in (None, each.buffer)]

    def telling_case(self) -> CaseResult | None:
        """The case whose timeline to show: that of a race between streams, of the first finding, or the last."""
        traced = {case.name: case for case in self.cases if case.timeline}
        visible = [case for case in traced.values() if not case.hidden]
        findings = sorted(self.findings, key=lambda finding: not finding.operations)
        blamed = (traced[finding.case] for finding in findings if finding.case in traced)
        return next(blamed, visible[-1] if visible else None)

    def folded(self) -> list[tuple[Finding, list[Finding]]]:
        return folded(self.findings)
