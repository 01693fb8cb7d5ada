"""The cache may save a build, and must never change one."""

import errno
import hashlib
import os
import random
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from unittest import mock

import diskcache
import pytest

from tests.support.builders import exercise_file
from tests.support.grading import SEED, graded, simulator_environment
from worker.compile import diagnostics, steps
from worker.compile.cache import Cache
from worker.compile.steps import Compiler
from worker.exercise.revision import SETTINGS_FILE, Revision, find
from worker.model.source import SourceTree
from worker.sandbox.process import confine
from worker.service import self_test
from worker.service.environment import open_environment
from worker.service.job import Job
from worker.service.job_runner import JobRunner
from worker.service.settings import WorkerSettings

ADD = exercise_file("add", "solution.cu")


@pytest.fixture
def cache(tmp_path):
    return Cache(folder=tmp_path / "builds", max_bytes=1 << 30)


@pytest.fixture
def grade(cache):
    """Gives the report, and the names of the compiler's steps that ran."""

    def grade(source, revision, environment=None):
        with (
            JobRunner((environment or simulator_environment()).model_copy(update={"cache": cache})) as job_runner,
            mock.patch.object(Compiler, "_start", autospec=True, side_effect=Compiler._start) as start,
        ):
            report = job_runner.grade(Job(sources=SourceTree.of(source.encode()), revision=revision, seed=SEED))
        return report, [call.args[1].name for call in start.call_args_list]

    return grade


def changed(slug, name, change):
    files = find(slug).files
    return Revision(slug=slug, files=files | {name: change(files.get(name, ""))})


def key(number):
    return hashlib.sha256(bytes(number)).hexdigest()


def entries(cache):
    return list(cache.folder.rglob("*.val"))


@pytest.mark.parametrize(
    ("slug", "source", "verdict"),
    [
        ("add", "__global__ void add(int *a, int *b, int *c) { int unused, sum; *c = sum + *a; }", "failed"),
        ("add", "not CUDA", "compile-error"),
        ("vecadd-host", exercise_file("vecadd-host", "solution.cu"), "passed"),
    ],
    ids=["warned", "broken", "host code"],
)
@pytest.mark.exhaustive
@pytest.mark.slow
def test_a_regrade_after_a_harness_change_compiles_nothing_and_says_the_same(grade, slug, source, verdict):
    first, compiled = grade(source, find(slug))
    again, compiled_again = grade(source, changed(slug, "harness.py", lambda text: text + "\nCHANGED = True\n"))
    assert (first.verdict, "optimised" in compiled, compiled_again) == (verdict, True, [])
    assert again.model_copy(update={"revision": first.revision}) == first


@pytest.mark.gpu
def test_the_build_for_a_card_is_kept_too(grade, environment):
    (first, compiled), again = (grade(ADD, find("add"), environment) for _ in range(2))
    assert (first.engines, "card" in compiled, again) == (("sim", "gpu"), True, (first, []))


@pytest.mark.slow
def test_a_changed_header_or_flag_is_compiled_afresh(grade):
    source = f'#include "given.h"\n#if __CUDA_ARCH__ != WANTED\n#error\n#endif\n{ADD}'
    files = find("add").files
    verdicts = [
        grade(source, Revision(slug="add", files=files | {"given.h": header, SETTINGS_FILE: settings}))[0].verdict
        for header, settings in (
            ("#define WANTED 800", files[SETTINGS_FILE]),
            ("#define WANTED 750", files[SETTINGS_FILE]),
            ("#define WANTED 750", f'architecture = "compute_80"\n{files[SETTINGS_FILE]}'),
        )
    ]
    assert verdicts == ["compile-error", "passed", "compile-error"]


@pytest.mark.slow
def test_a_toolchain_that_is_upgraded_in_place_compiles_afresh(grade, tmp_path):
    (headers := tmp_path / "include").mkdir()
    toolchain = simulator_environment().toolchain
    toolchain = toolchain.model_copy(update={"readable": (*toolchain.readable, headers)})
    environment, source = (
        simulator_environment().model_copy(update={"toolchain": toolchain}),
        f'#include "{headers}/new.h"\n{ADD}',
    )
    for text, verdict in (("", "passed"), ("#error", "compile-error")):
        (headers / "unpacked").write_text(text)
        (headers / "unpacked").replace(headers / "new.h")
        assert grade(source, find("add"), environment)[0].verdict == verdict


@pytest.mark.parametrize("cause", ["No such file or directory", "Permission denied", "Input/output error"])
def test_a_header_that_could_not_be_read_is_not_remembered(cause):
    assert diagnostics.would_fail_again("kernel.cu(3): error: expected a declaration", 1)
    assert not diagnostics.would_fail_again(f"kernel.cu:1:10: fatal error: stdio.h: {cause}", 1)


