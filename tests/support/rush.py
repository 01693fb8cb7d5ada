"""A deadline night on loopback: a class submits at once, and on request every process is killed under it."""

import os
import random
import signal
import socket
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import requests
from sqlalchemy import func, select

from grader import clock
from grader.accounts import people, tokens
from grader.accounts.models import Role
from grader.exercises import catalogue
from grader.submissions.models import Run, RunKind, RunState, Submission
from tests.support import builders
from tests.support.builders import exercise_file
from tests.support.grading import runner_for
from tests.support.servers import eventually, free_port
from worker.model.source import SourceTree
from worker.service.job import Job

LIMITED, ATTEMPTS = "vecadd", 2
"""Only greedy students send to this exercise: twice the limit each, at one moment."""
FILES = (
    ("add", builders.SOURCE.decode()),
    ("add", builders.SOURCE.decode().replace("+", "-")),
    ("add", "int broken"),
    ("reduction", exercise_file("reduction", "solution.cu")),
    ("sync-correctness", exercise_file("sync-correctness", "starter.cu")),
    (LIMITED, exercise_file(LIMITED, "mistakes/no-bounds-check.cu")),
)


@dataclass
class Sending:
    at: float
    token: str
    file: int
    source: bytes
    receipt: int | None = None
    seconds: float = 0
    failures: int = 0


@dataclass
class Outcome:
    sent: list[Sending]
    resumed: list[float] = field(default_factory=list)
    """For each job that a killed process held, the seconds until it was running again."""

    @property
    def receipts(self):
        return [each for each in self.sent if each.receipt]

    def percentile(self, which):
        return statistics.quantiles([each.seconds for each in self.receipts], n=100)[which - 1]


