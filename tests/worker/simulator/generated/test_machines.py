"""No result depends on the machine: neither on the number of threads, nor on the CPU's level."""

import resource

import pytest

from tests.hardware import simulator
from tests.hardware.probes import BUILDS
from tests.hardware.recording import Recording
from tests.worker.simulator.generated import cases
from worker.simulator.core.library import cpu_level, library, path

pytestmark = pytest.mark.slow


def differences(one, other):
    return [name for name in one if one[name] != other[name]]


def faults_of_other_threads():
    """A new thread takes page faults for its stack."""
    own = resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - own


def test_results_are_the_same_for_any_number_of_threads():
    shared_out = 0
    for case in cases.large():
        alone, before = case.run(threads=1), faults_of_other_threads()
        for threads in (2, 3, 8):
            assert not differences(alone, case.run(threads=threads)), (case, threads)
        shared_out += faults_of_other_threads() > before
    assert shared_out >= len(cases.large()) // 3


@pytest.fixture
def use_baseline(monkeypatch):
    if cpu_level() == "baseline":
        pytest.skip("this CPU runs only the baseline build")

    def use():
        monkeypatch.setenv("WARPGRADE_CORE", str(path().with_name("core-baseline.so")))
        library.cache_clear()

    yield use
    library.cache_clear()


def test_results_are_the_same_for_both_cpu_levels(use_baseline):
    chosen = [*cases.small()[::2], *cases.through_nvcc(), *cases.large()[::3]]
    best = [case.run() for case in chosen]
    use_baseline()
    for case, expected in zip(chosen, best, strict=True):
        assert not differences(expected, case.run()), case


@pytest.mark.exhaustive
def test_the_baseline_agrees_with_the_recorded_instructions(use_baseline):
    use_baseline()
    for build in (each for each in BUILDS.values() if each.suite.is_ptx):
        assert not Recording(build.suite).differences(build, simulator.run(build))
