import json

import pytest

from worker.exercise.revision import find
from worker.model.source import SourceTree
from worker.queue.messages import Delivery, Lease, Malformed, read_delivery
from worker.service.job import Job

LEASE = Lease(run=7, token="a" * 32)
DELIVERY = Delivery(
    lease=LEASE, job=Job(sources=SourceTree.of(bytes(range(256))), revision=find("add"), seed=2**63 - 1)
)


def changed(**fields):
    return json.dumps(json.loads(DELIVERY.model_dump_json()) | fields)


def test_a_job_arrives_with_every_byte():
    assert read_delivery(DELIVERY.model_dump_json()) == DELIVERY


@pytest.mark.parametrize(
    ("message", "cause", "lease"),
    [
        pytest.param(
            changed(format=9, job="anything"), r"format 9, but this worker .* reads format \d", LEASE, id="new"
        ),
        pytest.param(changed(job={"seed": "secret"}), "could not read the job", LEASE, id="broken job"),
        pytest.param(changed(lease={"run": 2**31, "token": "secret"}), "no readable lease", None, id="broken lease"),
        pytest.param("secret", "no readable lease", None, id="not JSON"),
        pytest.param(None, "no readable lease", None, id="not text"),
    ],
)
def test_an_unreadable_job_is_refused_by_cause_without_being_quoted(message, cause, lease):
    with pytest.raises(Malformed, match=cause) as refusal:
        read_delivery(message)
    assert refusal.value.lease == lease
    assert "secret" not in str(refusal.value)
