"""Archiving a course, and erasing it."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader import administration, audit
from grader.accounts import directory
from grader.accounts.models import User
from grader.audit import Actor, Topic
from grader.changes import feed
from grader.changes.models import Reader
from grader.errors import Refused
from grader.storage.columns import StoredCourse
from grader.storage.copying import delete_course
from grader.storage.database import Database
from grader.storage.scoping import in_course


def set_archived(session: Session, actor: Actor, course: StoredCourse, *, archived: bool) -> None:
    session.refresh(course, with_for_update={"key_share": True})
    if archived != (course.archived_at is not None):
        course.archived_at = actor.at if archived else None
        with in_course(session, course.id):
            audit.record(session, actor, Topic.COURSE, "Archived the course" if archived else "Reopened the course")
            for reader in Reader:
                feed.note(session, reader, None)


def erasable(session: Session, slug: str) -> StoredCourse:
    course = administration.named(session, slug)
    if session.scalar(select(func.count(StoredCourse.id))) == 1:
        raise Refused(f"{slug} is the only course, and an installation needs one. Make the next one first.")
    if course.archived_at is None:
        raise Refused(f"{slug} is in use. Only an archived course can be erased: `warpgrade course archive {slug}`.")
    return course


def erase(database: Database, slug: str) -> None:
    """All that the course holds, and each account that is in no other."""
    with database.writing() as session:
        # All of them, or two erasures at once could leave none. This also keeps new rows out of the course.
        session.execute(select(StoredCourse.id).order_by(StoredCourse.id).with_for_update(key_share=True))
        course = erasable(session, slug)
        session.refresh(course, with_for_update=True)
        logins = session.scalars(select(User.login).filter_by(course_id=course.id).order_by(User.login)).all()
        delete_course(session.connection(), course.id)
        for login in logins:
            directory.release(session, login)
    database.empty_log()
