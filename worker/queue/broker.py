"""Redis, as the recorder and the workers both see it.

Jobs go out as Celery tasks. Events come back on a plain list, which needs no bindings and so works at
once on a Redis that has come back empty.
"""

import logging
from typing import cast

import redis
from celery import Celery
from kombu.exceptions import OperationalError

from worker.errors import WarpgradeError
from worker.queue.messages import FORMAT, Delivery, Event, Malformed, read_event

log = logging.getLogger(__name__)

TASK = "warpgrade.grade"
EVENTS = "warpgrade.events"
UNREACHABLE = (redis.RedisError, OperationalError)
"""What any method of `Broker` raises while Redis is away."""

_TIMEOUTS = {"socket_timeout": 5, "socket_connect_timeout": 5}
_BATCH = 200


def job_queue(*, gpu: bool) -> str:
    """The format is part of the name, so that a worker never takes jobs that it would have to refuse."""
    return f"warpgrade.jobs.v{FORMAT}.{'gpu' if gpu else 'any'}"


class Broker:
    def __init__(self, url: str | None) -> None:
        if url is None:
            raise WarpgradeError(
                "WARPGRADE_REDIS_URL is not set, and the worker and the recorder talk through Redis. Set it, as in "
                "redis://127.0.0.1:6379/0, or run `warpgrade serve` alone, which then grades by itself."
            )
        try:
            if not url.startswith(("redis://", "rediss://")):
                raise ValueError(url)
            self._redis = redis.Redis.from_url(url, **_TIMEOUTS)
        except ValueError:
            raise WarpgradeError(
                "WARPGRADE_REDIS_URL is not a Redis address. Write it as redis://[:PASSWORD@]HOST:PORT/DB, "
                "or with rediss:// for TLS."
            ) from None
        self.celery = Celery("warpgrade", broker=url, set_as_current=False)
        self.celery.conf.update(
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_publish_retry=False,
            broker_transport_options=_TIMEOUTS,
        )

    def send(self, delivery: Delivery, *, gpu: bool) -> None:
        self.celery.send_task(
            TASK,
            args=[delivery.model_dump_json()],
            queue=job_queue(gpu=gpu),
            # Celery would otherwise quote the job, with its seed and solution, in headers and logs.
            argsrepr=f"(run {delivery.lease.run})",
        )

    def waiting(self, *, gpu: bool) -> int:
        """How many jobs no worker has taken yet. Kombu keeps jobs without a priority in one list."""
        return self._redis.llen(job_queue(gpu=gpu))

    def version(self) -> str:
        return str(cast(dict[str, object], self._redis.info("server"))["redis_version"])

    def emit(self, event: Event) -> None:
        self._redis.rpush(EVENTS, event.model_dump_json())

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
