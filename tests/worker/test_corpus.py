import pytest

from tests.support.corpus import samples
from tests.support.grading import graded


@pytest.mark.parametrize("sample", samples(), ids=str)
def test_a_submission_gets_its_labelled_verdict_with_the_root_cause_first(sample):
    sample.check(graded(sample.exercise, sample.source))
