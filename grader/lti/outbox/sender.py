"""The work in the background: reading the changes of every course, and sending to each platform from a thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from sqlalchemy import exists, select

from grader import clock
from grader.background import logging_failures, repeating
from grader.changes.models import GradeChange, Reader
from grader.lti.client import PlatformClient
from grader.lti.models import Context, Platform
from grader.lti.outbox import leases, posting
from grader.lti.outbox.queueing import queue_changes
from grader.storage.columns import StoredCourse
from grader.storage.database import Database

POLL_SECONDS = 0.5
CLOCK_CHECK = timedelta(seconds=30)
"""How often a course with no change is looked at, for an exercise that has closed."""
_STOP_SECONDS = 3


@contextmanager
def running(database: Database) -> Iterator[None]:
    """Returns the grades of every course until the block ends. Any number of processes may do so at once."""
    sender = Sender(database)
    try:
        with repeating(sender.queue, POLL_SECONDS), repeating(sender.dispatch, POLL_SECONDS):
            yield
    finally:
        sender.join()


class Sender:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._clients: dict[tuple[object, ...], PlatformClient] = {}
        self._threads: dict[int, threading.Thread] = {}
        self._checked_at: datetime | None = None

    def queue(self, stopping: Callable[[], bool] = bool) -> None:
        now = clock.now()
        wanted = exists().where(GradeChange.course_id == StoredCourse.id, GradeChange.reader == Reader.LMS)
        checks_clock = self._checked_at is None or abs(now - self._checked_at) >= CLOCK_CHECK
        self._checked_at = now if checks_clock else self._checked_at
        with self._database.reading() as session:
            query = select(StoredCourse).where(wanted | StoredCourse.archived_at.is_(None) if checks_clock else wanted)
            courses = session.scalars(query).all()
        for course in courses:
            with logging_failures(f"Queueing the grades of {course.slug} for the LMS"):
                # What changed before a course was archived still goes out, but no exercise closes after that.
                queue_changes(self._database.of_course(course.id), course.archived_at or clock.now(), stopping)

    def dispatch(self, stopping: Callable[[], bool]) -> None:
        """Starts a thread for each platform that has scores to take, so that none waits for another's answer."""
        self._threads = {key: thread for key, thread in self._threads.items() if thread.is_alive()}
        with self._database.reading() as session:
            platforms = {each.platform_id for each in leases.ready(session, clock.now())}
        for platform_id in platforms - self._threads.keys():
            self._threads[platform_id] = threading.Thread(target=self.send, args=(platform_id, stopping), daemon=True)
            self._threads[platform_id].start()

    def send(self, platform_id: int, stopping: Callable[[], bool] = bool) -> None:
        """Until nothing is due. The platform's courses take turns, a score each."""
        with logging_failures("Sending grades to the LMS"):
            while True:
                with self._database.reading() as session:
                    contexts = [each for each in leases.ready(session, clock.now()) if each.platform_id == platform_id]
                    if not contexts:
                        return
                    client = self._client(contexts[0].platform)
                for context in contexts:
                    if stopping():
                        return
                    self._send_one(client, context)

    def join(self) -> None:
        """A score whose answer is still to come is sent again when its lease has ended."""
        for thread in list(self._threads.values()):
            thread.join(_STOP_SECONDS / len(self._threads))

    def _client(self, platform: Platform) -> PlatformClient:
        key = (platform.id, platform.client_id, platform.token_url, platform.token_audience)
        return self._clients.setdefault(key, PlatformClient(self._database, platform))

    def _send_one(self, client: PlatformClient, context: Context) -> None:
        database = self._database.of_course(context.course_id)
        if (lease := leases.claim(database, context.id, clock.now())) is None:
            return
        # Whatever goes wrong with one score, it must not keep the others waiting.
        outcome = posting.Outcome(posting.Ending.FAILED, "Warpgrade failed to send it. Its log says why.")
        with logging_failures("Sending a grade to the LMS"):
            outcome = posting.post(
                client, lease.posting, lambda time: leases.redate(database, lease, time, clock.now())
            )
        leases.finish(database, lease, outcome, clock.now())
