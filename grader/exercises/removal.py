"""Removing exercises from a course, without losing anything that people made."""

from dataclasses import dataclass

from sqlalchemy import column, delete, exists, inspect, select, table
from sqlalchemy.orm import Session

from grader import audit
from grader.audit import Actor, Topic
from grader.exercises import catalogue, rulebook
from grader.exercises.models import Exercise, Extension
from grader.storage.columns import COURSE_ID
from grader.storage.scoping import course_id_of, is_of_course


@dataclass(frozen=True)
class Removal:
    removed: list[str]
    hidden: list[str]

    @property
    def notes(self) -> list[str]:
        outcomes = {"Removed": self.removed, "Hidden instead of removed, to keep the work stored for them": self.hidden}
        return [f"{outcome}: {', '.join(slugs)}." for outcome, slugs in outcomes.items() if slugs]


def in_use(session: Session) -> set[str]:
    """The exercises that have submissions, saved code, overrides or any other record but an extension."""
    # Asked of the database, since a command imports the models of only some tables.
    keys = inspect(session.connection()).get_multi_foreign_keys()
    referring = [
        table(name, column("exercise_id"), column(COURSE_ID))
        for (_, name), its_keys in keys.items()
        if name != Extension.__tablename__ and any(key["referred_table"] == Exercise.__tablename__ for key in its_keys)
    ]
    course_id = course_id_of(session)
    uses = [exists().where(each.c.exercise_id == Exercise.id, is_of_course(each, course_id)) for each in referring]
    return {slug for is_used in uses for slug in session.scalars(select(Exercise.slug).where(is_used))}


def remove(session: Session, actor: Actor, slugs: list[str]) -> Removal:
    """An exercise that is in use becomes a draft instead. A removed one's revisions stay, and can be exported."""
    exercises = [catalogue.named(session, slug) for slug in catalogue.chosen(session, slugs)]
    for exercise in exercises:
        session.refresh(exercise, with_for_update=True)  # This lock also makes a new submission wait.
    used, done = in_use(session), Removal([], [])
    for exercise in exercises:
        if exercise.slug in used:
            rulebook.change_exercise(session, actor, exercise.slug, {"draft": True})
            done.hidden.append(exercise.slug)
        else:
            session.execute(delete(Extension).filter_by(exercise_id=exercise.id))
            session.delete(exercise)
            audit.record(
                session,
                actor,
                Topic.REVISION,
                f"Removed {exercise.slug}",
                f"Revision {exercise.revision_hash[:12]}",
                exercise=exercise.slug,
            )
            done.removed.append(exercise.slug)
    return done
