"""Other tests again, on the core as AddressSanitizer and UBSan build it. `test_fuzz.py` uses that build too."""

import pytest

from tests.support.sanitizers import sanitized

pytestmark = pytest.mark.slow

_WRITE = """
import ctypes
from worker.simulator.core.library import Host, library, numbers
core = library()
machine = core.wg_open(Host(), numbers(*[1 << 20] * 6), 0)
core.wg_add(machine, 9, 0, 4096, 0, 0, ctypes.create_string_buffer({size}))
"""
_GENERATED = "tests/worker/simulator/generated"


def test_a_read_past_a_buffer_is_reported():
    assert sanitized("-c", _WRITE.format(size=4096)).returncode == 0
    assert "heap-buffer-overflow" in sanitized("-c", _WRITE.format(size=4000)).stderr


def long(*tests, kernels=0):
    return pytest.param(tests, kernels, marks=pytest.mark.exhaustive, id=tests[0])


@pytest.mark.parametrize(
    ("tests", "kernels"),
    [
        pytest.param((f"{_GENERATED}/test_findings.py", "-k", "small"), 30, id="a few generated kernels"),
        long(f"{_GENERATED}/test_findings.py", kernels=600),
        long(f"{_GENERATED}/test_machines.py", "-k", "threads", kernels=60),
        long("tests/worker/simulator/test_tensor_cores.py"),
        long("tests/worker/simulator/test_dynamic_parallelism.py"),
        long("tests/worker/simulator/test_textures.py", "-k", "threads"),
        long("tests/worker/simulator/test_rows.py"),
        long("tests/hardware", "-m", "not gpu"),
        long("tests/worker/test_corpus.py", "-k", "reversing and not host"),
    ],
)
def test_they_pass_with_no_report(tests, kernels):
    # Without `--capture=sys` a report would go down with the process.
    result = sanitized("-m", "pytest", "-qx", "--capture=sys", *tests, GENERATED_KERNELS=str(kernels))
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[:8000]
