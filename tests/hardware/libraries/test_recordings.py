"""Arrays, textures, surfaces, cuBLAS and cuRAND give what they gave with NVIDIA's own runtime on a card."""

import json
import re

import numpy as np
import pytest

from tests.hardware.libraries.record import FOLDER, PROGRAMS, real_output, recorded_output
from tests.support.programs import accusations, run

LEEWAY = {"srgb": 2**-7, "blended gradient": 2**-5}
"""For fetches from texels of at most 2, where we do not have a card's last bits."""


def check(name, printed, leeway):
    recorded = recorded_output(name)
    assert len(printed) == len(recorded)
    for ours, theirs in zip(printed, recorded, strict=True):
        case = theirs.partition(": ")[0]
        most = next((most for pattern, most in leeway.items() if re.match(pattern, case)), None)
        if case.startswith("about"):
            assert numbers(ours) == pytest.approx(numbers(theirs), rel=2e-6, abs=2e-5), case
        elif most is None:
            assert ours == theirs
        else:
            assert floats(ours) == pytest.approx(floats(theirs), abs=most), case


def numbers(line):
    return [float(word) for word in line.partition(": ")[2].split()]


def floats(line):
    return np.array([int(word, 16) for word in line.partition(": ")[2].split()], np.uint32).view(np.float32)


def report_of(name, engine):
    report = json.loads(run(FOLDER, "--json", "--engine", engine, f"{name}.cu").stdout)
    assert report["exit_status"] == 0, report["findings"]
    assert {each["code"] for each in accusations(report)} <= {"api-error"}
    return report


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [name if name in ("fetches", "cublas") else pytest.param(name, marks=pytest.mark.exhaustive) for name in PROGRAMS],
)
@pytest.mark.exhaustive
def test_on_the_simulator(name):
    check(name, report_of(name, "sim")["stdout"].splitlines(), LEEWAY)


@pytest.mark.gpu
@pytest.mark.parametrize("name", PROGRAMS)
def test_on_the_card(name):
    check(name, report_of(name, "gpu")["stdout"].splitlines(), {})


@pytest.mark.gpu
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_recording_is_what_this_card_gives(name):
    check(name, real_output(name), {})
