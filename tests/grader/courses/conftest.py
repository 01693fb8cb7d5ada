import pytest

from tests.support.courses import new_course


@pytest.fixture
def other(course):
    return new_course(course, "other", "Another course")
