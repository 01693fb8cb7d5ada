"""A course's real processes, with a cache that starts empty, and a clock on what is sent to them."""

import contextlib
import io
import itertools
import tempfile
import time
from pathlib import Path

from sqlalchemy import func, select

from grader.submissions.intake import RATE_LIMIT
from grader.submissions.models import Run, RunState, Submission
from tests.support.stack import Stack

_numbers = itertools.count()


def unseen(sample):
    return f"{sample.source}\n// {next(_numbers)}\n"


class Node:
    def __init__(self, stack, database):
        self.stack, self._database = stack, database
        self._tokens = (token for token in iter(stack.new_token, None) for _ in range(RATE_LIMIT))

    def send(self, sample, source=None):
        """Its number, and when it was sent."""
        token, began = next(self._tokens), time.perf_counter()
        return self.stack.submit(sample.exercise, source or unseen(sample), token), began

    def grade(self, sample):
        """The seconds from the API call until the report is in the database, and the report."""
        number, began = self.send(sample)
        while self.waiting(since=number):
            time.sleep(0.01)
        return time.perf_counter() - began, self.report(number)

    def waiting(self, since=0):
        current = select(func.count()).select_from(Submission).join(Run, Submission.current_run_id == Run.id)
        with self._database.reading() as session:
            return session.scalar(current.where(Submission.id >= since, Run.state != RunState.DONE))

    def report(self, number):
        with self._database.reading() as session:
            return session.get(Submission, number).current_run.report


@contextlib.contextmanager
def running_node(slots, *, with_card, **settings):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "tmp").mkdir()
        hidden = {} if with_card else {"CUDA_VISIBLE_DEVICES": ""}
        stack = Stack(folder, WARPGRADE_CACHE_DIR=f"{name}/cache", TMPDIR=f"{name}/tmp", **hidden, **settings)
        try:
            stack.start_all(slots)
            with stack.course() as course:
                yield Node(stack, course.database)
        finally:
            with contextlib.redirect_stdout(io.StringIO()):  # The processes' logs.
                stack.__exit__()
