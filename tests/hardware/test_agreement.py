"""The replay can fail: on one wrong bit, beyond a bound, and on a recording that is out of date."""

from dataclasses import replace

import numpy as np
import pytest

from tests.hardware import kernels
from tests.hardware.agreement import ANY_NAN, EITHER_NAN, NO_BOUND, absolute, disagreements, relative, ulps
from tests.hardware.probe import ptx
from tests.hardware.probes import BUILDS
from tests.hardware.recording import Recording, StaleRecording

ONE, INFINITY, NAN = 0x3F800000, 0x7F800000, 0x7FC00000


@pytest.mark.parametrize(
    ("kind", "leeway", "card", "simulator", "agree"),
    [
        ("f32", (), ONE, ONE + 1, False),
        ("f32", (), 0, 1 << 31, False),
        ("f32", (), NAN, NAN + 1, False),
        ("b64", (), 1 << 63, (1 << 63) + 1, False),
        ("f32", (ulps(2),), ONE, ONE + 2, True),
        ("f32", (ulps(2),), ONE, ONE + 3, False),
        ("f32", (ulps(2),), 0, 2, True),
        ("f32", (ulps(2),), 0, 3, False),
        ("f32", (ulps(2),), 0, 1 << 31, False),
        ("f32", (ulps(2),), ONE, INFINITY, False),
        ("f32", (ulps(2),), ONE, NAN, False),
        ("f64", (ulps(1),), 0x3FF << 52, (0x3FF << 52) + 2, False),
        ("f16x2", (ulps(1),), 0x3C003C00, 0x3C013C01, True),
        ("f16x2", (ulps(1),), 0x3C003C00, 0x3C023C00, False),
        ("f32", (relative(2**-22),), ONE, ONE + 2, True),
        ("f32", (relative(2**-22),), ONE, ONE + 3, False),
        ("f32", (relative(2**-22),), ONE, INFINITY, False),
        ("bf16", (absolute(2**-7),), 0x3F80, 0x3F82, False),
        ("f32", (ulps(2).where(lambda a: a > 1),), ONE, ONE + 1, False),
        ("f32", (NO_BOUND,), ONE, NAN, False),
        ("f32", (ANY_NAN,), NAN, NAN + 1, True),
        ("f32", (ANY_NAN,), NAN, INFINITY, False),
        ("f32", (EITHER_NAN,), NAN, NAN + 1, False),
    ],
)
def test_a_leeway_covers_what_it_says_and_no_more(kind, leeway, card, simulator, agree):
    (probe,) = ptx("any", f"{kind} = {kind}", *leeway)
    tables = (np.array([[bits]], np.uint64) for bits in (0, card, simulator))
    assert disagreements(probe, *tables).tolist() == [not agree]


def test_one_wrong_bit_is_named():
    build = BUILDS["integer-80"]
    recording = Recording(build.suite)
    outputs = [recording.output(build, probe) for probe in build.kernels.values()]
    outputs[0].results[-1, 0] ^= 1
    (difference,) = recording.differences(build, outputs)
    assert difference.startswith(f"{build.suite.probes[0].name}: 1 of ")


def test_a_recording_is_stale_once_the_probe_or_its_operands_change(monkeypatch):
    build = BUILDS["integer-80"]
    recording, probe = Recording(build.suite), build.suite.probes[0]
    with pytest.raises(StaleRecording):
        recording.output(build, replace(probe, code=probe.code.replace("a, b", "b, a")))
    reordered = kernels.operands_of(probe)[::-1]
    monkeypatch.setattr(kernels, "operands_of", lambda _: reordered)
    with pytest.raises(StaleRecording):
        recording.output(build, probe)
