"""Leases for the playground's runs. They take only slots that graded work leaves idle, and give them back at once."""

import secrets
from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session, aliased

from grader.delivery.leases import IS_TIMING, LEASE
from grader.playground.models import ProgramRun
from grader.storage.database import Database
from grader.submissions.models import Run, RunKind, RunState
from worker.queue.messages import Dropped, GaveWay, Lease, Played, PlaygroundDelivery, RunEvent
from worker.service.playground_process import failure

MAX_TRIES = 2
_OUT = (RunState.SENT, RunState.RUNNING)
_FOR_ANY_SLOT = ~IS_TIMING & ~Run.needs_gpu
"""Work that waits for a card is no reason to leave a slot without one idle."""


def claim(database: Database, limit: int, now: datetime) -> list[PlaygroundDelivery]:
    """Oldest first, and one at a time for each person."""
    other = aliased(ProgramRun)
    busy_people = select(other.user_id).where(other.state.in_(_OUT))
    ready = (ProgramRun.state == RunState.QUEUED) & ProgramRun.user_id.not_in(busy_people)
    if limit <= 0 or not _count(database, ready) or is_work_waiting(database, _FOR_ANY_SLOT):
        return []
    with database.writing() as session:
        firsts = select(func.min(ProgramRun.id)).where(ready).group_by(ProgramRun.user_id)
        query = select(ProgramRun).where(ProgramRun.id.in_(firsts), ProgramRun.state == RunState.QUEUED)
        runs = session.scalars(query.order_by(ProgramRun.id).limit(limit).with_for_update(skip_locked=True))
        return [_lease(run, now) for run in runs.all()]


def record(database: Database, events: Iterable[RunEvent], now: datetime) -> None:
    """Of all the events, those of the playground. A repeated or late one changes nothing."""
    if not (own := [event for event in events if event.lease.kind == "playground"]):
        return
    with database.writing() as session:
        for event in own:
            if (run := _held(session, event.lease)) is None:
                continue
            run.state, run.lease_expires_at = RunState.RUNNING, now + LEASE
            if isinstance(event, Played):
                run.report = event.report if run.program_id else None
                _unlease(run, RunState.DONE)
            elif isinstance(event, GaveWay):
                _unlease(run, RunState.QUEUED)
            elif isinstance(event, Dropped):
                _retry(run, event.cause)


def sweep(database: Database, now: datetime) -> None:
    # A lease that ends further ahead is from before the clock was set back.
    lost = ProgramRun.state.in_(_OUT) & ~ProgramRun.lease_expires_at.between(now, now + 2 * LEASE)
    if _count(database, lost):
        with database.writing() as session:
            for run in session.scalars(select(ProgramRun).where(lost).with_for_update(skip_locked=True)).all():
                if run.state is RunState.RUNNING:
                    _retry(run, "The worker stopped answering.")
                else:
                    _unlease(run, RunState.QUEUED)


def keep_waiting(database: Database, now: datetime) -> None:
    """Extend the leases of runs that are known to be waiting in Redis."""
    due = (ProgramRun.state == RunState.SENT) & (ProgramRun.lease_expires_at <= now + LEASE / 2)
    if _count(database, due):
        with database.writing() as session:
            session.execute(update(ProgramRun).where(due).values(lease_expires_at=now + LEASE))


def in_flight(database: Database) -> int:
    return _count(database, ProgramRun.state.in_(_OUT))


def is_work_waiting(database: Database, *conditions: ColumnElement[bool]) -> bool:
    """The demo's class is made up, so its work comes after a visitor's program."""
    waiting = select(Run.id).where(Run.state == RunState.QUEUED, Run.kind != RunKind.DEMO, *conditions)
    with database.reading() as session:
        return session.scalar(waiting.limit(1)) is not None


def _count(database: Database, condition: ColumnElement[bool]) -> int:
    with database.reading() as session:
        return session.scalars(select(func.count(ProgramRun.id)).where(condition)).one()


def _lease(run: ProgramRun, now: datetime) -> PlaygroundDelivery:
    assert run.job
    lease = Lease(run=run.id, token=secrets.token_hex(16), kind="playground")
    run.state, run.lease_token, run.lease_expires_at = RunState.SENT, lease.token, now + LEASE
    return PlaygroundDelivery(lease=lease, job=run.job)


def _held(session: Session, lease: Lease) -> ProgramRun | None:
    return session.scalar(select(ProgramRun).filter_by(id=lease.run, lease_token=lease.token).with_for_update())


def _unlease(run: ProgramRun, state: RunState) -> None:
    """One that a newer run has replaced is not queued again."""
    run.state, run.lease_token, run.lease_expires_at = state if run.program_id else RunState.DONE, None, None


def _retry(run: ProgramRun, cause: str) -> None:
    run.tries += 1
    if run.tries >= MAX_TRIES and run.program_id:
        run.report = failure(f"The program was started {run.tries} times and never finished. {cause}")
    _unlease(run, RunState.QUEUED if run.tries < MAX_TRIES else RunState.DONE)
