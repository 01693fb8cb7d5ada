"""A real Celery worker on a real Redis, with no recorder and no database."""

import os
import signal
import time
from contextlib import closing

import pytest

from tests.support.builders import SOURCE, slow_add
from tests.support.grading import runner_for
from tests.support.servers import eventually
from worker.exercise.revision import find
from worker.model.source import SourceTree
from worker.queue import task
from worker.queue.broker import Broker
from worker.queue.messages import Alive, Delivery, Done, Dropped, Hello, Lease, Started
from worker.service.job import Job

JOB = Job(sources=SourceTree.of(SOURCE), revision=find("add"), seed=1)


def delivery(run, job=JOB, **fields):
    return Delivery(lease=Lease(run=run, token="a" * 32), job=job, **fields)


@pytest.fixture
def broker(stack):
    stack.start_redis()
    with closing(Broker(stack.redis.url)) as broker:
        yield broker


def events_until(broker, kind):
    events = []

    def arrived():
        events.extend(broker.receive()[0])
        return any(isinstance(event, kind) for event in events)

    eventually(arrived, kind.__name__)
    return events


def test_a_worker_announces_itself_refuses_what_it_cannot_read_and_goes_on(stack, broker, environment):
    worker = stack.start_worker(concurrency=1)
    hello = events_until(broker, Hello)[0]
    assert (hello.slots, hello.card) == (1, environment.card and environment.card.name)
    broker.send(delivery(1, format=9), gpu=False)
    broker.send(delivery(2), gpu=False)
    dropped, started, done = (each for each in events_until(broker, Done) if not isinstance(each, Hello | Alive))
    assert [(type(each), each.lease.run) for each in (dropped, started)] == [(Dropped, 1), (Started, 2)]
    assert "format 9" in dropped.cause
    assert done.report.verdict == "passed"
    assert worker.stop() == 0


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=["honcho", "Ctrl-C"])
@pytest.mark.exhaustive
def test_a_signal_to_the_whole_process_group_lets_the_job_finish(stack, broker, how):
    worker = stack.start_worker()
    broker.send(delivery(1, Job(sources=SourceTree.of(SOURCE), revision=slow_add(2), seed=1)), gpu=False)
    events_until(broker, Started)
    os.killpg(worker.popen.pid, how)
    assert worker.popen.wait(90) == 0
    assert [each.report.verdict for each in broker.receive()[0] if isinstance(each, Done)] == ["passed"]
    assert "Traceback" not in worker.output


@pytest.mark.exhaustive
def test_only_a_worker_with_a_card_takes_gpu_jobs(stack, broker, environment):
    broker.send(delivery(1), gpu=True)
    for run in (2, 3):
        broker.send(delivery(run), gpu=False)
    stack.start_worker()
    eventually(lambda: broker.waiting(gpu=False) == 0, "both plain jobs to be taken")
    # Queues are polled in turn, so a worker that listened to both would have taken it by now.
    assert broker.waiting(gpu=True) == (0 if environment.card else 1)


def test_a_job_in_progress_sends_heartbeats_and_none_after_its_report(environment, monkeypatch):
    monkeypatch.setattr(task, "HEARTBEAT_SECONDS", 0.01)
    events = []
    task.work_on(delivery(1).model_dump_json(), runner_for(environment), events.append, lambda: False)
    time.sleep(0.05)
    assert (type(events[0]), {type(event) for event in events[1:-1]}, type(events[-1])) == (Started, {Alive}, Done)