class Rush:
    """Without Redis in the stack's settings, the portal grades by itself."""

    def __init__(self, stack, students, slots=1):
        self._stack, self._port, self._slots, self._chance = stack, str(free_port()), slots, random.Random(1)
        self._has_redis = "WARPGRADE_REDIS_URL" in stack.env
        with stack.course() as course:
            builders.exercise_rules(course, LIMITED, attempts=ATTEMPTS)
            with course.database.writing() as session:
                accounts = [people.add(session, f"s{n}", Role.STUDENT, clock.now()) for n in range(students)]
                self._tokens = [tokens.issue(session, account, clock.now()) for account in accounts]
        self._workers = [stack.start_worker(slots) for _ in range(2 * self._has_redis)]
        if self._has_redis:
            stack.start_recorder().wait_for(r"(?s)joined.*joined")
        stack.start_portal("--port", self._port)

    def plan(self, count, seconds, greedy=0):
        """`count` that are to get receipts. Each greedy student also sends as many again as the limit."""
        chosen = [(self._chance.uniform(0, seconds), token) for token in self._tokens[:greedy]]
        planned = [(at, token, len(FILES) - 1) for at, token in chosen for _ in range(2 * ATTEMPTS)]
        for number in range(count - greedy * ATTEMPTS):
            token = self._tokens[number % len(self._tokens)]
            planned.append((self._chance.uniform(0, seconds), token, self._chance.randrange(len(FILES) - 1)))
        return [
            Sending(at, token, file, f"{FILES[file][1]}\n// {self._chance.random()}\n".encode())
            for at, token, file in sorted(planned)
        ]

    def send(self, planned):
        start = time.monotonic()
        with ThreadPoolExecutor(400) as pool:
            sending = []
            for each in planned:
                time.sleep(max(0, start + each.at - time.monotonic()))
                sending.append(pool.submit(self._send_one, each))
            [each.result() for each in sending]
        return Outcome(planned)

    def send_while_killing(self, planned, seconds):
        kills = [self._kill_workers, self._kill_portal, self._kill_recorder, self._empty_redis, self._kill_workers]
        kills = kills if self._has_redis else [self._kill_portal]
        self._held = {}
        with ThreadPoolExecutor(1) as pool, self._stack.course() as self._course:
            start, sending = time.monotonic(), pool.submit(self.send, planned)
            for place, kill in enumerate(kills, 1):
                time.sleep(max(0, start + seconds * place / (len(kills) + 1) - time.monotonic()))
                kill()
            outcome = sending.result()
            self.drain()
            with self._course.database.reading() as session:
                again = session.scalars(select(Run).where(Run.id.in_(self._held))).all()
        resumed = (
            (run.started_at - self._held[run.id][0]).total_seconds()
            for run in again
            if run.tries > self._held[run.id][1]
        )
        outcome.resumed = sorted(resumed)
        return outcome

    def drain(self):
        left = select(func.count()).where(Run.state != RunState.DONE, Run.kind != RunKind.TIMING)
        with self._stack.course() as course:

            def is_empty():
                time.sleep(0.5)
                with course.database.reading() as session:
                    return not session.scalar(left)

            eventually(is_empty, "the queue to empty", seconds=3600)

    def broken_promises(self, outcome):
        """A quiet run is each file graded alone, on the course's own revision and seed."""
        with self._stack.course() as course, course.database.reading() as session:
            stored = {each.id: each for each in session.scalars(select(Submission))}
            runs = Counter(session.scalars(select(Run.submission_id).where(Run.kind != RunKind.TIMING)))
            broken = [f"submission {n} has {runs[n]} runs" for n in stored if runs[n] != 1]
            broken += [f"submission {n} has no result" for n, each in stored.items() if not each.current_run.report]
            quiet = []
            for slug, text in FILES:
                exercise = catalogue.named(session, slug)
                job = Job(sources=SourceTree.of(text.encode()), revision=exercise.revision.content, seed=exercise.seed)
                quiet.append(runner_for().grade(job))
            for each in outcome.receipts:
                kept, expected = stored.get(each.receipt), quiet[each.file]
                if kept is None or kept.code[0].data != each.source:
                    broken.append(f"receipt {each.receipt} has lost its bytes")
                elif (kept.current_run.verdict, kept.current_run.score) != (expected.verdict, expected.score):
                    broken.append(f"receipt {each.receipt} is {kept.current_run.verdict}, not {expected.verdict}")
            used = Counter(each.user_id for each in stored.values() if each.exercise.slug == LIMITED)
        broken += [f"user {user} made {count} attempts" for user, count in used.items() if count > ATTEMPTS]
        refused = (each for each in outcome.sent if not each.receipt and FILES[each.file][0] != LIMITED)
        return broken + [f"a file sent at {each.at:.1f} s got no receipt" for each in refused]

    def _send_one(self, sending):
        """As a student would, it tries again until there is an answer."""
        path = f"exercises/{FILES[sending.file][0]}/submissions"
        while sending.failures < 200:
            start = time.perf_counter()
            try:
                answer = self._stack.api("POST", path, sending.token, files={"file": ("k.cu", sending.source)})
                if answer.status_code in (202, 403):
                    sending.receipt, sending.seconds = answer.json().get("id"), time.perf_counter() - start
                    return
            except requests.RequestException:
                pass
            sending.failures += 1
            time.sleep(0.5)

    def _note_held(self):
        """Waits for a job to have just started, so that the kill costs one."""

        def running():
            with self._course.database.reading() as session:
                runs = session.scalars(select(Run).filter_by(state=RunState.RUNNING)).all()
            fresh = [run for run in runs if (clock.now() - run.started_at).total_seconds() < 0.5]
            return fresh and runs

        for run in eventually(running, "a job to start"):
            self._held.setdefault(run.id, (clock.now(), run.tries))

    def _kill_workers(self):
        self._note_held()
        for worker in self._workers:
            worker.stop(signal.SIGKILL)
        self._workers = [self._stack.start_worker(self._slots) for _ in self._workers]

    def _kill_portal(self):
        if not self._has_redis:
            self._note_held()
        os.killpg(self._stack.portal.popen.pid, signal.SIGKILL)
        self._stack.portal.popen.wait()
        eventually(self._port_is_free, "the port to be given up")
        self._stack.start_portal("--port", self._port)

    def _port_is_free(self):
        try:
            socket.create_server(("127.0.0.1", int(self._port))).close()
        except OSError:
            return False
        return True

    def _kill_recorder(self):
        self._stack.recorder.stop(signal.SIGKILL)
        self._stack.start_recorder()

    def _empty_redis(self):
        self._stack.redis.kill()
        self._stack.redis.start()
