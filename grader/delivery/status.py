"""The workers' heartbeats and the state of the queue, kept in the database so that the portal needs no Redis."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.delivery.leases import IS_TIMING, LEASE
from grader.delivery.models import REMEMBERED, StoredWorker
from grader.storage.database import Database
from grader.submissions.models import WAITING, Run, RunKind, RunState
from worker.queue.messages import Hello

_WRITE_EVERY = LEASE / 3


@dataclass(frozen=True)
class WorkerStatus:
    name: str
    card: str | None
    slots: int
    version: str
    unfit: str | None
    heard_at: datetime
    is_alive: bool


@dataclass(frozen=True)
class QueueStatus:
    live: int
    background: int
    running: int
    oldest_wait: timedelta | None
    """Of live work."""
    workers: list[WorkerStatus]
    for_gpus: int
    """Of the waiting runs, those that only a worker with a card may take."""
    for_speed: int
    """Passes that wait to be timed for their points. They are counted in none of the above."""

    @property
    def has_card(self) -> bool:
        return any(worker.card for worker in self.workers if worker.is_alive and not worker.unfit)

    @property
    def slots(self) -> int:
        return sum(worker.slots for worker in self.workers if worker.is_alive and not worker.unfit)


class WorkerRegistry:
    """Stores a worker's heartbeat, at most every few seconds."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._written: dict[str, datetime] = {}

    def heard(self, hello: Hello, now: datetime, unfit: str | None = None) -> None:
        if hello.worker in self._written and abs(now - self._written[hello.worker]) < _WRITE_EVERY:
            return
        facts = {"card": hello.card, "slots": hello.slots, "version": hello.warpgrade, "unfit": unfit}
        with self._database.writing() as session:
            session.execute(delete(StoredWorker).where(StoredWorker.heard_at < now - REMEMBERED))
            session.merge(StoredWorker(name=hello.worker[:255], heard_at=now, **facts))
        self._written[hello.worker] = now

    def left(self, hello: Hello) -> None:
        with self._database.writing() as session:
            session.execute(delete(StoredWorker).filter_by(name=hello.worker))


def queue(session: Session, now: datetime) -> QueueStatus:
    is_waiting, is_live = Run.state.in_(WAITING), Run.kind == RunKind.LIVE
    live_work, other_work = is_waiting & is_live, is_waiting & ~is_live & ~IS_TIMING
    counts = (func.count().filter(live_work), func.count().filter(other_work), func.count().filter(~is_waiting))
    for_a_card = func.count().filter(is_waiting & Run.needs_gpu)
    for_points = func.count().filter(is_waiting & (Run.kind == RunKind.SPEED))
    query = select(func.min(Run.queued_at).filter(live_work), *counts, for_a_card, for_points).where(
        Run.state.in_((*WAITING, RunState.RUNNING))
    )
    oldest, live, background, running, for_gpus, for_speed = session.execute(query).one()
    workers = [_worker(each, now) for each in session.scalars(select(StoredWorker).order_by(StoredWorker.name))]
    oldest_wait = now - min(oldest, now) if oldest else None
    return QueueStatus(live, background, running, oldest_wait, workers, for_gpus, for_speed)


def _worker(stored: StoredWorker, now: datetime) -> WorkerStatus:
    """A heartbeat with a future time is from before the clock was set back, so it does not count."""
    is_alive = abs(now - stored.heard_at) < LEASE
    return WorkerStatus(stored.name, stored.card, stored.slots, stored.version, stored.unfit, stored.heard_at, is_alive)
