"""The transport without Redis: the server grades in processes of its own."""

import logging
import os
import socket
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from itertools import cycle, islice
from multiprocessing.connection import Connection, wait

from sqlalchemy.exc import OperationalError

from grader import clock
from grader.delivery import leases, playground
from grader.delivery.arrivals import NewRunWatcher
from grader.delivery.similarity import SimilarityChecks
from grader.delivery.status import WorkerRegistry
from grader.delivery.timings import LeaderWatch
from grader.processes import GradingProcess
from grader.storage.database import Database
from worker.queue.messages import (
    Delivery,
    Done,
    Dropped,
    FingerprintDelivery,
    Fingerprinted,
    GaveWay,
    Hello,
    Lease,
    Played,
    PlaygroundDelivery,
    RunEvent,
    Timed,
    read_event,
)
from worker.queue.task import LONGEST_JOB_SECONDS, work_on
from worker.service.environment import CLEAN_UP_SECONDS, WorkerEnvironment, cards_of, clean_up, give_way
from worker.service.job_runner import JobRunner

log = logging.getLogger(__name__)


class LocalPool:
    def __init__(self, database: Database, environments: Sequence[WorkerEnvironment], size: int) -> None:
        self._database = database
        self._slots = [Slot(environment.shared_by(size)) for environment in islice(cycle(environments), size)]
        self._environments = environments
        self._cleaned_at: datetime | None = None
        self._unwritten: list[RunEvent] = []
        self._register = WorkerRegistry(database)
        self._leaders = LeaderWatch(database)
        self._similarity = SimilarityChecks(database)
        card = cards_of(environments)
        self._hello = Hello(worker=f"{socket.gethostname()}, process {os.getpid()}", slots=size, card=card)

    def run(self, stopping: Callable[[], bool]) -> None:
        arrivals = NewRunWatcher(self._database)
        while not stopping():
            try:
                self.step(clock.now())
                arrivals.wait(lambda: wait([slot.pipe for slot in self._slots], 0))
            except OperationalError as error:
                log.warning("The database cannot be used: %s", error.orig)
                time.sleep(1)

    def step(self, now: datetime) -> None:
        for slot in self._slots:
            self._unwritten += slot.collect(now)
        leases.record(self._database, self._unwritten, now)
        playground.record(self._database, self._unwritten, now)
        self._similarity.step(self._unwritten, now)
        self._unwritten = []
        self._register.heard(self._hello, now)
        leases.sweep(self._database, now)
        playground.sweep(self._database, now)
        idle = [slot for slot in self._slots if not slot.lease and not slot.played]
        for slot, program in zip(idle, playground.claim(self._database, len(idle), now), strict=False):
            slot.lend(program)
        free = [slot for slot in self._slots if not slot.lease and not slot.played]
        lent = [slot for slot in self._slots if slot.played and not slot.lease]
        free += lent if lent and playground.is_work_waiting(self._database) else []
        deliveries = leases.claim(self._database, len(free), now, has_card=bool(self._hello.card))
        if self._hello.card and not deliveries:
            self._leaders.step(now)
            deliveries = leases.claim_timing(self._database, len(free), now)
        for slot, delivery in zip(free, deliveries, strict=False):
            slot.give(delivery, now)
        idle = [slot for slot in self._slots if not slot.lease and not slot.played]
        for slot, work in zip(idle, self._similarity.claim(len(idle), now), strict=False):
            slot.give(work, now)
        if self._cleaned_at is None or abs(now - self._cleaned_at) >= timedelta(seconds=CLEAN_UP_SECONDS):
            self._cleaned_at = now
            clean_up(self._environments)

    def close(self) -> None:
        """Stop grading. What was cut short is queued again, for the next start."""
        for slot in self._slots:
            slot.close()
        leases.record(self._database, self._unwritten, clock.now())
        cut_short = [GaveWay(lease=slot.played) for slot in self._slots if slot.played]
        playground.record(self._database, [*self._unwritten, *cut_short], clock.now())
        held = [slot.lease for slot in self._slots if slot.lease]
        leases.release(self._database, [lease for lease in held if lease.kind == "run"])
        self._similarity.close(lease for lease in held if lease.kind == "fingerprint")
        self._register.left(self._hello)


class Slot:
    """One grading process, which takes jobs and gives events over a pipe."""

    def __init__(self, environment: WorkerEnvironment) -> None:
        self._environment = environment
        self.lease: Lease | None = None
        self.played: Lease | None = None
        """Of a playground's program, which gives way when an empty message is on the pipe."""
        self._next: Delivery | FingerprintDelivery | None = None
        """A job that waits for that. Sent at once, it and a large report might each wait for room on the pipe."""
        self._deadline: datetime | None = None
        self._start()

    def give(self, delivery: Delivery | FingerprintDelivery, now: datetime) -> None:
        self.lease, self._deadline = delivery.lease, now + timedelta(seconds=LONGEST_JOB_SECONDS)
        self._next = delivery if self.played else None
        self._process.send("" if self.played else delivery.model_dump_json())

    def lend(self, delivery: PlaygroundDelivery) -> None:
        self.played = delivery.lease
        self._process.send(delivery.model_dump_json())

    def collect(self, now: datetime) -> list[RunEvent]:
        """What the process has said since the last call. One that is dead or stuck is replaced."""
        events: list[RunEvent] = []
        try:
            while self.pipe.poll():
                event = read_event(self.pipe.recv_bytes())
                if not isinstance(event, Hello):
                    events.append(event)
                if isinstance(event, Played | GaveWay | Dropped) and event.lease.kind == "playground":
                    self.played = None
                    if self._next:
                        self.give(self._next, now)
                elif isinstance(event, Done | Timed | Fingerprinted | Dropped):
                    self.lease = self._deadline = None
        except (EOFError, OSError):
            return events + self._replace("The grading process died.")
        if self._deadline:  # The clock may have been set back.
            self._deadline = min(self._deadline, now + timedelta(seconds=LONGEST_JOB_SECONDS))
        if self._deadline and now > self._deadline:
            return events + self._replace(f"Grading took over {LONGEST_JOB_SECONDS} s.")
        return events

    def close(self) -> None:
        self._process.close()

    def _start(self) -> None:
        self._process = GradingProcess(_grade_forever, self._environment)
        self.pipe = self._process.pipe

    def _replace(self, cause: str) -> list[RunEvent]:
        log.warning("%s Starting another process.", cause)
        held = [lease for lease in (self.lease, self.played) if lease]
        self.lease = self.played = self._next = self._deadline = None
        self.close()
        self._start()
        return [Dropped(lease=lease, cause=cause) for lease in held]


def _grade_forever(pipe: Connection, environment: WorkerEnvironment) -> None:
    def emit(event: RunEvent) -> None:
        pipe.send_bytes(event.model_dump_json().encode())

    give_way()
    with JobRunner(environment) as job_runner:
        while True:
            if message := pipe.recv_bytes().decode():
                work_on(message, job_runner, emit, pipe.poll)
