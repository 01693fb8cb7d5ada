from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import Refused
from grader.rules.times import END_OF_DAY, days_late, read_time, written
from tests.grader.rules.strategies import ZONES, deadlines, delays

NEW_YORK = ZoneInfo("America/New_York")
zones = st.sampled_from(ZONES).map(ZoneInfo)
at = datetime.fromisoformat


@pytest.mark.parametrize(
    ("due", "received", "days"),
    [
        ("2030-02-01T23:59-05:00", "2030-02-01T23:59:59.999-05:00", 0),
        ("2030-02-01T23:59-05:00", "2030-02-02T00:00-05:00", 1),
        ("2030-02-01T23:59-05:00", "2030-02-02T23:59:59-05:00", 1),
        pytest.param("2030-03-09T23:59-05:00", "2030-03-10T23:59-04:00", 1, id="end of a 23-hour day"),
        pytest.param("2030-03-09T23:59-05:00", "2030-03-11T00:00-04:00", 2, id="past a 23-hour day"),
        pytest.param("2030-11-02T23:59-04:00", "2030-11-03T23:59-05:00", 1, id="end of a 25-hour day"),
        pytest.param("2030-11-02T23:59-04:00", "2030-11-04T00:00-05:00", 2, id="past a 25-hour day"),
        pytest.param("2030-03-09T02:30-05:00", "2030-03-10T03:30-04:00", 1, id="the day ends in the skipped hour"),
        pytest.param("2030-11-02T01:30-04:00", "2030-11-03T01:30-05:00", 1, id="the day ends in the repeated hour"),
        pytest.param("2030-11-03T01:30-04:00", "2030-11-03T01:10-05:00", 1, id="due in the repeated hour"),
        ("2030-01-01T23:59-05:00", "2031-01-01T23:59-05:00", 365),
    ],
)
def test_days_are_those_of_the_courses_clock(due, received, days):
    assert days_late(at(due), at(received), NEW_YORK) == days
    assert days_late(at(due).astimezone(NEW_YORK), at(received).astimezone(NEW_YORK), NEW_YORK) == days


@given(deadlines, delays, delays, zones)
def test_later_work_is_never_less_late(due, one, other, zone):
    sooner, later = sorted((due + one, due + other))
    assert days_late(due, sooner, zone) <= days_late(due, later, zone)


@given(deadlines, delays, zones)
def test_work_is_late_from_the_next_minute_by_days_of_23_to_25_hours(due, delay, zone):
    days, over = days_late(due, due + delay, zone), delay - timedelta(minutes=1)
    assert (days > 0) == (over >= timedelta(0))
    if days:
        assert timedelta(days=days - 1, hours=-1) <= over < timedelta(days=days, hours=1)


@given(deadlines, delays, zones)
def test_under_an_evening_deadline_each_date_on_the_calendar_is_one_day(day, delay, zone):
    due = datetime.combine(day.date(), END_OF_DAY, zone).replace(fold=1).astimezone(UTC)
    received = due + delay
    assert days_late(due, received, zone) == max(0, (received.astimezone(zone).date() - day.date()).days)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("2030-03-01", "Fri 1 Mar 2030, 23:59 EST"),
        (" 2030-07-01 17:00 ", "Mon 1 Jul 2030, 17:00 EDT"),
        ("2030-07-01T17:00:30Z", "Mon 1 Jul 2030, 13:00 EDT"),
        ("2030-11-03 01:30-05:00", "Sun 3 Nov 2030, 01:30 EST"),
    ],
)
def test_a_time_is_read_on_the_courses_clock(text, shown):
    assert written(read_time(text, NEW_YORK, END_OF_DAY), NEW_YORK) == shown


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/01/2030", "not a time"),
        ("2030-02-30", "not a time"),
        ("9999-12-31", "between the years"),
        ("2030-03-10 02:30", "skip 02:30"),
        ("2030-11-03 01:30", "repeat 01:30"),
    ],
)
def test_an_unclear_time_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refused, match=cause):
        read_time(text, NEW_YORK, END_OF_DAY)
