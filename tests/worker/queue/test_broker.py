"""Which Redis is reached and trusted, and how long a job stays in it."""

import subprocess
from contextlib import closing

import pytest

from tests.support.servers import free_port, program
from tests.support.stack import Stack
from worker.model.errors import WarpgradeError
from worker.queue.broker import EVENTS, UNREACHABLE, Broker, job_queue
from worker.queue.messages import Delivery, Done, Lease
from worker.service.job import our_failure
from worker.service.self_test import solution_of

DELIVERY = Delivery(lease=Lease(run=1, token="0" * 32), job=solution_of("add"))


@pytest.fixture(scope="module")
def tls_redis(tmp_path_factory):
    """A Redis whose certificate is its own work, for the name `localhost` alone."""
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key -out crt"
    subprocess.run(["openssl", *request.split(), "-addext", "subjectAltName=DNS:localhost"], cwd=folder, check=True)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no --requirepass a;b".split()
    files = ["--dir", str(folder), "--tls-cert-file", f"{folder}/crt", "--tls-key-file", f"{folder}/key"]
    with Stack(folder) as stack:
        stack.spawn(program("redis-server", "redis-server"), *options, *files).wait_for("Ready")
        yield port, folder / "crt"


@pytest.mark.parametrize(("host", "options"), [("localhost", ""), ("127.0.0.1", "?ssl_ca_certs={}")])
@pytest.mark.exhaustive
def test_no_job_goes_to_a_server_whose_certificate_is_not_trusted_for_its_name(tls_redis, host, options):
    port, certificate = tls_redis
    url = f"rediss://:a%3Bb@{host}:{port}/1{options.format(certificate)}"
    with closing(Broker(url)) as broker, pytest.raises(UNREACHABLE, match="CERTIFICATE_VERIFY_FAILED"):
        broker.send(DELIVERY, gpu=False)
    with closing(Broker(f"rediss://:a%3Bb@localhost:{port}/1?ssl_ca_certs={certificate}")) as trusting:
        assert trusting.waiting(gpu=False) == 0


@pytest.mark.parametrize(
    ("database", "options"), [(2, ""), (3, "?ssl_cert_reqs=required&ssl_ca_certs={}"), (4, "?ssl_cert_reqs=none")]
)
def test_a_job_goes_to_a_server_that_is_trusted(tls_redis, monkeypatch, database, options):
    port, certificate = tls_redis
    if not options:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))  # As if the system trusted it.
    with closing(Broker(f"rediss://:a;b@localhost:{port}/{database}{options.format(certificate)}")) as broker:
        assert broker.version()
        broker.send(DELIVERY, gpu=False)
        assert broker.waiting(gpu=False) == 1


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("redis://:quokka@localhost?health_check_interval=30", "the option `health_check_interval`"),
        ("rediss://:quokka@localhost?db=1", "the option `db`"),
        ("redis://:quokka@localhost?ssl_cert_reqs=required", "the option `ssl_cert_reqs`"),
        ("rediss://:quokka@localhost?ssl_cert_reqs=yes", "must be required or optional or none"),
        ("redis://:quokka@localhost/first", "not a Redis address"),
        ("redis://:quokka@localhost:port", "not a Redis address"),
    ],
)
def test_an_address_that_celery_could_not_use_is_refused_at_once(url, words):
    with pytest.raises(WarpgradeError, match=words) as refusal:
        Broker(url)
    assert "quokka" not in str(refusal.value)


@pytest.mark.parametrize("name", ["CELERY_BROKER_URL", "CELERY_BROKER_WRITE_URL"])
def test_another_programs_celery_settings_do_not_divert_jobs(redis_server, monkeypatch, name):
    monkeypatch.setenv(name, redis_server.url.replace("/0", "/5"))
    with closing(Broker(redis_server.url)) as broker:
        broker.send(DELIVERY, gpu=False)
        assert broker.waiting(gpu=False) == 1
    assert list(redis_server.client.info("keyspace")) == ["db0"]


def test_jobs_and_reports_that_nobody_takes_expire(redis_server):
    with closing(Broker(redis_server.url)) as broker:
        broker.send(DELIVERY, gpu=False)
        broker.emit(Done(lease=DELIVERY.lease, report=our_failure(DELIVERY.job.revision, "none")))
    for key in (job_queue(gpu=False), EVENTS):
        assert 0 < redis_server.client.ttl(key) <= 24 * 3600
