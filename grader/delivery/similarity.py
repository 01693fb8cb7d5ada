"""Carries similarity checks on: fingerprints go to slots that nothing else wants, and comparing to a child process.

All state is in the database, so a restart loses at most the jobs that were under way.
"""

import logging
import secrets
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime, timedelta
from multiprocessing.connection import Connection

from sqlalchemy import URL, ColumnElement, exists, func, select, update

from grader.delivery.leases import LEASE
from grader.processes import GradingProcess
from grader.similarity import sides
from grader.similarity.finishing import finish
from grader.similarity.models import Stage, StoredCheck, StoredWork
from grader.storage.database import Database
from worker.model.fingerprint import Fingerprint, View
from worker.queue.messages import Dropped, FingerprintDelivery, Fingerprinted, Lease, RunEvent, Started
from worker.service.environment import give_way

log = logging.getLogger(__name__)

MAX_TRIES = 3
_IDLE = timedelta(seconds=1)
_IS_UNREAD = StoredWork.is_wanted & StoredWork.fingerprint.is_(None)
_IS_RUNNING = StoredCheck.stage.in_((Stage.READING, Stage.COMPARING))


class SimilarityChecks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._looked_at: datetime | None = None
        self.is_running = False
        self._last_course_id = 0
        self._comparing: tuple[GradingProcess, str] | None = None
        """With the token of its lease."""

    def step(self, events: Iterable[RunEvent], now: datetime) -> None:
        self.record(events, now)
        if self._looked_at is None or abs(now - self._looked_at) >= _IDLE:
            self._looked_at = now
            with self._database.reading() as session:
                self.is_running = session.scalars(select(exists().where(_IS_RUNNING))).one()
            if self._comparing:
                self._watch(*self._comparing, now)
            elif self.is_running:
                self._compare(now)

    def in_flight(self, now: datetime) -> int:
        with self._database.reading() as session:
            return session.scalars(select(func.count(StoredWork.id)).where(_is_leased(StoredWork, now))).one()

    def claim(self, limit: int, now: datetime) -> list[FingerprintDelivery]:
        """Courses take turns."""
        if limit <= 0 or not self.is_running:
            return []
        in_turn = StoredWork.course_id <= self._last_course_id, StoredWork.course_id, StoredWork.id
        ready = select(StoredWork).where(_IS_UNREAD, ~_is_leased(StoredWork, now)).order_by(*in_turn).limit(limit)
        with self._database.reading() as session:
            if not session.scalar(ready):
                return []
        deliveries = []
        with self._database.writing() as session:
            for work in session.scalars(ready.with_for_update(skip_locked=True)).all():
                self._last_course_id = work.course_id
                if work.tries >= MAX_TRIES:
                    _store(work, Fingerprint(failure="Workers took it several times, and none finished."))
                    continue
                # The token stays, so that a job that only waited long in Redis is not done in vain.
                work.lease_token, work.lease_expires_at = work.lease_token or secrets.token_hex(16), now + LEASE
                job = sides.job_of(session, sides.subject_of(work), sides.revision_of(session, work))
                lease = Lease(run=work.id, token=work.lease_token, kind="fingerprint")
                deliveries.append(FingerprintDelivery(lease=lease, job=job))
        return deliveries

    def close(self, cut_short: Iterable[Lease] = ()) -> None:
        """What was under way is for the next start, and has used no try."""
        tokens = [lease.token for lease in cut_short]
        if self._comparing:
            self._comparing[0].close()
            tokens.append(self._comparing[1])
            self._comparing = None
        if tokens:
            with self._database.writing() as session:
                for table in (StoredWork, StoredCheck):
                    released = {"lease_token": None, "lease_expires_at": None, "tries": 0}
                    session.execute(update(table).where(table.lease_token.in_(tokens)).values(released))

    def record(self, events: Iterable[RunEvent], now: datetime) -> None:
        """Of all the events, those of fingerprints. A repeated or late one changes nothing."""
        if not (own := [event for event in events if event.lease.kind == "fingerprint"]):
            return
        with self._database.writing() as session:
            for event in own:
                held = select(StoredWork).filter_by(id=event.lease.run, lease_token=event.lease.token)
                if not (work := session.scalar(held.with_for_update())):
                    continue
                work.tries += isinstance(event, Started)
                work.lease_expires_at = None if isinstance(event, Dropped | Fingerprinted) else now + LEASE
                if isinstance(event, Dropped):
                    work.tries += 1  # A worker that refuses it never starts it.
                elif isinstance(event, Fingerprinted) and (
                    work.tries >= MAX_TRIES or not event.fingerprint.is_our_failure
                ):
                    _store(work, event.fingerprint)

    def _compare(self, now: datetime) -> None:
        has_unread = exists().where(StoredWork.exercise_id == StoredCheck.exercise_id, _IS_UNREAD)
        ready = select(StoredCheck).where(_IS_RUNNING, ~_is_leased(StoredCheck, now), ~has_unread)
        with self._database.writing() as session:
            first = ready.order_by(StoredCheck.started_at).limit(1).with_for_update(skip_locked=True)
            if not (check := session.scalar(first)):
                return
            if check.tries >= MAX_TRIES:
                log.error("The similarity check of exercise %d failed %d times.", check.exercise_id, check.tries)
                check.stage = Stage.FAILED
                return
            check.stage, check.tries = Stage.COMPARING, check.tries + 1
            token = check.lease_token = secrets.token_hex(16)
            check.lease_expires_at, url = now + LEASE, session.connection().engine.url
        self._comparing = GradingProcess(_finish, url, check.course_id, check.exercise_id, token), token

    def _watch(self, process: GradingProcess, token: str, now: datetime) -> None:
        has_ended = process.pipe.poll()
        with self._database.writing() as session:
            held = session.scalar(select(StoredCheck).filter_by(lease_token=token).with_for_update())
            if held:
                held.lease_expires_at = None if has_ended else now + LEASE
        if has_ended or not held:
            process.close()
            self._comparing = None


def _is_leased(table: type[StoredWork | StoredCheck], now: datetime) -> ColumnElement[bool]:
    # A lease that ends further ahead is from before the clock was set back.
    return table.lease_expires_at.is_not(None) & table.lease_expires_at.between(now, now + 2 * LEASE)


def _store(work: StoredWork, fingerprint: Fingerprint) -> None:
    work.fingerprint, work.failure, work.is_compiled = fingerprint, fingerprint.failure, View.PTX in fingerprint.views
    work.lease_token = work.lease_expires_at = None


def _finish(_: Connection, url: URL, course_id: int, exercise_id: int, token: str) -> None:
    give_way()
    with closing(Database(url)) as database:
        finish(database.of_course(course_id), exercise_id, token)
