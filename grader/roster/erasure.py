"""Erasing all that the course holds on one student."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from grader.accounts import people
from grader.accounts.models import Account, User
from grader.appeals.models import StoredAppeal
from grader.audit import log
from grader.audit.log import Act
from grader.audit.models import StoredEntry
from grader.comments.models import StoredComment
from grader.errors import Refused
from grader.exercises.models import StoredDraft
from grader.grades.models import StoredOverride
from grader.regrades.models import Item, StoredRegrade
from grader.rules.models import Extension
from grader.storage.database import Database
from grader.submissions.models import Run, Submission


def erase(database: Database, act: Act, student: Account) -> None:
    """The audit log keeps that things were done, but not to whom, nor the details."""
    if student.is_staff:
        raise Refused(f"{student.login} is on the staff. Only a student can be erased.")
    with database.writing() as session:
        _delete(session, student)
        log.record(session, act, "Erased a student")
    database.empty_log()


def _delete(session: Session, student: Account) -> None:
    people.take_turn(session, student)
    people.revoke(session, student)
    theirs = select(Submission.id).filter_by(user_id=student.id)
    session.execute(update(Submission).filter_by(user_id=student.id).values(current_run_id=None))
    for of_submission in (StoredAppeal, StoredComment, Item, Run):
        session.execute(delete(of_submission).where(of_submission.submission_id.in_(theirs)))
    for of_user in (Submission, StoredDraft, StoredOverride, Extension):
        session.execute(delete(of_user).filter_by(user_id=student.id))
    session.execute(update(StoredEntry).filter_by(subject_id=student.id).values(subject_id=None, detail="(erased)"))
    session.execute(update(StoredAppeal).filter_by(answered_by_id=student.id).values(answered_by_id=None))
    for regrade in session.scalars(select(StoredRegrade)):
        if student.login in (named := regrade.selection.students):
            others = tuple("(erased)" if login == student.login else login for login in named)
            regrade.selection = regrade.selection.model_copy(update={"students": others})
    session.execute(delete(User).filter_by(id=student.id))
