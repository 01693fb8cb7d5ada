"""Fixtures for every test, the cache of builds, and the rule on skipping.

Imports stay inside the fixtures that need them: a GPU node runs the `gpu` tests without the rest.
"""

import gc
import hashlib
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest

from tests import selection
from worker import sandbox
from worker.service.settings import WorkerSettings

COURSE_SETTINGS = (
    "HOME",
    "DATABASE_URL",
    "REDIS_URL",
    "REQUIRE_GPU",
    "PUBLIC_URL",
    "OIDC_ISSUER",
    "URL",
    "TOKEN",
    "COURSE",
)


def pytest_configure(config):
    # A developer's shell may point at a real course.
    for name in COURSE_SETTINGS:
        os.environ.pop(f"WARPGRADE_{name}", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Or each process that imports NumPy starts threads that spin.
    if not hasattr(config, "workerinput"):  # The run's other processes inherit it.
        os.environ["WARPGRADE_CACHE_DIR"] = str(_kept_builds(config))


def _kept_builds(config):
    """They last from run to run. A build's key covers the compiler and our code for it, but not the sandbox."""
    modules = sorted(Path(sandbox.__file__).parent.glob("*.py"))
    name = hashlib.sha256(b"".join(module.read_bytes() for module in modules)).hexdigest()[:16]
    folder = config.rootpath / ".builds_cache" / name
    for outdated in set(folder.parent.glob("*")) - {folder}:
        shutil.rmtree(outdated, ignore_errors=True)
    return folder


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    selection.mark_all(items)


def pytest_collection_finish():
    gc.freeze()  # Or every full collection walks all that has been imported.


@cache
def _environment():
    from worker.service.environment import open_environment

    return open_environment(WorkerSettings())


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and _environment().card is None:
        pytest.skip("needs an NVIDIA GPU and PyCUDA")


def _forbid_skip_in_ci(report, node):
    skipped = report.skipped and not hasattr(report, "wasxfail")
    if skipped and os.environ.get("CI") == "true" and not node.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"Under CI=true only GPU tests may skip. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _forbid_skip_in_ci((yield), item)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _forbid_skip_in_ci((yield), collector)


@pytest.fixture(scope="session")
def environment():
    return _environment()


@pytest.fixture
def verifying_here(monkeypatch):
    """An exercise's files are graded by this process's runner, confined as ever, and not by a pool that starts anew."""
    from tests.support.grading import runner_for

    one_at_a_time = threading.Lock()  # Some tests publish from two threads.

    def run_all(jobs, environment, *, simulate, processes):
        for job in jobs:
            with one_at_a_time:
                result = runner_for(environment).run(job, simulate=simulate)
            yield job, result

    monkeypatch.setattr("grader.authoring.verification.run_all", run_all)
    monkeypatch.setattr("grader.authoring.publishing.ProcessPoolExecutor", lambda size, _: ThreadPoolExecutor(size))


@pytest.fixture
def redis_server(tmp_path):
    from tests.support.servers import RedisServer

    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture
def stack(tmp_path):
    """A new course with no process started."""
    from tests.support.stack import Stack

    with Stack(tmp_path) as stack:
        yield stack


@pytest.fixture(scope="module")
def celery_stack(tmp_path_factory):
    """Redis, the portal, the recorder and a Celery worker with one slot, all running."""
    from tests.support.stack import Stack

    with Stack(tmp_path_factory.mktemp("celery")) as stack:
        stack.start_all()
        yield stack


@pytest.fixture
def provider(stack):
    """Starts an OpenID Connect provider for the portal at an address, and gives the settings that name it."""
    from tests.support.provider import start_provider

    return lambda portal_url: start_provider(stack, portal_url)
