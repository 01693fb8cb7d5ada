"""Polling the database for new runs. The portal notifies nobody, so that accepting a submission never waits."""

import time
from collections.abc import Callable

from sqlalchemy import func, select

from grader.storage.database import Database
from grader.submissions.models import Run

_POLLS = 10
_PAUSE_SECONDS = 0.015
_NEWEST = select(func.max(Run.id))


class NewRunWatcher:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._newest: int | None = None

    def wait(self, has_news: Callable[[], object]) -> None:
        """Until there is a new run or news from a worker, but never for long: leases also run out."""
        with self._database.frozen() as connection:  # A session for each poll would cost twice the processor time.
            for _ in range(_POLLS):
                if has_news():
                    return
                with connection.begin():
                    seen, self._newest = self._newest, connection.scalar(_NEWEST)
                if seen != self._newest:
                    return
                time.sleep(_PAUSE_SECONDS)


def wait_for_news(has_news: Callable[[], object]) -> None:
    """While every worker is busy. A new run changes nothing then, and a deadline brings many a second."""
    for _ in range(_POLLS):
        if has_news():
            return
        time.sleep(3 * _PAUSE_SECONDS)
