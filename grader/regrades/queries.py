"""Reading regrades back: their progress for staff, and notices for the students whose results changed."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import Session, aliased, joinedload

from grader.accounts.models import Account
from grader.delivery.models import has_gpu_workers
from grader.delivery.timings import HAS_TIMING_QUEUED
from grader.errors import NotFound
from grader.regrades.models import RegradeItem, RegradeStage, StoredRegrade
from grader.regrades.selection import Selection
from grader.submissions import authors
from grader.submissions.marks import StoredMarks
from grader.submissions.models import Run, Submission
from worker.model.report import Verdict

_RECENT = timedelta(minutes=2)


@dataclass(frozen=True)
class Regrade:
    id: int
    exercise: str
    revision: str
    is_outdated: bool
    """The exercise has been published again since."""
    selection: Selection
    reason: str
    stage: RegradeStage
    started_by: str
    started_at: datetime
    applied_at: datetime | None


@dataclass(frozen=True)
class RegradeProgress:
    done: int
    total: int
    seconds_left: int | None
    """At the pace of the last two minutes. None until a run has finished."""

    @property
    def is_done(self) -> bool:
        return self.done == self.total


@dataclass(frozen=True)
class RegradeNotice:
    """What a student is told of one submission in an applied regrade."""

    regrade_id: int
    submission_id: int
    exercise: str
    reason: str
    applied_at: datetime
    old_verdict: Verdict | None
    old_score: float | None


def regrade(session: Session, regrade_id: int) -> Regrade:
    for found in _find(session, StoredRegrade.id == regrade_id):
        return found
    raise NotFound(f"There is no regrade {regrade_id}.")


def regrades(session: Session) -> list[Regrade]:
    """Newest first."""
    return _find(session)


def progress(session: Session, regrade_id: int, now: datetime) -> RegradeProgress:
    is_recent = Run.finished_at > now - _RECENT
    # With no card in the course, a run would wait for its points for speed for ever.
    is_timed = ~(HAS_TIMING_QUEUED & has_gpu_workers(now))
    counts = (func.count(), func.count(Run.finished_at).filter(is_timed), func.count().filter(is_recent))
    query = select(*counts, func.min(Run.started_at).filter(is_recent))
    runs = query.join_from(RegradeItem, Run, RegradeItem.new_run_id == Run.id).where(
        RegradeItem.regrade_id == regrade_id
    )
    total, done, recent, since = session.execute(runs).one()
    left = math.ceil((total - done) * (now - since).total_seconds() / recent) if since else None
    return RegradeProgress(done, total, left)


def notices(session: Session, account: Account) -> list[RegradeNotice]:
    """Oldest first."""
    old = aliased(Run)
    marks = case((StoredMarks.released & (old.markable > 0), StoredMarks.points), else_=0)
    query = (
        select(StoredRegrade, RegradeItem.submission_id, old.verdict, old.score + marks)
        .options(joinedload(StoredRegrade.exercise))
        .join_from(StoredRegrade, RegradeItem)
        .join(Submission, RegradeItem.submission_id == Submission.id)
        .join(old, RegradeItem.old_run_id == old.id)
        .outerjoin(StoredMarks, StoredMarks.submission_id == Submission.id)
        .where(authors.is_by([account.id]), RegradeItem.taken, StoredRegrade.stage == RegradeStage.APPLIED)
        .order_by(StoredRegrade.applied_at)
    )
    return [
        RegradeNotice(stored.id, number, stored.exercise.slug, stored.reason, stored.applied_at, verdict, score)
        for stored, number, verdict, score in session.execute(query)
        if stored.applied_at
    ]


def _find(session: Session, *conditions: ColumnElement[bool]) -> list[Regrade]:
    query = select(StoredRegrade).where(*conditions).options(joinedload(StoredRegrade.exercise))
    return [
        Regrade(
            id=stored.id,
            exercise=stored.exercise.slug,
            revision=stored.revision_hash,
            is_outdated=stored.revision_hash != stored.exercise.revision_hash,
            selection=stored.selection,
            reason=stored.reason,
            stage=stored.stage,
            started_by=stored.started_by,
            started_at=stored.started_at,
            applied_at=stored.applied_at,
        )
        for stored in session.scalars(query.order_by(StoredRegrade.id.desc()))
    ]
