"""Exports: the gradebook for an LMS, and the submissions that count."""

import io
import zipfile
from collections import defaultdict
from datetime import datetime
from itertools import groupby, product

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.students import ENROLLED
from grader.errors import NotFound
from grader.exercises import catalogue
from grader.grades import bulk
from grader.lms.formats import ExportColumn, ExportRow
from grader.lms.gradebook import FORMATS, Export, write_gradebook
from grader.submissions.models import SubmissionFile


def gradebook(session: Session, form: str, now: datetime, *, with_provisional: bool = False) -> Export:
    if form not in FORMATS:
        raise NotFound(f"The formats are {', '.join(FORMATS)}.")
    revisions = catalogue.in_total(session)
    shown = [ExportColumn(each.slug, each.settings.title, each.settings.rubric.total) for each in revisions]
    rows = [
        ExportRow(
            record.student.person,
            tuple(record.points(column.slug, now) for column in shown),
            tuple(column.slug for column in shown if record.grades[column.slug].has_pending_lines),
        )
        for record in bulk.records(session, ENROLLED)
    ]
    rows.sort(key=lambda row: row.person.login or "")
    return write_gradebook(form, shown, rows, with_provisional=with_provisional)


def sources(session: Session, slug: str) -> bytes:
    """A zip with each student's counted submission, as it was sent; or their last, where none counts yet.

    Where one waits for its marks, it is that one. Each member of a team has a copy.
    """
    catalogue.named(session, slug)
    names = defaultdict[int, list[str]](list)
    for record in bulk.records(session, ENROLLED):
        grade, sent = record.grades[slug], record.attempts[slug]
        if sent:
            chosen = grade.unmarked or (
                grade.counted.attempt if grade.counted and grade.points is not None else sent[-1]
            )
            names[chosen.id].append(f"{slug}/{record.student.login}")
    archive, wanted = io.BytesIO(), select(SubmissionFile).where(SubmissionFile.submission_id.in_(names))
    rows = session.scalars(
        wanted.order_by(SubmissionFile.submission_id, SubmissionFile.id).execution_options(yield_per=16)
    )
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        for number, group in groupby(rows, lambda each: each.submission_id):
            stored = list(group)
            for name, each in product(names[number], stored):
                files.writestr(f"{name}.cu" if len(stored) == 1 else f"{name}/{each.name}", each.data)
    return archive.getvalue()
