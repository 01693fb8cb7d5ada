"""Exports: the gradebook for an LMS, and the submissions that count."""

import io
import zipfile
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.students import ENROLLED
from grader.errors import NotFound
from grader.exercises import catalogue
from grader.grades import bulk
from grader.lms.formats import ExportColumn, ExportRow
from grader.lms.gradebook import FORMATS, Export, write_gradebook
from grader.submissions.models import SubmissionFile


def gradebook(session: Session, form: str, now: datetime) -> Export:
    if form not in FORMATS:
        raise NotFound(f"The formats are {', '.join(FORMATS)}.")
    revisions = catalogue.in_total(session)
    shown = [ExportColumn(each.slug, each.settings.title, each.settings.rubric.total) for each in revisions]
    rows = [
        ExportRow(record.student.person, tuple(record.points(column.slug, now) for column in shown))
        for record in bulk.records(session, ENROLLED)
    ]
    return write_gradebook(form, shown, sorted(rows, key=lambda row: row.person.login or ""))


def sources(session: Session, slug: str) -> bytes:
    """A zip with each student's counted submission, as it was sent; or their last, where none counts yet."""
    catalogue.named(session, slug)
    names = {}
    for record in bulk.records(session, ENROLLED):
        counted, sent = record.grades[slug].counted, record.attempts[slug]
        if sent:
            chosen = counted.attempt if counted and record.grades[slug].points is not None else sent[-1]
            names[chosen.id] = f"{slug}/{record.student.login}"
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        for number, name in names.items():
            stored = session.scalars(select(SubmissionFile).filter_by(submission_id=number)).all()
            for each in stored:
                files.writestr(f"{name}.cu" if len(stored) == 1 else f"{name}/{each.name}", each.data)
    return archive.getvalue()
