"""Removing exercises from a course, without losing anything that people made."""

from dataclasses import dataclass

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from grader import audit
from grader.audit import Actor, Topic
from grader.exercises import catalogue, rulebook
from grader.exercises.models import Exercise, Extension
from grader.storage.columns import Base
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
    references = [
        key.parent
        for table in Base.metadata.tables.values()
        for key in table.foreign_keys
        if key.column.table is Exercise.__table__ and table is not Extension.__table__
    ]
    course_id = course_id_of(session)
    uses = [exists().where(column == Exercise.id, is_of_course(column.table, course_id)) for column in references]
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