def test_the_self_test_does_not_rest_on_it(grade, cache, monkeypatch):
    assert grade(exercise_file("vecadd", "solution.cu"), find("vecadd"))[0].verdict == "passed"
    monkeypatch.setattr(
        steps, "confine", lambda _, *rest, **named: confine(["/bin/sh", "-c", "exit 1"], *rest, **named)
    )
    assert "gets the verdict error" in self_test.fault_of(simulator_environment().model_copy(update={"cache": cache}))


def test_a_user_with_no_home_grades_without_it(monkeypatch):
    for name in ("HOME", "XDG_CACHE_HOME", "WARPGRADE_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", mock.Mock(side_effect=KeyError))
    assert open_environment(WorkerSettings(), with_card=False).cache is None


def test_an_entry_that_does_not_fit_leaves_nothing_behind(cache):
    with mock.patch("diskcache.Cache._row_insert", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        cache.put(key(1), b"a build")
    assert cache.get(key(1)) is None
    cache.remove_expired()
    assert entries(cache) == []


@pytest.mark.slow
def test_a_limit_that_was_met_is_not_remembered(grade, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("worker.compile.toolchain.MEMORY_MIB", 40)
        assert grade(ADD, find("add"))[0].verdict != "passed"
    assert grade(ADD, find("add"))[0].verdict == "passed"


@pytest.mark.slow
def test_neither_a_submission_nor_a_harness_can_reach_it(grade, cache):
    grade(ADD, find("add"))
    entry = str(entries(cache)[0])
    assert "Permission denied" in grade(f'#include "{entry}"', find("add"))[0].findings[0].message
    for action in (f"open({entry!r})", f"open({entry!r}, 'w')", f"open({entry + '0'!r}, 'w')"):
        report, _ = grade(ADD, changed("add", "harness.py", lambda _, action=action: action))
        assert "PermissionError" in report.findings[0].message


def test_with_no_sandbox_or_no_room_there_is_none():
    assert simulator_environment().cache
    for settings in (WorkerSettings(sandbox="off"), WorkerSettings(cache_mib=0)):
        assert open_environment(settings, with_card=False).cache is None


@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: b"", lambda data: data[:9] + b"?" + data[10:]])
def test_a_damaged_entry_is_as_good_as_none(cache, damage):
    cache.put(key(1), b"a build" * 100)
    (entry,) = entries(cache)
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.get(key(1)) is None


@pytest.mark.slow
def test_one_that_cannot_be_written_costs_no_verdict_and_is_told_once(tmp_path, caplog):
    (tmp_path / "file").touch()
    cache = Cache(folder=tmp_path / "file" / "builds", max_bytes=1 << 30)
    assert graded("add", ADD, simulator_environment().model_copy(update={"cache": cache})).verdict == "passed"
    assert caplog.text.count("WARPGRADE_CACHE_DIR") == 1


def test_it_stays_within_its_room_and_keeps_what_is_used(tmp_path):
    cache, data = Cache(folder=tmp_path / "builds", max_bytes=400_000), random.Random(1).randbytes(5000)
    cache.put(key(0), data)
    for number in range(1, 150):
        cache.put(key(number), data)
        assert cache.get(key(0)) == data
    assert cache.max_bytes / 2 < sum(path.stat().st_size for path in entries(cache)) <= cache.max_bytes
    assert (cache.get(key(149)), cache.get(key(1)), cache.folder.stat().st_mode & 0o777) == (data, None, 0o700)


def test_many_users_at_once_lose_no_build(cache):
    def use(user):
        for number in range(20 * user, 20 * user + 20):
            cache.put(key(number), b"a build")
        return [cache.get(key(number)) for number in range(20 * user, 20 * user + 20)]

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(use, range(12))) == [[b"a build"] * 20] * 12


def kept_by_new_processes(cache, user):
    """Each opens the index afresh, as `check` does. The first user cleans up meanwhile."""

    def use(number):
        if not user:
            cache.remove_expired()
        cache.put(key(number), b"a build")
        os._exit(cache.get(key(number)) != b"a build")

    processes = [get_context("fork").Process(target=use, args=(number,)) for number in range(8 * user, 8 * user + 8)]
    for process in processes:
        process.start()
        process.join()
    return [not process.exitcode for process in processes]


@pytest.mark.parametrize("journal", ["wal", "delete"])
@pytest.mark.slow
def test_many_processes_at_once_meet_no_locked_index_whatever_its_journal(cache, journal):
    diskcache.Cache(cache.folder, sqlite_journal_mode=journal).close()
    with ProcessPoolExecutor(6, get_context("fork")) as pool:
        assert list(pool.map(kept_by_new_processes, [cache] * 6, range(6))) == [[True] * 8] * 6


def test_it_may_be_deleted_while_it_is_open(cache):
    cache.put(key(1), b"a build")
    shutil.rmtree(cache.folder)
    assert cache.get(key(1)) is None
    cache.put(key(2), b"another")
    cache.remove_expired()
    assert cache.get(key(2)) == b"another"
