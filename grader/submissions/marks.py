"""The marks that staff have given a submission. They are apart from its runs, so no regrade touches them."""

from collections.abc import Callable, Collection
from datetime import datetime

from sqlalchemy import Double, ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.columns import Base, InCourse, JsonOf
from worker.exercise.rubric import MAX_DEDUCTION_CHARACTERS, Deduction, ManualLine
from worker.model.report import Report, RubricLine
from worker.model.value import Value


class LineMark(Value):
    name: str
    max_points: float
    deductions: tuple[Deduction, ...] = ()
    other: float = 0
    """Points taken off for this submission alone."""
    comment: str = ""

    @property
    def points(self) -> float:
        return max(0, round(self.max_points - self.other - sum(each.points for each in self.deductions), 2))

    @property
    def detail(self) -> str:
        told = [f"{each.points:g} off: {each.text}" for each in self.deductions]
        own = f"{self.other:g} off: {self.comment}" if self.other else self.comment
        return "\n".join(filter(None, [*told, own])) or "Nothing taken off"


class Marks(Value):
    """Stored as JSON, so a field may be added with a default but never changed."""

    lines: tuple[LineMark, ...]

    @property
    def points(self) -> float:
        return round(sum(line.points for line in self.lines), 2)

    def line(self, name: str) -> LineMark | None:
        return next((line for line in self.lines if line.name == name), None)

    def reworded(self, change: Callable[[str], str]) -> "Marks":
        """With a change made to all that staff have typed."""

        def of_line(line: LineMark) -> LineMark:
            texts = (change(each.text)[:MAX_DEDUCTION_CHARACTERS] for each in line.deductions)
            deductions = tuple(
                Deduction(text=text, points=each.points) for text, each in zip(texts, line.deductions, strict=True)
            )
            return line.model_copy(update={"deductions": deductions, "comment": change(line.comment)})

        return Marks(lines=tuple(map(of_line, self.lines)))

    def added_to(self, report: Report) -> Report:
        """A report with nothing to mark is left as it is."""
        if not report.pending_points("manual"):
            return report
        lines = (
            RubricLine(
                name=each.name, points=each.points, max_points=each.max_points, detail=each.detail, kind="manual"
            )
            for each in self.lines
        )
        return _with_manual_lines(report, *lines)


class StoredMarks(InCourse, Base):
    __tablename__ = "marks"

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    content: Mapped[Marks] = mapped_column(JsonOf(Marks))
    points: Mapped[float] = mapped_column(Double)
    """Copied out of the content, for the gradebook."""
    released: Mapped[bool] = mapped_column(default=False)
    """Until then they count for nothing, and only staff see them."""
    marked_by: Mapped[str] = mapped_column(String(128))
    marked_at: Mapped[datetime]

    def take(self, marks: Marks) -> None:
        self.content, self.points = marks, marks.points


def not_handed_in(line: ManualLine, documents: Collection[str]) -> LineMark | None:
    """The mark of a line whose file is not among a submission's documents."""
    if line.file is None or line.file in documents:
        return None
    return LineMark(name=line.name, max_points=line.points, other=line.points, comment=f"{line.file} was not handed in")


def awaiting_marks(report: Report, lines: Collection[ManualLine], documents: Collection[str]) -> Report:
    """With a pending line for whatever staff can mark. A worker never learns which documents there are."""

    def awaited(line: ManualLine) -> RubricLine:
        missing = not_handed_in(line, documents)
        detail = missing.comment if missing else "Marked by the staff"
        facts = {"name": line.name, "max_points": line.points, "detail": detail}
        return RubricLine(points=0, kind="manual", pending=not missing, **facts)

    return _with_manual_lines(report, *map(awaited, lines))


def _with_manual_lines(report: Report, *lines: RubricLine) -> Report:
    return report.with_rubric([*(line for line in report.rubric if line.kind != "manual"), *lines])
