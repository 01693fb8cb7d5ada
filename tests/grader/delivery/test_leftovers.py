"""Students' code outside the database has a bounded life."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from unittest import mock

import pytest

from grader.delivery.local import LocalPool
from tests.support.builders import NOON
from tests.support.servers import eventually
from worker.compile.cache import Cache
from worker.sandbox.folders import job_folder

DAY = 24 * 3600
KILLED_JOB = """
import os
from worker.service import environment, job_runner, self_test, settings
job_runner.JobRunner._run_judge = lambda *_: os.kill(os.getpid(), 9)
found = environment.open_environment(settings.WorkerSettings(cache_mib=0), with_card=False)
job_runner.JobRunner(found).grade(self_test.solution_of("add"))
"""


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


@pytest.fixture
def leftovers(tmp_path, monkeypatch):
    """Gives a cache with an old build and a recent one, and the folder that a killed job left."""
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", None)
    subprocess.run([sys.executable, "-c", KILLED_JOB])
    (abandoned,) = temporary.iterdir()
    assert list(abandoned.rglob("*.cu"))
    age(abandoned, 120)
    cache = Cache(folder=tmp_path / "builds", max_bytes=1 << 30)
    for key, days in (("aa", 29), ("bb", 27)):
        with mock.patch("time.time", return_value=time.time() - days * DAY):
            cache.put(key, b"build")
    return cache, abandoned


def test_a_server_removes_old_builds_and_abandoned_folders_and_nothing_else(course, environment, leftovers):
    cache, abandoned = leftovers
    (somebodys := abandoned.with_name("warpgrade-checkout")).mkdir()
    with (
        job_folder() as in_use,
        closing(LocalPool(course.database, [environment.model_copy(update={"cache": cache})], 0)) as pool,
    ):
        for folder in (in_use, somebodys):
            age(folder, DAY)
        pool.step(NOON)
        assert set(abandoned.parent.iterdir()) == {in_use, somebodys}
    assert (len(list(cache.folder.rglob("*.val"))), cache.get("bb")) == (1, b"build")


@pytest.mark.exhaustive
def test_so_does_a_worker(stack, leftovers):
    cache, abandoned = leftovers
    stack.env |= {"TMPDIR": str(abandoned.parent), "WARPGRADE_CACHE_DIR": str(cache.folder.parent)}
    stack.start_redis()
    stack.start_worker()
    eventually(lambda: stack.redis.client.keys(), "the worker's first sign of life")
    assert not abandoned.exists()
    assert (len(list(cache.folder.rglob("*.val"))), cache.get("bb")) == (1, b"build")
