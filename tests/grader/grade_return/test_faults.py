"""Senders as processes, which are killed, and an LMS that fails at random. Every change must arrive, in order."""

import os
import random
import signal
import sys
from collections import defaultdict
from datetime import timedelta
from itertools import count, groupby, product

import pytest

from grader.grades import manual
from grader.lti.outbox import sender
from tests.support import builders
from tests.support.lms_platform import Canvas
from tests.support.servers import eventually
from tests.support.stack import Stack, descendants
from tests.support.tied_course import TiedCourse, actor

SLUGS = ("add", "vecadd")
ALL_KINDS = [(database, kind) for database in ("sqlite", "postgresql") for kind in ("canvas", "moodle")]

# The server's own sender, with waits of a test's length. Each is forked, as importing takes seconds.
SENDERS = """
import multiprocessing, threading
from datetime import timedelta
from grader import processes
from grader.course import open_installation
from grader.lti.outbox import leases, sender
from grader.settings import CourseSettings

def send(installation):
    processes.begin_child()
    with sender.running(installation.database):
        threading.Event().wait(3000)

leases.LEASE, sender.POLL_SECONDS = timedelta(seconds=3), 0.1
leases.AFTER_OUTAGE = leases.AFTER_FAILURE = leases.Backoff(timedelta(seconds=0.001), timedelta(seconds=0.1))
with open_installation(CourseSettings()) as installation:
    while True:
        forked = [multiprocessing.get_context("fork").Process(target=send, args=(installation,)) for _ in range(2)]
        for each in forked:
            each.start()
        for each in forked:
            each.join()
            print("Ended with", each.exitcode, flush=True)
"""


class Senders:
    """Two at a time. Both are killed at the worst moment: the LMS has stored a score, and has yet to answer."""

    def __init__(self, stack, lms, moments):
        self.parent, self._stored, self._moments = stack.spawn(sys.executable, "-c", SENDERS), count(1), moments
        lms.faults.on_stored = self._on_stored

    def _on_stored(self, _):
        if next(self._stored) in self._moments:
            for pid in descendants(self.parent.popen.pid):
                os.kill(pid, signal.SIGKILL)


def change_every_grade(tied, accounts, made, chance, turn, rounds):
    """First by submissions that are a day late, then by the penalty for that, and last by overrides."""
    course, cells = tied.course, list(product(accounts, SLUGS))
    if turn < 2:
        for account, slug in cells:
            made[account.login, slug].append(points := 2 * chance.randrange(1, 50) + turn)
            builders.graded(course, account, builders.scoring(points), b"// %d" % turn, slug=slug)
    elif turn < rounds - 1:
        for slug in SLUGS:
            builders.exercise_rules(course, slug, late_penalty=5 * turn)
        for points in made.values():
            points.append(round(points[1] * (100 - 5 * turn) / 100, 2))
    else:
        for account, slug in cells:
            made[account.login, slug].append(points := chance.choice([0, 100]))
            with course.database.writing() as session:
                manual.override(session, actor(), account, slug, points, "A reason.")


def run(course, lms, tmp_path, *, students, rounds, kills):
    tied, chance, made = TiedCourse(course, lms), random.Random(0), defaultdict(list)
    accounts = [tied.student(f"student{number}") for number in range(students)]
    for slug in SLUGS:
        tied.link(slug, maximum=20).allowed_attempts = 1
        builders.exercise_rules(course, slug, counts="last", due=builders.NOON - timedelta(hours=1))
    lms.faults.before = lms.faults.after = 0.15
    lms.faults.next_before.append(503)
    lms.faults.next_after.append("hang-up")
    changes = students * len(SLUGS) * rounds
    env = {"WARPGRADE_DATABASE_URL": course.settings.database_url} if course.settings.database_url else {}
    with Stack(tmp_path, **env) as stack:
        senders = Senders(stack, lms, chance.sample(range(1, changes, 4), kills))
        for turn in range(rounds):
            change_every_grade(tied, accounts, made, chance, turn, rounds)
            # Two changes of one grade that are both unread would go out as one, the later.
            eventually(lambda: not tied.overview().has_unread_changes, "the changes to be queued")
        eventually(lambda: "waiting" not in tied.counts(), "the outbox to empty", seconds=2400)

    assert tied.counts() == {"sent": len(made)}
    # A score whose answer was lost may be stored twice in a row.
    assert {cell: [points for points, _ in groupby(tied.arrived(*cell))] for cell in made} == made
    assert {cell: tied.cell(*cell).grade for cell in made} == {cell: pytest.approx(made[cell][-1] / 5) for cell in made}
    assert sum(tied.cell(*cell).attempts for cell in made) == 0
    assert sum(map(len, made.values())) == changes
    assert senders.parent.output.count("Ended with -9") == 2 * kills
    assert min(lms.faults.counts["before"], lms.faults.counts["after"]) >= max(1, changes // 20)
    assert "Traceback" not in senders.parent.output
    print(f"{changes} changes, {kills} kills, failures: {dict(lms.faults.counts)}")


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_some_changes_all_arrive(course, lms, tmp_path):
    run(course, lms, tmp_path, students=3, rounds=4, kills=2)


@pytest.mark.exhaustive
@pytest.mark.parametrize(("settings", "lms"), ALL_KINDS, indirect=True)
def test_a_thousand_changes_all_arrive(course, lms, tmp_path):
    run(course, lms, tmp_path, students=50, rounds=10, kills=20)


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_platform_that_hangs_holds_up_neither_another_nor_grading(course, tied, lms, ann, monkeypatch):
    monkeypatch.setattr(sender, "POLL_SECONDS", 0.02)
    monkeypatch.setattr("grader.lti.http.TIMEOUT_SECONDS", 600)
    lms.faults.answering.clear()
    with Canvas(host="127.0.0.1") as second, sender.running(course.installation.database):
        tied.override(ann, 10, "add")
        eventually(lambda: lms.faults.counts["held"], "the first platform to be asked")
        other = TiedCourse(course, second)
        other.link("vecadd")
        other.join(ann)
        builders.graded(course, ann, builders.scoring(60), slug="vecadd")
        eventually(lambda: other.arrived(slug="vecadd") == [60], "the second platform's score", seconds=100)
        assert tied.arrived() == []
        lms.faults.answering.set()
        eventually(lambda: tied.counts() == {"sent": 2}, "the first platform's score")


@pytest.mark.exhaustive
@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize("with_redis", [False, True])
def test_the_servers_own_process_sends_and_stops_cleanly(course, tied, ann, stack, with_redis):
    if with_redis:
        stack.start_redis()
    server = stack.start_recorder() if with_redis else stack.start_portal()
    with course.database.writing() as session:
        manual.override(session, actor(), ann, "add", 40, "A reason.")
    eventually(lambda: tied.counts() == {"sent": 1}, "the score")
    assert tied.arrived() == [40]
    assert server.stop() == 0
