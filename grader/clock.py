"""The one place that reads the time. Everything else is given it."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)
