"""Our runtime answers each call, right or wrong, as NVIDIA's did on a card."""

import pytest

from tests.hardware.cudart.record import HERE, SECTIONS, real_answers, recorded_answers
from tests.support.grading import graded
from tests.support.host_code import calling_with

pytestmark = pytest.mark.parametrize("name", SECTIONS)


def answers(name, *environment, **options):
    report = graded(calling_with(range(SECTIONS[name])), (HERE / f"{name}.cu").read_text(), *environment, **options)
    assert report.cases, report.findings
    return [case.printed.splitlines() for case in report.cases]


def recorded(name):
    return [section.splitlines() for section in recorded_answers(name)]


@pytest.mark.slow
def test_on_the_simulator(name):
    assert answers(name) == recorded(name)


@pytest.mark.gpu
def test_on_the_card(environment, name):
    assert answers(name, environment, simulate=False) == recorded(name)


@pytest.mark.gpu
def test_the_recording_is_what_cudart_answers_here(name):
    assert real_answers(name) == recorded_answers(name)
