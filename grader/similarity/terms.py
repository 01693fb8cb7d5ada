"""Which other courses' work may be compared with. It is the one thing that crosses between courses.

Only someone who is an instructor of both may bring it in or see it. To all others its pairs do not exist.
"""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import OUT_OF_CLASS, Account, Role, User, opens
from grader.exercises.models import Exercise
from grader.storage.columns import StoredCourse
from grader.storage.scoping import ALL_COURSES


def open_to(session: Session, viewer: Account, exercise: Exercise) -> list[StoredCourse]:
    """The other courses that the viewer teaches and is signed in to, and that have an exercise of the same name."""
    if not viewer.is_instructor:
        return []
    is_theirs = (User.login == viewer.login) & (User.role == Role.INSTRUCTOR) & User.enrolment.not_in(OUT_OF_CLASS)
    query = select(StoredCourse).where(
        StoredCourse.id != exercise.course_id,
        StoredCourse.id.in_(select(User.course_id).where(is_theirs)),
        StoredCourse.id.in_(select(Exercise.course_id).where(Exercise.slug == exercise.slug)),
    )
    taught = session.scalars(query.order_by(StoredCourse.id.desc()).execution_options(**ALL_COURSES))
    return [course for course in taught if opens(viewer.only_courses, course.id)]


def copied_from(session: Session, course_id: int) -> list[int]:
    """The course that this one is a copy of, the one that that is a copy of, and so on."""
    found = [course_id]
    while (earlier := session.get_one(StoredCourse, found[-1]).copied_from_id) and earlier not in found:
        found.append(earlier)
    return found[1:]
