"""Times on the course's own clock, whose days may have 23 or 25 hours."""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, available_timezones

from grader.errors import Refused

START_OF_DAY = time(0, 0)
END_OF_DAY = time(23, 59)
_YEARS = range(2000, 2200)


def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime"})


def is_past(deadline: datetime, moment: datetime) -> bool:
    """A deadline includes its whole minute: at 23:59:59, work that is due at 23:59 is on time."""
    return moment.astimezone(UTC).replace(second=0, microsecond=0) > deadline.astimezone(UTC)


def days_late(due: datetime, received: datetime, zone: ZoneInfo) -> int:
    """Days begun since `due`. Each ends when the course's clock shows the deadline's time again."""
    if not is_past(due, received):
        return 0
    days = max(1, (received.astimezone(UTC) - due.astimezone(UTC)).days - 1)
    while is_past(later_by(due, timedelta(days=days), zone), received):
        days += 1
    return days


@lru_cache(maxsize=1024)  # A class has few deadlines, and is late for each by the same few days.
def later_by(moment: datetime, span: timedelta, zone: ZoneInfo) -> datetime:
    """Adds in wall-clock time. Where the clocks skip or repeat that time, the later reading wins."""
    local = moment.astimezone(zone) + span
    return max(local.replace(fold=fold).astimezone(UTC) for fold in (0, 1))


def read_time(text: str, zone: ZoneInfo, time_of_day: time) -> datetime:
    """A time as staff write it. A bare date takes `time_of_day`."""
    try:
        written = _parse(text.strip(), time_of_day)
    except ValueError:
        raise Refused(f"{text[:40]!r} is not a time. Write it as 2030-03-01 or as '2030-03-01 17:00'.") from None
    if written.year not in _YEARS:
        raise Refused(f"{text} is not between the years {_YEARS[0]} and {_YEARS[-1]}.")
    written = written.replace(second=0, microsecond=0)
    if written.tzinfo:
        return written.astimezone(UTC)
    first, second = (written.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.utcoffset() != second.utcoffset():
        what = "repeat" if first.timestamp() < second.timestamp() else "skip"
        raise Refused(
            f"The clocks in {zone.key} {what} {written:%H:%M} on {written:%Y-%m-%d}. "
            f"Choose another time, or add its offset, as in {second.isoformat(timespec='minutes')}."
        )
    return first.astimezone(UTC)


def read_day(text: str) -> date:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise Refused(f"{text[:40]!r} is not a day. Write it as 2030-03-01.") from None
    if day.year not in _YEARS:
        raise Refused(f"{text} is not between the years {_YEARS[0]} and {_YEARS[-1]}.")
    return day


def written(moment: datetime, zone: ZoneInfo, *, seconds: bool = False) -> str:
    local = moment.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M}{f':{local:%S}' if seconds else ''} {local:%Z}"


def for_a_form(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%dT%H:%M}"


def _parse(text: str, time_of_day: time) -> datetime:
    try:
        return datetime.combine(date.fromisoformat(text), time_of_day)
    except ValueError:
        return datetime.fromisoformat(text)
