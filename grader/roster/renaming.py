"""Changing a login, in every course that has it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import audit
from grader.accounts import directory, people
from grader.accounts.models import User
from grader.audit import Actor, Topic
from grader.errors import Forbidden
from grader.regrades.models import StoredRegrade
from grader.storage import archives
from grader.storage.scoping import ALL_COURSES, in_course


def rename(session: Session, actor: Actor, old: str, new: str) -> None:
    account, new = directory.lock(session, old), directory.valid_login(new)
    old = account.login
    course_ids = session.scalars(select(User.course_id).filter_by(login=old), execution_options=ALL_COURSES).all()
    if not directory.has_every_right(session, actor):
        if directory.is_used_elsewhere(session, old):
            raise Forbidden(
                f"The account of {old} is also used outside this course. Only an administrator can rename it."
            )
        # Staff could give an account of their own the login of someone whom another course is about to enrol.
        directory.confine(session, old)
    archives.allow_changes(session)
    for course_id in course_ids:
        with in_course(session, course_id):
            audit.record(
                session, actor, Topic.ENROLMENT, "Changed a login", f"{old} → {new}", people.find(session, old)
            )
            _rename_in_regrades(session, old, new)
    directory.rename(session, old, new)


def _rename_in_regrades(session: Session, old: str, new: str) -> None:
    """A regrade names its students by login, and erasing one looks for that."""
    for regrade in session.scalars(select(StoredRegrade)):
        if old in (named := regrade.selection.students):
            renamed = tuple(new if each == old else each for each in named)
            regrade.selection = regrade.selection.model_copy(update={"students": renamed})
