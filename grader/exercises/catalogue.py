"""Publishing and finding exercises."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from functools import cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.errors import NotFound
from grader.exercises.models import Exercise, StoredRevision
from grader.rules.terms import ExerciseRules
from worker.exercise.revision import Revision, built_in


def add_built_in(session: Session, now: datetime) -> None:
    """Give a new course the built-in exercises. Revisions are never deleted, so only a new course has none."""
    if session.scalar(select(StoredRevision.hash).limit(1)) is None:
        for revision in built_in():
            publish(session, revision, now)


def publish(session: Session, revision: Revision, now: datetime) -> None:
    """Grade new submissions with `revision`. Earlier revisions, their runs and the seed stay.

    A built-in exercise joins a course as practice, since every student's own installation holds its solution.
    """
    stored = session.scalar(select(StoredRevision).filter_by(hash=revision.hash)) or StoredRevision(
        hash=revision.hash, content=revision, created_at=now
    )
    exercise = session.scalar(select(Exercise).where(Exercise.slug == revision.slug)) or Exercise(
        slug=revision.slug, seed=secrets.randbits(63), rules=ExerciseRules(graded=not is_built_in(revision))
    )
    exercise.revision = stored
    session.add(exercise)


def slugs(session: Session) -> list[str]:
    return list(session.scalars(select(Exercise.slug).order_by(Exercise.id)))


def named(session: Session, slug: str) -> Exercise:
    if could_be_slug(slug) and (found := session.scalars(select(Exercise).filter_by(slug=slug)).first()):
        return found
    raise no_such(slug, slugs(session))


def could_be_slug(text: str) -> bool:
    """Ask before a query: a name with a NUL in it would be an error of PostgreSQL's."""
    return text.isascii() and text.isprintable()


def chosen(session: Session, names: Iterable[str]) -> list[str]:
    """The slugs named, each once and in one order, so that two changes to many exercises cannot deadlock."""
    known, wanted = slugs(session), dict.fromkeys(names)
    for name in wanted:
        if name not in known:
            raise no_such(name, known)
    return [slug for slug in known if slug in wanted]


def lock(session: Session, slug: str) -> Exercise:
    """Lock the exercise against other changes until the transaction ends. Submissions to it do not wait."""
    exercise = named(session, slug)
    session.refresh(exercise, with_for_update={"key_share": True})
    return exercise


def in_total(session: Session) -> list[Revision]:
    """The exercises of totals and exports, in teaching order: neither drafts nor practice."""
    counted = {exercise.slug for exercise in session.scalars(select(Exercise)) if exercise.rules.is_in_total}
    return [revision for revision in all_current(session) if revision.slug in counted]


def has_public_solution(revision: Revision) -> bool:
    """Whether its solution is a built-in exercise's, under any name and however it is spaced."""
    return "".join(revision.solution.split()) in _public_solutions().values()


def public_solution_note(*names: str) -> str:
    subject = names[0] if len(names) == 1 else f"each of {', '.join(names)}"
    return f"The solution of {subject} is public: it comes with Warpgrade, which any student can install."


def is_built_in(revision: Revision) -> bool:
    """By its name and its solution. With a new solution, it is the course's own."""
    return revision.slug in _public_solutions() and has_public_solution(revision)


@cache
def _public_solutions() -> dict[str, str]:
    return {revision.slug: "".join(revision.solution.split()) for revision in built_in()}


def no_such(slug: str, known: Iterable[str]) -> NotFound:
    return NotFound(f"There is no exercise {slug[:64]!r}. This course has: {', '.join(known) or 'none yet'}.")


def current(session: Session, slug: str) -> Revision:
    query = select(StoredRevision.content).join(Exercise).where(Exercise.slug == slug)
    if could_be_slug(slug) and (found := session.scalars(query).first()):
        return found
    raise no_such(slug, slugs(session))


def latest(session: Session, slug: str) -> Revision:
    """The current revision or, for an exercise that was removed, the newest that is stored."""
    if slug not in slugs(session):
        newest_first = select(StoredRevision.content).order_by(StoredRevision.created_at.desc())
        for revision in session.scalars(newest_first).all():
            if revision.slug == slug:
                return revision
    return current(session, slug)


def all_current(session: Session) -> list[Revision]:
    """Every exercise, in teaching order."""
    revisions = session.scalars(select(StoredRevision.content).join(Exercise))
    return sorted(revisions, key=lambda revision: (revision.settings.order, revision.slug))
