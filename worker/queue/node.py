"""The Celery worker. It is given Redis and an environment, and never the database."""

import ctypes
import logging
import math
import multiprocessing
import os
import signal
import socket
import time
from collections.abc import Sequence
from functools import cache
from typing import Any

from celery import bootsteps, signals
from celery.utils.log import current_process_index  # type: ignore[attr-defined]
from kombu import Queue

from worker.queue.broker import TASK, UNREACHABLE, Broker, job_queue
from worker.queue.messages import HEARTBEAT_SECONDS, Done, Event, Hello, Played
from worker.queue.task import LONGEST_JOB_SECONDS, work_on
from worker.sandbox.priority import give_way
from worker.service.environment import CLEAN_UP_SECONDS, WorkerEnvironment, cards_of, clean_up
from worker.service.job_runner import JobRunner

log = logging.getLogger(__name__)

_REPORT_TRIES = 30
_SLOTS_FOR_A_JOB = 8


def run_worker(broker: Broker, environments: Sequence[WorkerEnvironment], slots: int) -> bool:
    """Grade jobs until the worker stops. True if it was told to, and False if it broke down or a card failed."""
    has_failed, is_stopping = multiprocessing.RawValue(ctypes.c_bool), multiprocessing.RawValue(ctypes.c_bool)
    node = os.getpid()
    hello = Hello(worker=f"{node}@{socket.gethostname()}", slots=slots, card=cards_of(environments))
    kinds = (False, True) if hello.card else (False,)
    queues = [job_queue(gpu=gpu, playground=playground) for playground in (False, True) for gpu in kinds]
    app = broker.celery
    app.conf.update(
        task_queues=[Queue(name, routing_key=name) for name in queues],
        task_default_queue=queues[0],
        task_time_limit=LONGEST_JOB_SECONDS,
        # A job leaves Redis only for a free slot, and for good: bringing it back is the recorder's work.
        worker_prefetch_multiplier=1,
        worker_disable_prefetch=True,
        task_acks_late=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )

    @cache
    def job_runner() -> JobRunner:
        """That of the slot's process which calls."""
        give_way()
        environment = environments[(current_process_index(base=0) or 0) % len(environments)]
        # Most slots are idle most of the time, so a job may use the cores of several.
        return JobRunner(environment.shared_by(math.ceil(slots / _SLOTS_FOR_A_JOB)))

    def must_give_way() -> bool:
        return is_stopping.value or _is_waiting(broker, kinds)

    @app.task(name=TASK, shared=False)
    def grade(message: str) -> None:
        if not work_on(message, job_runner(), lambda event: _emit(broker, event), must_give_way):
            has_failed.value = True
            if os.getppid() == node:  # An orphan's parent is init.
                os.kill(node, signal.SIGTERM)

    class Periodic(bootsteps.StartStopStep):
        """Says hello, and cleans up, for as long as the worker is connected and taking jobs."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        _entries: Sequence[Any] = ()

        def start(self, parent: Any) -> None:
            clean_up(environments)
            _emit(broker, hello)
            self._entries = (
                parent.timer.call_repeatedly(HEARTBEAT_SECONDS, _emit, (broker, hello)),
                parent.timer.call_repeatedly(CLEAN_UP_SECONDS, clean_up, (environments,)),
            )

        def stop(self, parent: Any) -> None:
            for entry in self._entries:
                entry.cancel()

    app.steps["consumer"].add(Periodic)
    # Honcho and shells signal a whole process group. Only the parent should hear: it lets jobs finish.
    signals.worker_process_init.connect(lambda **_: job_runner(), weak=False)
    signals.worker_process_shutdown.connect(lambda **_: job_runner().close(), weak=False)
    # Celery's own exit status calls Ctrl-C a failure.
    signals.worker_shutting_down.connect(lambda **_: setattr(is_stopping, "value", True), weak=False)
    log.info("Worker %s has %d slots and %s.", hello.worker, slots, hello.card or "no GPU")
    worker = app.Worker(
        hostname=hello.worker,
        concurrency=slots,
        pool_cls="prefork",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    return is_stopping.value and not has_failed.value


def _is_waiting(broker: Broker, kinds: Sequence[bool]) -> bool:
    """Whether Redis holds a graded job that this worker could take. A free slot would have taken it at once."""
    try:
        return any(broker.waiting(gpu=gpu) for gpu in kinds)
    except UNREACHABLE:
        return False


def _emit(broker: Broker, event: Event) -> None:
    """A lost sign of life is followed by another. A lost report means grading again, so it is worth a wait."""
    for tries_left in reversed(range(_REPORT_TRIES if isinstance(event, Done | Played) else 1)):
        try:
            broker.emit(event)
        except UNREACHABLE as error:
            if tries_left:
                time.sleep(1)
            else:
                log.warning("Could not send %r to Redis: %s", event.kind, error)
        else:
            return
