"""Hands a reader the students whose grades may have changed, a batch at a time.

    for batch in feed.batches(course.database, Reader.LMS, now):
        with course.database.reading() as session:
            ...  # Work out the grades of `batch.user_ids`.
        with course.database.writing() as session:
            if feed.settle(session, batch):
                ...  # Store them.

The changes are read before the grades, and only those that were read are deleted. So one that commits meanwhile is
still there for the next batch. The slow part holds no lock, and a reader that is killed loses nothing.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from grader.accounts.models import User
from grader.changes import watching
from grader.changes.models import GradeChange, Reader, ReaderState
from grader.exercises import rulebook
from grader.exercises.models import Exercise, Extension
from grader.rules.terms import Phase, Terms
from grader.storage.columns import StoredCourse
from grader.storage.database import Database
from grader.storage.scoping import course_id_of
from grader.submissions.models import Author, Submission
from worker import __version__

BATCH_SIZE = 100
_IDS_AT_ONCE = 5000


def digest_of_code(package: Path) -> str:
    sources = (path.read_bytes() for path in sorted(package.rglob("*.py")))
    return hashlib.sha256(b"\0".join((__version__.encode(), *sources))).hexdigest()


CODE = digest_of_code(Path(__file__).parents[1])
"""Any other code may grade otherwise, so nobody has to remember to say that a formula has changed."""


@dataclass
class Batch:
    reader: Reader
    user_ids: Sequence[int]
    """Any of their grades may have changed. They may be staff, dropped, or erased."""
    starts_over: bool
    """Whatever the reader has stored came from other code. This batch and the next ones hold everybody."""
    is_last: bool
    number: int
    as_of: datetime | None
    change_ids: Sequence[int]
    postponed: Sequence[int]
    """Students whom those changes touch, and who do not fit into this batch."""
    is_settled: bool = False


def batches(database: Database, reader: Reader, now: datetime | None = None) -> Iterator[Batch]:
    """Of one course, until every change that was committed before the call is settled, here or by another process.

    With `now`, a close that the clock has passed is a change too, since it makes missing work 0.
    """
    while True:
        with database.reading() as session:
            batch = _next_batch(session, reader, now)
        if batch is None:
            return
        yield batch
        if batch.is_last and batch.is_settled:
            return  # Newer changes are left for the next call, or a busy course would keep this one for ever.


def courses_behind(session: Session, reader: Reader) -> list[int]:
    """Those with changes to read and, unless they are archived, those that this code has yet to read."""
    has_changes = exists().where(GradeChange.course_id == StoredCourse.id, GradeChange.reader == reader)
    is_read = exists().where(
        ReaderState.course_id == StoredCourse.id, ReaderState.reader == reader, ReaderState.code == CODE
    )
    return list(
        session.scalars(select(StoredCourse.id).where(has_changes | (StoredCourse.archived_at.is_(None) & ~is_read)))
    )


def settle(session: Session, batch: Batch) -> bool:
    """Deletes the batch's changes, and locks the reader. False, with nothing done, if another process was first."""
    state = {"batches": batch.number, "code": CODE, "as_of": batch.as_of}
    if batch.number == 1:
        # The reader has no row to lock yet.
        course = select(StoredCourse.id).filter_by(id=course_id_of(session))
        session.execute(course.with_for_update(key_share=True))
        if _state(session, batch.reader):
            return False
        session.add(ReaderState(reader=batch.reader, **state))
    else:
        is_next = update(ReaderState).filter_by(reader=batch.reader, batches=batch.number - 1)
        if session.scalar(is_next.values(state).returning(ReaderState.batches)) is None:
            return False
    for start in range(0, len(batch.change_ids), _IDS_AT_ONCE):
        read = GradeChange.id.in_(batch.change_ids[start : start + _IDS_AT_ONCE])
        session.execute(delete(GradeChange).where(read), execution_options={"synchronize_session": False})
    note(session, batch.reader, batch.postponed)
    batch.is_settled = True
    return True


def note(session: Session, reader: Reader, user_ids: Iterable[int] | None) -> None:
    """For a cause of the reader's own, have it look at these students again, or with None at everybody."""
    course_id = course_id_of(session)
    assert course_id is not None, "This needs a course's session."
    subjects = [watching.Subject(course_id, each) for each in ([None] if user_ids is None else user_ids)]
    watching.write(session.connection(), subjects, [reader])


def _state(session: Session, reader: Reader) -> ReaderState | None:
    return session.scalar(select(ReaderState).filter_by(reader=reader))


def _next_batch(session: Session, reader: Reader, now: datetime | None) -> Batch | None:
    state, is_ours = _state(session, reader), GradeChange.reader == reader
    starts_over = state is None or state.code != CODE
    first = select(GradeChange.user_id).where(is_ours, GradeChange.user_id.is_not(None)).distinct()
    named = {each for each in session.scalars(first.order_by(GradeChange.user_id).limit(BATCH_SIZE + 1)) if each}
    is_taken = GradeChange.user_id.is_(None) | GradeChange.submission_id.is_not(None)
    is_taken |= GradeChange.user_id.in_(sorted(named)[:BATCH_SIZE])
    query = select(GradeChange.id, GradeChange.user_id, GradeChange.submission_id).where(is_ours, is_taken)
    changes = session.execute(query).all()
    touched = {each.user_id for each in changes if each.user_id}
    if starts_over or any(not each.user_id and not each.submission_id for each in changes):
        touched |= _everybody(session)
    elif any(each.submission_id for each in changes):
        touched |= _authors(session, reader)
    if state and state.as_of and now:
        touched |= _closed_between(session, state.as_of, now)
    if not (starts_over or changes or touched):
        return None
    ordered = sorted(touched)
    return Batch(
        reader,
        user_ids=ordered[:BATCH_SIZE],
        starts_over=starts_over,
        is_last=len(touched | named) <= BATCH_SIZE,
        number=state.batches + 1 if state else 1,
        as_of=now,
        change_ids=[each.id for each in changes],
        postponed=ordered[BATCH_SIZE:],
    )


def _everybody(session: Session) -> set[int]:
    return set(session.scalars(select(User.id)))


def _authors(session: Session, reader: Reader) -> set[int]:
    """Looked up now and not by the writer, which cannot see an author whom another transaction is adding."""
    changed = select(GradeChange.submission_id).filter_by(reader=reader)
    senders = session.scalars(select(Submission.user_id).where(Submission.id.in_(changed), ~Submission.practice))
    return {*filter(None, senders), *session.scalars(select(Author.user_id).where(Author.submission_id.in_(changed)))}


def _closed_between(session: Session, then: datetime, now: datetime) -> set[int]:
    """The students for whom an exercise is closed at one of the times alone. The clock may have been set back."""
    course = rulebook.course_rules(session)
    exercises = {each.id: each for each in session.scalars(select(Exercise)) if each.rules.closes}

    def has_turned(exercise: Exercise, extension: datetime | None = None) -> bool:
        terms = Terms(exercise.slug, course, exercise.rules, extension)
        return (terms.phase(then) is Phase.CLOSED) != (terms.phase(now) is Phase.CLOSED)

    if any(map(has_turned, exercises.values())):
        return _everybody(session)
    extensions = select(Extension.user_id, Extension.exercise_id, Extension.due)
    rows = session.execute(extensions.where(Extension.exercise_id.in_(exercises)))
    return {user_id for user_id, exercise_id, due in rows if has_turned(exercises[exercise_id], due)}
