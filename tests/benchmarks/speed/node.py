"""A course's real processes, with a cache that starts empty, and a clock on what is sent to them."""

import contextlib
import io
import itertools
import sqlite3
import tempfile
import time
from pathlib import Path

from grader.storage.home import DATABASE
from grader.submissions.intake import RATE_LIMIT
from grader.submissions.models import Submission
from tests.support.stack import Stack

_numbers = itertools.count()


def unseen(sample):
    return f"{sample.source}\n// {next(_numbers)}\n"


class Node:
    def __init__(self, stack, database, watcher):
        self.stack, self._database, self._watcher = stack, database, watcher
        self._tokens = (token for token in iter(stack.new_token, None) for _ in range(RATE_LIMIT))

    def send(self, sample, source):
        """Its number, and when it was sent."""
        token, began = next(self._tokens), time.perf_counter()
        return self.stack.submit(sample.exercise, source, token), began

    def grade(self, sample):
        """The seconds from the API call until the report is in the database, and the report."""
        number, began = self.send(sample, unseen(sample))
        while self.waiting(since=number):
            time.sleep(0.01)
        return time.perf_counter() - began, self.report(number)

    def waiting(self, since=0):
        """In plain SQL, so that watching takes next to no processor from the worker."""
        assert self.stack.worker.popen.poll() is self.stack.recorder.popen.poll() is None, self.stack.worker.output
        query = "SELECT count(*) FROM submissions s JOIN runs r ON r.id = current_run_id WHERE s.id >= ? AND state != ?"
        return self._watcher.execute(query, (since, "done")).fetchall()[0][0]

    def report(self, number):
        with self._database.reading() as session:
            return session.get(Submission, number).current_run.report


@contextlib.contextmanager
def running_node(slots, *, with_card, **settings):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "tmp").mkdir()
        settings["WARPGRADE_DATABASE_URL"] = ""
        hidden = {} if with_card else {"CUDA_VISIBLE_DEVICES": ""}
        stack = Stack(folder, WARPGRADE_CACHE_DIR=f"{name}/cache", TMPDIR=f"{name}/tmp", **hidden, **settings)
        try:
            stack.start_all(slots)
            with stack.course() as course, contextlib.closing(sqlite3.connect(folder / "home" / DATABASE)) as watcher:
                yield Node(stack, course.database, watcher)
        finally:
            with contextlib.redirect_stdout(io.StringIO()):  # The processes' logs.
                stack.__exit__()
