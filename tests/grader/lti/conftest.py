"""The stand-in LMS, and a course of it that is tied to ours. These tests use SQLite, unless they ask for both."""

from datetime import timedelta

import pytest
from joserfc.jwk import RSAKey

from grader import clock
from tests.support.lms_course import LmsCourse
from tests.support.lms_platform import Canvas, Moodle


@pytest.fixture
def settings(request, restored_course):
    return restored_course(getattr(request, "param", "sqlite"))


@pytest.fixture
def lms(request):
    with {"canvas": Canvas, "moodle": Moodle}[getattr(request, "param", "moodle")]() as lms:
        yield lms


@pytest.fixture
def untied(app, course, lms):
    return LmsCourse(app, course, lms)


@pytest.fixture
def site(untied):
    return untied.tie()


@pytest.fixture
def wait(monkeypatch, lms):
    """Moves our clock on, and the LMS's."""
    now = clock.now
    monkeypatch.setattr(clock, "now", lambda: now() + lms.clock_ahead)

    def move(**span):
        lms.clock_ahead += timedelta(**span)

    return move


@pytest.fixture(scope="session")
def other_key():
    return RSAKey.generate_key(2048, auto_kid=True)
