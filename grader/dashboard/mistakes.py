"""Where students' submissions show a root cause that they share."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload, undefer

from grader.submissions.models import Run, Submission
from worker.model.findings import Finding


def examples(session: Session, submission_ids: Collection[int], code: str) -> dict[int, tuple[Finding, str]]:
    """By submission: its first finding with the code, and the text of that finding's file.

    One that has been regraded since the figures were stored may have none.
    """
    query = select(Run).where(Run.id.in_(select(Submission.current_run_id).where(Submission.id.in_(submission_ids))))
    loading = undefer(Run.report), joinedload(Run.submission).selectinload(Submission.code)
    found = {}
    for run in session.scalars(query.options(*loading)):
        findings = run.report.findings if run.report else ()
        if finding := next((each for each in findings if each.code == code), None):
            handin = run.submission.handin.named_for(run.revision.content)
            found[run.submission_id] = finding, handin.texts.get(finding.file or handin.code[0].name, "")
    return found
