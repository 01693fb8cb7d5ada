"""Our device runtime answers each call, right or wrong, as NVIDIA's did on a card."""

import pytest

from tests.hardware.device_runtime.record import PROGRAM, SECTIONS, real_answers, recorded_answers
from tests.support.programs import report_on


def printed(folder, section, engine):
    return report_on(folder, PROGRAM.read_text(), "-rdc=true", "--engine", engine, "--", str(section))["stdout"]


@pytest.mark.parametrize(
    "section", [pytest.param(n, marks=pytest.mark.slow if n == 1 else pytest.mark.exhaustive) for n in range(SECTIONS)]
)
def test_on_the_simulator(tmp_path, section):
    assert printed(tmp_path, section, "sim") == recorded_answers()[section]


# The card is given room for more pending launches, so the sections that meet that limit are left out.
@pytest.mark.gpu
@pytest.mark.parametrize("section", [0, 1, 2, 4, 5, 6, 9, 10])
def test_on_the_card(tmp_path, section):
    assert printed(tmp_path, section, "gpu") == recorded_answers()[section]


@pytest.mark.gpu
def test_the_recording_is_what_the_device_runtime_answers_here():
    assert real_answers() == recorded_answers()
