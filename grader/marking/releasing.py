"""Releasing an exercise's marks to the students, and exporting them line by line."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import audit
from grader.audit import Actor, Topic
from grader.errors import Conflict
from grader.exercises import catalogue
from grader.lms.spreadsheet import CsvCell, write_csv
from grader.marking import queue
from grader.submissions.marks import StoredMarks
from grader.submissions.models import Submission
from grader.user_text import counted

_COLUMNS = ("login", "name", "submission", "line", "points", "max_points", "detail", "marked_by", "released")


def unreleased(session: Session, slug: str) -> list[StoredMarks]:
    of_exercise = Submission.exercise_id == catalogue.named(session, slug).id
    query = select(StoredMarks).join(Submission).where(of_exercise, ~StoredMarks.released).order_by(Submission.id)
    return list(session.scalars(query))


def release(session: Session, actor: Actor, slug: str) -> str:
    """All the marks that there are now. Later ones wait for the next release. Returns what it did, in words."""
    catalogue.lock(session, slug)
    if not (waiting := unreleased(session, slug)):
        raise Conflict(f"{slug} has no marks that are not released already.")
    for row in waiting:
        row.released = True
    told = f"The marks of {counted(len(waiting), 'submission')}"
    audit.record(session, actor, Topic.MARKS, f"Released marks in {slug}", told, exercise=slug)
    return f"{told} are released."


def as_csv(session: Session, slug: str, now: datetime) -> bytes:
    """A row for each line of each student's submission to mark. One that is not marked has no points."""
    lines = catalogue.current(session, slug).settings.rubric.manual

    def rows() -> Iterator[list[CsvCell]]:
        work = [(student, entry) for entry in queue.entries(session, slug, now) for student in entry.students]
        for student, entry in sorted(work, key=lambda pair: pair[0].login):
            for line in lines:
                row, mark = entry.marks, entry.marks.content.line(line.name) if entry.marks else None
                whose: list[CsvCell] = [student.login, student.name, entry.submission_id, line.name]
                if row and mark:
                    yield [
                        *whose,
                        mark.points,
                        line.points,
                        mark.detail,
                        row.marked_by,
                        "yes" if row.released else "no",
                    ]
                else:
                    yield [*whose, None, line.points, None, None, None]

    return write_csv([_COLUMNS, *rows()])
