"""Redis, as the recorder and the workers both see it.

Jobs go out as Celery tasks. Events come back on a plain list, which needs no bindings and so works at
once on a Redis that has come back empty.
"""

import logging
import os
from datetime import timedelta
from typing import cast

import redis
from celery import Celery
from kombu.exceptions import OperationalError

from worker.queue.address import read_address
from worker.queue.messages import FORMAT, AnyDelivery, Done, Event, Fingerprinted, Malformed, Played, read_event

log = logging.getLogger(__name__)

TASK = "warpgrade.grade"
EVENTS = "warpgrade.events"
UNREACHABLE = (redis.RedisError, OperationalError)
"""What any method of `Broker` raises while Redis is away."""

_TIMEOUTS = {"socket_timeout": 5, "socket_connect_timeout": 5}
_BATCH = 200
_KEPT = timedelta(days=1)
"""How long jobs and reports that nobody takes stay in Redis. They hold students' code, and can be sent again."""


def job_queue(*, gpu: bool, playground: bool = False) -> str:
    """The format is part of the name, so that a worker never takes jobs that it would have to refuse."""
    return f"warpgrade.jobs.v{FORMAT}.{'gpu' if gpu else 'any'}{'.playground' * playground}"


class Broker:
    def __init__(self, url: str | None) -> None:
        address = read_address(url)
        self._redis = redis.Redis.from_url(address.url, **_TIMEOUTS, **address.tls)
        # Celery lets these overrule what it is given, and another program's would send our jobs to its server.
        for name in [name for name in os.environ if name.startswith("CELERY_")]:
            del os.environ[name]
        self.celery = Celery("warpgrade", broker=address.url, set_as_current=False)
        self.celery.conf.update(
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_publish_retry=False,
            broker_transport_options=_TIMEOUTS,
            broker_use_ssl=address.tls,
        )

    def send(self, delivery: AnyDelivery, *, gpu: bool) -> None:
        """Fingerprints share the playground's queue, so that only graded work is ever in the other."""
        queue = job_queue(gpu=gpu, playground=delivery.lease.kind != "run")
        self.celery.send_task(
            TASK,
            args=[delivery.model_dump_json()],
            queue=queue,
            # Celery would otherwise quote the job, with its seed and solution, in headers and logs.
            argsrepr=f"(run {delivery.lease.run})",
        )
        self._redis.expire(queue, _KEPT)

    def waiting(self, *, gpu: bool, playground: bool = False) -> int:
        """How many jobs no worker has taken yet. Kombu keeps jobs without a priority in one list."""
        return self._redis.llen(job_queue(gpu=gpu, playground=playground))

    def version(self) -> str:
        """It connects in both ways that we use."""
        with self.celery.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
        return str(cast(dict[str, object], self._redis.info("server"))["redis_version"])

    def emit(self, event: Event) -> None:
        self._redis.rpush(EVENTS, event.model_dump_json())
        if isinstance(event, Done | Played | Fingerprinted):
            self._redis.expire(EVENTS, _KEPT)

    def rewrite_log(self) -> None:
        """Redis's append-only file, if it has one, keeps every job that was ever sent until it is rewritten."""
        state = cast(dict[str, object], self._redis.info("persistence"))
        if state.get("aof_enabled") and not state.get("aof_rewrite_in_progress"):
            self._redis.bgrewriteaof()

    def has_events(self) -> bool:
        return bool(self._redis.exists(EVENTS))

    def receive(self) -> tuple[list[Event], bool]:
        """Take the oldest events. Also says whether that was all."""
        messages = cast(list[bytes] | None, self._redis.lpop(EVENTS, _BATCH)) or []
        events = []
        for message in messages:
            try:
                events.append(read_event(message))
            except Malformed as error:
                log.error("Ignored an event. %s", error)
        return events, len(messages) < _BATCH

    def close(self) -> None:
        self._redis.close()
        self.celery.close()
