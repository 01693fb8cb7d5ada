"""The transport through Redis: sends runs to Celery workers and writes their events to the database."""

import logging
import time
from collections.abc import Callable
from datetime import datetime, timedelta

from redis import ResponseError
from sqlalchemy.exc import OperationalError

from grader import clock
from grader.delivery import leases, playground
from grader.delivery.arrivals import NewRunWatcher, wait_for_news
from grader.delivery.similarity import SimilarityChecks
from grader.delivery.status import WorkerRegistry
from grader.delivery.timings import LeaderWatch
from grader.storage.database import Database
from worker.queue.broker import UNREACHABLE, Broker
from worker.queue.messages import FORMAT, HEARTBEAT_SECONDS, Delivery, Hello, RunEvent

log = logging.getLogger(__name__)

SETTLE = timedelta(seconds=3 * HEARTBEAT_SECONDS)
"""After an outage, how long running jobs have to send a heartbeat before any lease may expire."""
REWRITE_EVERY = timedelta(hours=1)
"""How long Redis's append-only file may hold a job that is done, and so a student's code."""


class Recorder:
    def __init__(self, database: Database, broker: Broker, *, require_gpu: bool) -> None:
        self._database = database
        self._broker = broker
        self._gpu = require_gpu
        self._workers: dict[str, tuple[Hello, datetime]] = {}
        self._register = WorkerRegistry(database)
        self._leaders = LeaderWatch(database)
        self._similarity = SimilarityChecks(database)
        self._arrivals = NewRunWatcher(database)
        self._unwritten: list[RunEvent] = []
        self._listening_since: datetime | None = None
        self._outage: str | None = None
        self._rewritten_at: datetime | None = None

    def run(self, stopping: Callable[[], bool]) -> None:
        while not stopping():
            if not self.step(clock.now()):
                time.sleep(1)
        self._similarity.close()

    def step(self, now: datetime) -> bool:
        """One round of listening, sweeping, sending and waiting. False if Redis or the database was away."""
        # Times from before the clock was set back would hold everything up until it had caught up.
        self._workers = {name: (hello, min(heard, now)) for name, (hello, heard) in self._workers.items()}
        self._listening_since = self._listening_since and min(self._listening_since, now)
        try:
            if self._listen(now):
                self._sweep(now)
                is_full = self._send(now)
                self._rewrite_log(now)
                (wait_for_news if is_full else self._arrivals.wait)(self._broker.has_events)
        except UNREACHABLE as error:
            return self._note_outage(f"Redis is unreachable: {error}")
        except OperationalError as error:
            return self._note_outage(f"The database cannot be used: {error.orig}")
        if self._listening_since is None:
            log.info("The recorder is connected to Redis and the database.")
            self._listening_since, self._outage = now, None
        return True

    def _rewrite_log(self, now: datetime) -> None:
        if self._rewritten_at is None or abs(now - self._rewritten_at) >= REWRITE_EVERY:
            self._rewritten_at = now
            try:
                self._broker.rewrite_log()
            except ResponseError as error:
                log.warning("Redis keeps students' code in its append-only file, and will not rewrite it: %s", error)

    def _note_outage(self, outage: str) -> bool:
        if outage != self._outage:
            log.warning("%s Queued work is safe; trying again every second.", outage)
        self._listening_since, self._outage = None, outage
        return False

    def _listen(self, now: datetime) -> bool:
        """Record what workers have said. True once there is no backlog, which might hold any lease's heartbeat."""
        drained = False
        if not self._unwritten:
            events, drained = self._broker.receive()
            for event in events:
                if isinstance(event, Hello):
                    self._greet(event, now)
                else:
                    self._unwritten.append(event)
        for hello, heard in self._workers.values():
            self._register.heard(hello, heard, self._unfit(hello))
        leases.record(self._database, self._unwritten, now)
        playground.record(self._database, self._unwritten, now)
        self._similarity.step(self._unwritten, now)
        self._unwritten = []
        return drained

    def _greet(self, hello: Hello, now: datetime) -> None:
        if hello.worker not in self._workers:
            log.info("Worker %s joined, with %d slots and %s.", hello.worker, hello.slots, hello.card or "no GPU")
            if unfit := self._unfit(hello):
                log.warning("Worker %s will get no jobs: %s.", hello.worker, unfit)
        self._workers[hello.worker] = (hello, now)

    def _unfit(self, hello: Hello) -> str | None:
        if hello.format != FORMAT:
            return f"its Warpgrade {hello.warpgrade} reads job format {hello.format}, and ours is {FORMAT}"
        if self._gpu and hello.card is None:
            return "it has no GPU, and WARPGRADE_REQUIRE_GPU is set"
        return None

    def _sweep(self, now: datetime) -> None:
        for name, (_, heard) in list(self._workers.items()):
            if now - heard >= leases.LEASE:
                log.warning("Worker %s has gone quiet.", name)
                del self._workers[name]
        sent, _ = leases.in_flight(self._database)
        # A job that waits in Redis behind slow ones sends no heartbeat, but it is not lost.
        if sent and sum(self._broker.waiting(gpu=gpu) for gpu in {self._gpu, True}) >= sent:
            leases.keep_waiting(self._database, now)
        if self._broker.waiting(gpu=self._gpu, playground=True):
            playground.keep_waiting(self._database, now)
        if self._listening_since is not None and now - self._listening_since >= SETTLE:
            leases.sweep(self._database, now)
            playground.sweep(self._database, now)

    def _send(self, now: datetime) -> bool:
        """True if the workers have all that they can be given."""
        fit = [hello for hello, _ in self._workers.values() if not self._unfit(hello)]
        if not (slots := sum(hello.slots for hello in fit)):
            return True
        with_cards = sum(hello.slots for hello in fit if hello.card)
        if not self._gpu:
            self._send_each(leases.claim_for_cards(self._database, with_cards, now), gpu=True)
        busy = sum(leases.in_flight(self._database))
        if busy and not with_cards:  # Jobs that a silent card has left in Redis must not keep the others idle.
            busy -= leases.in_flight(self._database, for_cards=True)[0] if self._broker.waiting(gpu=True) else 0
        # A few spare jobs keep workers busy. The rest wait in the database, which keeps their order.
        room = slots + max(1, slots // 4) - busy
        deliveries = leases.claim(self._database, room, now, has_card=self._gpu)
        self._send_each(deliveries, gpu=self._gpu)
        if with_cards and not deliveries:
            self._leaders.step(now)
            self._send_each(leases.claim_timing(self._database, with_cards - busy, now), gpu=True)
        # The playground's runs are not among the busy: a worker ends one as soon as a job waits in Redis.
        if not deliveries and slots > busy:
            for program in playground.claim(self._database, slots - busy - playground.in_flight(self._database), now):
                self._broker.send(program, gpu=self._gpu)
            if self._similarity.is_running:
                idle = slots - busy - playground.in_flight(self._database) - self._similarity.in_flight(now)
                for work in self._similarity.claim(idle, now):
                    self._broker.send(work, gpu=self._gpu)
        return len(deliveries) >= room

    def _send_each(self, deliveries: list[Delivery], *, gpu: bool) -> None:
        for position, delivery in enumerate(deliveries):
            try:
                self._broker.send(delivery, gpu=gpu)
            except UNREACHABLE:
                leases.release(self._database, [unsent.lease for unsent in deliveries[position:]])
                raise
