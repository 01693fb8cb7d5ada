"""A check's last step, once every fingerprint is there: compare them, and store the pairs."""

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import undefer

from grader import clock
from grader.exercises.models import Exercise
from grader.similarity import sides
from grader.similarity.comparison import Comparison
from grader.similarity.models import Matches, Stage, StoredCheck, StoredPair, StoredWork
from grader.similarity.reviews import Reviews
from grader.storage.database import Database


def finish(database: Database, exercise_id: int, lease_token: str) -> None:
    """`database` is the course's. Nothing is stored if the check has been started again meanwhile."""
    of_exercise = StoredWork.exercise_id == exercise_id
    with database.reading() as session:
        query = select(StoredWork).where(of_exercise, StoredWork.is_wanted).options(undefer(StoredWork.fingerprint))
        stored = session.scalars(query.order_by(StoredWork.id)).all()
        exercise = session.get_one(Exercise, exercise_id)
        found = sides.sides(session, exercise, [*map(sides.subject_of, stored)])
        reviews = Reviews(session, exercise)
    rows = [(w.id, side, w.fingerprint) for w in stored if (side := found.get(sides.subject_of(w))) and w.fingerprint]
    base = [fingerprint for _, side, fingerprint in rows if side.is_base]
    rows = [row for row in rows if not row[1].is_base]
    comparison = Comparison([side.work(fingerprint) for _, side, fingerprint in rows], base)
    pairs = [
        {
            "a_id": rows[pair.a][0],
            "b_id": rows[pair.b][0],
            "score": pair.score,
            "flagged": pair.flagged,
            "matches": Matches(lines=tuple(comparison.matches(pair))),
        }
        for pair in comparison.pairs(reviews.pairs([side for _, side, _ in rows]))
    ]
    with database.writing() as session:
        held = select(StoredCheck).filter_by(exercise_id=exercise_id, lease_token=lease_token)
        if not (check := session.scalar(held.with_for_update())):
            return
        session.execute(delete(StoredWork).where(of_exercise, ~StoredWork.is_wanted))
        # A student may have been erased meanwhile.
        left = set(session.scalars(select(StoredWork.id).where(of_exercise).with_for_update(read=True, key_share=True)))
        session.execute(delete(StoredPair).where(StoredPair.a_id.in_(select(StoredWork.id).where(of_exercise))))
        if pairs := [pair for pair in pairs if pair["a_id"] in left and pair["b_id"] in left]:
            session.execute(insert(StoredPair), pairs)
        check.stage, check.finished_at, check.is_too_short = Stage.DONE, clock.now(), comparison.is_too_short
        check.lease_token = check.lease_expires_at = None
