"""Grading one delivery, the same in a Celery worker and in the server's own processes."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from worker.queue.messages import (
    HEARTBEAT_SECONDS,
    Alive,
    Delivery,
    Done,
    Dropped,
    FingerprintDelivery,
    Fingerprinted,
    GaveWay,
    Lease,
    Malformed,
    Played,
    PlaygroundDelivery,
    RunEvent,
    Started,
    Timed,
    read_delivery,
)
from worker.service import self_test
from worker.service.job_runner import JobRunner
from worker.service.playground import play

log = logging.getLogger(__name__)

LONGEST_JOB_SECONDS = 900
"""Far past grading's own limits: the transport kills a process that is stuck in spite of them."""

Emit = Callable[[RunEvent], None]


def work_on(message: str, job_runner: JobRunner, emit: Emit, must_give_way: Callable[[], bool]) -> bool:
    """Grade the delivery in `message`, telling `emit` how it goes. False if the environment is no longer fit to grade.

    No two calls of `emit` overlap. A playground's program gives way as soon as `must_give_way` says so.
    """
    try:
        delivery = read_delivery(message)
    except Malformed as error:
        log.error("Refused a job. %s", error)
        if error.lease:
            emit(Dropped(lease=error.lease, cause=str(error)))
        return True
    emit(Started(lease=delivery.lease))
    with _heartbeat(delivery.lease, emit):
        if isinstance(delivery, PlaygroundDelivery):
            report = play(delivery.job, job_runner.environment, must_give_way)
            result: RunEvent = Played(lease=delivery.lease, report=report) if report else GaveWay(lease=delivery.lease)
        elif isinstance(delivery, FingerprintDelivery):
            result = Fingerprinted(lease=delivery.lease, fingerprint=job_runner.fingerprint(delivery.job))
        else:
            result = _result(delivery, job_runner)
    emit(result)
    return not isinstance(result, Dropped)


def _result(delivery: Delivery, job_runner: JobRunner) -> Timed | Done | Dropped:
    if delivery.job.timing:
        return Timed(lease=delivery.lease, timing=job_runner.time_on_card(delivery.job))
    report = job_runner.grade(delivery.job)
    if (
        job_runner.environment.card
        and self_test.casts_doubt(report)
        and (fault := self_test.fault_of(job_runner.environment))
    ):
        log.error("The card has failed, so run %d is handed back. %s", delivery.lease.run, fault)
        return Dropped(lease=delivery.lease, cause=f"A worker's card failed. {fault}")
    return Done(lease=delivery.lease, report=report)


@contextmanager
def _heartbeat(lease: Lease, emit: Emit) -> Iterator[None]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            emit(Alive(lease=lease))

    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
