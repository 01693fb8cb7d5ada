"""Publishing and finding exercises."""

import secrets
from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.errors import NotFound
from grader.exercises.models import Exercise, StoredRevision
from worker.exercise.revision import Revision


def publish(session: Session, revision: Revision, now: datetime) -> None:
    """Grade new submissions with `revision`. Earlier revisions, their runs and the seed stay."""
    stored = session.get(StoredRevision, revision.hash) or StoredRevision(
        hash=revision.hash, content=revision, created_at=now
    )
    exercise = session.scalar(select(Exercise).where(Exercise.slug == revision.slug)) or Exercise(
        slug=revision.slug, seed=secrets.randbits(63)
    )
    exercise.revision = stored
    session.add(exercise)


def slugs(session: Session) -> list[str]:
    return list(session.scalars(select(Exercise.slug).order_by(Exercise.id)))


def named(session: Session, slug: str) -> Exercise:
    # Compared here, not in SQL, where a name with a NUL in it would be an error of PostgreSQL's.
    known = slugs(session)
    if slug not in known:
        raise no_such(slug, known)
    return session.scalars(select(Exercise).where(Exercise.slug == slug)).one()


def to_change(session: Session, slug: str) -> Exercise:
    """Changes to one exercise pass this point one at a time. Submissions to it do not wait."""
    exercise = named(session, slug)
    session.refresh(exercise, with_for_update={"key_share": True})
    return exercise


def drafts(session: Session) -> set[str]:
    return {exercise.slug for exercise in session.scalars(select(Exercise)) if exercise.rules.draft}


def no_such(slug: str, known: Iterable[str]) -> NotFound:
    return NotFound(f"There is no exercise {slug[:64]!r}. This course has: {', '.join(known) or 'none yet'}.")


def current(session: Session, slug: str) -> Revision:
    return named(session, slug).revision.content


def all_current(session: Session) -> list[Revision]:
    """Every exercise, in teaching order."""
    revisions = session.scalars(select(StoredRevision.content).join(Exercise))
    return sorted(revisions, key=lambda revision: (revision.settings.order, revision.slug))
