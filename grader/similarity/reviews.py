"""Staff's notes on pairs, and their dismissals."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import audit, user_text
from grader.audit import Actor, Topic
from grader.exercises.models import Exercise
from grader.similarity.models import StoredReview
from grader.similarity.sides import Side

_Key = tuple[int, int | None, int | None]


@dataclass(frozen=True)
class Review:
    note: str = ""
    is_dismissed: bool = False
    was_dismissed: bool = False
    """But one of the two has submitted since."""
    saved_by: str | None = None
    saved_at: datetime | None = None


class Reviews:
    """Those of one exercise."""

    def __init__(self, session: Session, exercise: Exercise) -> None:
        self._session, self._exercise = session, exercise
        rows = session.scalars(select(StoredReview).filter_by(exercise_id=exercise.id))
        self._rows = {(row.user_id, row.other_id, row.file_id): row for row in rows}

    def of(self, a: Side, b: Side) -> Review:
        rows = [row for key in _keys(a, b) if (row := self._rows.get(key))]
        if not (row := max(rows, key=lambda row: row.saved_at, default=None)):
            return Review()
        holds = row.dismissed_through is not None and _last_received(a, b) <= row.dismissed_through
        return Review(row.note, holds, bool(row.dismissed_through) and not holds, row.saved_by, row.saved_at)

    def pairs(self, sides: list[Side]) -> Iterator[tuple[int, int]]:
        """The places of the sides that have a note or a dismissal."""
        places: dict[tuple[int | None, int | None], list[int]] = {}
        for place, side in enumerate(sides):
            for name in _names(side):
                places.setdefault(name, []).append(place)
        for (user_id, other_id, file_id), row in self._rows.items():
            if row.note or row.dismissed_through:
                yield from (
                    (a, b) for a in places.get((user_id, None), ()) for b in places.get((other_id, file_id), ())
                )

    def save(self, actor: Actor, a: Side, b: Side, note: str, *, is_dismissed: bool) -> None:
        """Hold the exercise's lock. The audit log names nobody, since those who read it may not know of the pair."""
        note = user_text.checked(note, "note") if note.strip() else ""
        audit.record(self._session, actor, Topic.SIMILARITY, "Reviewed a similar pair", exercise=self._exercise.slug)
        for key in _keys(a, b):
            user_id, other_id, file_id = key
            row = self._rows.get(key) or StoredReview(
                exercise_id=self._exercise.id, user_id=user_id, other_id=other_id, file_id=file_id
            )
            row.note, row.dismissed_through = note, _last_received(a, b) if is_dismissed else None
            row.saved_by, row.saved_at = actor.by, actor.at
            self._session.add(row)


def _names(side: Side) -> list[tuple[int | None, int | None]]:
    return [(author.id, None) for author in side.authors] or [(None, side.subject.file_id)]


def _keys(a: Side, b: Side) -> Iterator[_Key]:
    """Two classmates come in one order, whichever the run put first."""
    for author in a.authors:
        for other_id, file_id in _names(b):
            if other_id and other_id < author.id and not b.course:
                yield other_id, author.id, None
            else:
                yield author.id, other_id, file_id


def _last_received(a: Side, b: Side) -> datetime:
    return max(each.received_at for each in (a, b) if each.received_at)
