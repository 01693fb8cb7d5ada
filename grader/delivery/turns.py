"""Which queued runs go next. Within one priority the courses take turns, and each keeps its own order."""

from collections import Counter, deque

from sqlalchemy import ColumnElement, exists, select, update
from sqlalchemy.orm import Session

from grader.storage.columns import StoredCourse
from grader.submissions.models import Run, RunState


def next_runs(session: Session, queued: ColumnElement[bool], limit: int) -> list[Run]:
    """Locks them. The course with the fewest runs out goes first, so that slow jobs earn it no more of the workers."""
    has_work = exists().where(Run.course_id == StoredCourse.id, queued)
    last_turn = dict(session.execute(select(StoredCourse.id, StoredCourse.last_turn).where(has_work)).all())
    heads = select(Run).where(queued).order_by(*Run.queue_order()).limit(limit).with_for_update(skip_locked=True)
    lines = {each: deque(session.scalars(heads.where(Run.course_id == each))) for each in last_turn}
    if len(lines) < 2:
        return [run for line in lines.values() for run in line]

    leased = select(Run.course_id).where(Run.state.in_((RunState.SENT, RunState.RUNNING)))
    out, chosen = Counter(session.scalars(leased)), list[Run]()
    while len(chosen) < limit and (waiting := [each for each, line in lines.items() if line]):
        course_id = min(waiting, key=lambda each: (lines[each][0].priority, out[each], last_turn[each], each))
        chosen.append(lines[course_id].popleft())
        out[course_id] += 1
        last_turn[course_id] = max(last_turn.values()) + 1
    for course_id in sorted({run.course_id for run in chosen}):
        session.execute(update(StoredCourse).filter_by(id=course_id).values(last_turn=last_turn[course_id]))
    return chosen
