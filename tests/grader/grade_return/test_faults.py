"""Senders as processes, which are killed, and an LMS that fails at random. Every change must arrive, in order."""

import random
import signal
import sys
import threading
from collections import defaultdict
from itertools import groupby

import pytest

from grader.grades import manual
from grader.lti.outbox import sender
from tests.support import builders
from tests.support.lms_platform import Canvas
from tests.support.servers import eventually
from tests.support.stack import Stack
from tests.support.tied_course import TiedCourse, actor

SLUGS = ("add", "vecadd")
ALL_KINDS = [(database, kind) for database in ("sqlite", "postgresql") for kind in ("canvas", "moodle")]

# The server's own sender, with waits of a test's length.
SENDER = """
import threading
from datetime import timedelta
from grader import processes
from grader.course import open_installation
from grader.lti.outbox import leases, sender
from grader.settings import CourseSettings

processes.start_logging()
leases.LEASE, sender.POLL_SECONDS = timedelta(seconds=3), 0.2
leases.AFTER_OUTAGE = leases.AFTER_FAILURE = leases.Backoff(timedelta(seconds=0.01), timedelta(seconds=0.1))
with open_installation(CourseSettings()) as installation, sender.running(installation.database):
    print("Sending", flush=True)
    threading.Event().wait(1800)
"""


class Senders:
    """Kills them all at the worst moment: the LMS has stored a score, and has yet to answer."""

    def __init__(self, stack, lms, changes, kills, count):
        self._stack, self._stored, self._lock = stack, 0, threading.Lock()
        self._moments = set(random.Random(1).sample(range(1, changes), kills))
        self.killed, self._count = 0, count
        self._start()
        lms.faults.on_stored = self._on_stored

    def _start(self):
        self.running = [self._stack.spawn(sys.executable, "-c", SENDER) for _ in range(self._count)]

    def _on_stored(self, _):
        with self._lock:
            self._stored += 1
            if self._stored in self._moments:
                self.kill()

    def kill(self):
        for each in self.running:
            assert each.stop(signal.SIGKILL) == -signal.SIGKILL
            assert "Traceback" not in each.output
        self.killed += 1
        self._start()


def run(course, lms, tmp_path, *, students, rounds, kills, at_once):
    tied, chance, made = TiedCourse(course, lms), random.Random(0), defaultdict(list)
    accounts = [tied.student(f"student{number}") for number in range(students)]
    for slug in SLUGS:
        tied.link(slug, maximum=20).allowed_attempts = 1
        builders.exercise_rules(course, slug, counts="last")
    lms.faults.before = lms.faults.after = 0.15
    lms.faults.next_before.append(503)
    lms.faults.next_after.append("hang-up")
    changes = students * len(SLUGS) * rounds
    env = {"WARPGRADE_DATABASE_URL": course.settings.database_url} if course.settings.database_url else {}
    with Stack(tmp_path, **env) as stack:
        senders = Senders(stack, lms, changes, kills, at_once)
        for turn in range(rounds):
            for account in accounts:
                for slug in SLUGS:
                    earlier = made[account.login, slug]
                    earlier.append(points := chance.choice([each for each in range(101) if [each] != earlier[-1:]]))
                    if turn < rounds / 2:
                        builders.graded(course, account, builders.scoring(points), b"// %d" % turn, slug=slug)
                    else:
                        with course.database.writing() as session:
                            manual.override(session, actor(), account, slug, points, "A reason.")
            # Two changes of one grade that are both unread would go out as one, the later.
            eventually(lambda: not tied.overview().has_unread_changes, "the changes to be queued")
        eventually(lambda: "waiting" not in tied.counts(), "the outbox to empty", seconds=1500)

    assert tied.counts() == {"sent": len(made)}
    # A score whose answer was lost may be stored twice in a row.
    assert {cell: [points for points, _ in groupby(tied.arrived(*cell))] for cell in made} == made
    assert {cell: tied.cell(*cell).grade for cell in made} == {cell: pytest.approx(made[cell][-1] / 5) for cell in made}
    assert sum(tied.cell(*cell).attempts for cell in made) == 0
    assert senders.killed == kills
    assert min(lms.faults.counts["before"], lms.faults.counts["after"]) >= max(1, changes // 20)
    assert not [each.output for each in senders.running if "Traceback" in each.output]
    print(f"{changes} changes, {kills} kills, failures: {dict(lms.faults.counts)}")


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_some_changes_all_arrive(course, lms, tmp_path):
    run(course, lms, tmp_path, students=3, rounds=4, kills=1, at_once=1)


@pytest.mark.exhaustive
@pytest.mark.parametrize(("settings", "lms"), ALL_KINDS, indirect=True)
def test_a_thousand_changes_all_arrive(course, lms, tmp_path):
    run(course, lms, tmp_path, students=50, rounds=10, kills=6, at_once=2)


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
def test_the_servers_own_processes_send_what_was_really_graded(course, tied, ann, stack, with_redis):
    stack.start_all() if with_redis else stack.start_portal()
    token = builders.bearer(course, ann)["Authorization"].removeprefix("Bearer ")
    stack.submit("add", builders.SOURCE, token)
    eventually(lambda: tied.arrived() == [100], "the score")
    assert (stack.recorder if with_redis else stack.portal).stop() == 0
