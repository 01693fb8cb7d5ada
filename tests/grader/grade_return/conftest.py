from datetime import UTC, datetime, timedelta

import pytest

from grader import clock
from tests.support.lms_platform import Canvas, Moodle
from tests.support.tied_course import TiedCourse


@pytest.fixture
def lms(request):
    """Moodle, unless the test names a kind."""
    with {"canvas": Canvas, "moodle": Moodle}[getattr(request, "param", "moodle")](host="127.0.0.1") as lms:
        yield lms


@pytest.fixture
def tied(course, lms, ann):
    """Ann is in the LMS's course, which has an assignment for `add`."""
    tied = TiedCourse(course, lms)
    tied.link()
    tied.join(ann)
    return tied


@pytest.fixture
def later(monkeypatch, lms):
    """Stops our clock and the LMS's. Calling it moves both."""
    times = [datetime.now(UTC).replace(microsecond=250_000)]
    monkeypatch.setattr(clock, "now", lambda: times[-1])
    monkeypatch.setattr(lms, "now", lambda: times[-1] + lms.clock_ahead)
    return lambda **span: times.append(times[-1] + timedelta(**span))
