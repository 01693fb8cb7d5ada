from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.rules.terms import CourseRules, ExerciseRules, Phase, Terms
from tests.grader.rules.strategies import courses, deadlines, delays
from tests.support.builders import NOON

DAY = timedelta(days=1)
WEEK = ExerciseRules(opens=NOON - 7 * DAY, due=NOON, closes=NOON + 2 * DAY)


@pytest.mark.parametrize(
    ("offset", "phase"),
    [
        (-7 * DAY - timedelta(seconds=1), "upcoming"),
        (-7 * DAY, "open"),
        (timedelta(seconds=59), "open"),
        (timedelta(seconds=60), "late"),
        (2 * DAY + timedelta(seconds=59), "late"),
        (2 * DAY + timedelta(seconds=60), "closed"),
    ],
)
def test_the_phases_change_at_their_times(offset, phase):
    assert Terms("a", CourseRules(), WEEK).phase(NOON + offset) == phase


def test_when_the_class_deadline_moves_past_an_extension_the_later_one_counts():
    terms = Terms("a", CourseRules(), WEEK, NOON - DAY)
    assert (terms.due, terms.closes, terms.is_extended) == (WEEK.due, WEEK.closes, False)


def test_an_extension_keeps_the_late_days_across_a_change_of_the_clocks():
    at = datetime.fromisoformat
    rules = ExerciseRules(due=at("2030-03-01T23:59-05:00"), closes=at("2030-03-03T23:59-05:00"))
    terms = Terms("a", CourseRules(time_zone="America/New_York"), rules, at("2030-03-09T23:59-05:00"))
    assert terms.closes == at("2030-03-11T23:59-04:00")


@given(courses, deadlines, st.integers(0, 100), st.booleans(), st.booleans(), st.integers(-50, 200), delays)
def test_an_extension_only_ever_helps(course, due, window, has_due, has_close, hours, delay):
    closes = due + timedelta(hours=window)
    rules = ExerciseRules(due=due if has_due else None, closes=closes if has_close else None)
    until, now = due + timedelta(hours=hours), due + delay
    plain, extended = Terms("a", course, rules), Terms("a", course, rules, until)
    assert extended.days_late(now) <= plain.days_late(now)
    assert extended.phase(now) is not Phase.CLOSED or plain.phase(now) is Phase.CLOSED
    assert now > until or extended.phase(now) is Phase.OPEN
