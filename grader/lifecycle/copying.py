"""A new course with an earlier one's exercises and rules, its dates moved, and none of its people or their work."""

import secrets
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import administration, audit
from grader.audit import Actor, Topic
from grader.errors import Refused
from grader.exercises import rulebook
from grader.exercises.models import Exercise, StoredCourseRules, StoredRevision
from grader.rules import times
from grader.rules.terms import ExerciseRules
from grader.similarity.models import AddedFile
from grader.storage.columns import StoredCourse
from grader.storage.scoping import in_course

_DATES = ("opens", "due", "closes")


@dataclass(frozen=True)
class Copy:
    course: StoredCourse
    summary: str


def copy_course(
    session: Session, actor: Actor, source: StoredCourse, slug: str, title: str | None = None, starts: str = ""
) -> Copy:
    """`starts` is the day to which the earliest date moves, as it was typed."""
    with in_course(session, source.id):
        rules = rulebook.course_rules(session)
        exercises = session.scalars(select(Exercise).order_by(Exercise.id)).all()
        revisions = {each.revision_hash: each.revision.content for each in exercises}
        files = session.execute(select(AddedFile.exercise_id, AddedFile.name, AddedFile.is_base, AddedFile.data)).all()
    zone = rules.zone
    days = [moment.astimezone(zone).date() for each in exercises for moment in _dates(each.rules).values()]
    first = times.read_day(starts) if starts else None
    if first and not days:
        raise Refused(f"No exercise of {source.slug} has a date, so there is none to move. Leave the first day out.")
    shift = first - min(days) if first else _whole_weeks(days, actor.at.astimezone(zone).date())

    course = administration.add_bare_course(session, slug, title)
    course.copied_from_id = source.id
    with in_course(session, course.id):
        session.add(StoredCourseRules(rules=rules))
        session.add_all(StoredRevision(hash=key, content=each, created_at=actor.at) for key, each in revisions.items())
        session.flush()
        for each in exercises:
            # A new seed, so that last term's reports say nothing of this term's inputs.
            moved = _moved(each.rules, shift, zone)
            copy = Exercise(slug=each.slug, revision_hash=each.revision_hash, seed=secrets.randbits(63), rules=moved)
            session.add(copy)
            session.flush()
            added = (file._asdict() | {"exercise_id": copy.id} for file in files if file.exercise_id == each.id)
            session.add_all(AddedFile(**file) for file in added)
        summary = f"It has the exercises and rules of {source.slug}, " + (
            f"with dates from {min(days) + shift} to {max(days) + shift}: {abs(shift.days)} days "
            f"{'earlier' if shift.days < 0 else 'later'}."
            if days
            else "which has no dates."
        )
        audit.record(session, actor, Topic.COURSE, "Made the course as a copy", summary)
    return Copy(course, summary)


def _dates(rules: ExerciseRules) -> dict[str, datetime]:
    return {name: moment for name in _DATES if (moment := getattr(rules, name))}


def _whole_weeks(days: list[date], today: date) -> timedelta:
    """The fewest that put the first date after both today and the last, so that every date keeps its weekday."""
    return timedelta(weeks=(max(today, *days) - min(days)).days // 7 + 1) if days else timedelta()


def _moved(rules: ExerciseRules, shift: timedelta, zone: ZoneInfo) -> ExerciseRules:
    """Each keeps its time of day. One that lands in an hour which the clocks skip must not pass the next."""
    moved: dict[str, datetime] = {}
    for name, moment in _dates(rules).items():
        moved[name] = max([times.later_by(moment, shift, zone), *moved.values()])
    return rules.model_copy(update=moved)
