"""Warpgrade as an operator runs it: real processes, started by its command and reached over HTTP."""

import itertools
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import requests

from grader import clock
from grader.accounts import people, tokens
from grader.accounts.models import Role
from grader.course import open_course
from grader.settings import CourseSettings
from tests.support import builders
from tests.support.servers import RedisServer, eventually
from worker.model.report import Report

ROOT = Path(__file__).resolve().parents[2]
WARPGRADE = (sys.executable, "-m", "grader.cli")


def descendants(pid):
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, listing.read_text().split())
    return children + [grandchild for child in children for grandchild in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def working_in(folder, ancestor):
    """Each process of a job works in a folder that is named after it."""
    found = []
    for pid in descendants(ancestor):
        with suppress(OSError):
            found += [pid] * (Path(f"/proc/{pid}/cwd").readlink().name == folder)
    return found


def _heed_interrupts():
    """A shell starts a background job with SIGINT ignored, and every descendant inherits that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Process:
    def __init__(self, command, env, log, cwd):
        self._log = log
        with log.open("w") as output:
            self.popen = subprocess.Popen(
                command,
                env=env,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=_heed_interrupts,
            )

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def wait_for(self, pattern):
        def printed():
            ended = self.popen.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, f"It exited without printing {pattern!r}:\n{self.output}"
            return match

        return eventually(printed, repr(pattern))

    def stop(self, how=signal.SIGTERM):
        """Signals this process alone, and returns its exit status."""
        self.popen.send_signal(how)
        try:
            return self.popen.wait(30)
        finally:
            self.popen.kill()


class Browser(requests.Session):
    """The portal's forms over HTTP, for a machine with no Chromium."""

    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def submit(self, path, files=None, **fields):
        page = self.get(self.url + path, timeout=90).text
        token = re.search(r'name="csrf_token" value="([^"]+)"', page)[1]
        answer = self.post(self.url + path, data={"csrf_token": token, **fields}, files=files, timeout=90)
        assert answer.ok, answer.text
        return answer


class Stack:
    """One course in `folder`. Change `env` before starting processes; all of them end with the `with` block."""

    def __init__(self, folder, **env):
        self.folder = folder
        self.env = os.environ | {"WARPGRADE_HOME": str(folder / "home")} | env
        self.command = WARPGRADE
        self.cwd = ROOT
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.headers["Connection"] = "close"
        self._numbers = itertools.count(1)
        self._cleanup = ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self._cleanup.close()

    def run(self, *arguments):
        return subprocess.run(
            [*self.command, *arguments], env=self.env, cwd=self.cwd, capture_output=True, text=True, timeout=120
        )

    def spawn(self, *command, env=None):
        process = Process(command, env or self.env, self.folder / f"process-{next(self._numbers)}.log", self.cwd)
        # Pytest shows what was printed only if the test failed.
        self._cleanup.callback(lambda: print(f"--- {' '.join(command)}\n{process.output}"))
        self._cleanup.callback(process.stop)
        return process

    def start_redis(self):
        self.redis = self._cleanup.enter_context(RedisServer(self.folder))
        self.env["WARPGRADE_REDIS_URL"] = self.redis.url

    def start_portal(self, *options):
        self.portal = self.spawn(*self.command, "serve", "--port", "0", *options)
        self.find_portal(self.portal)
        return self.portal

    def find_portal(self, process):
        self.url = process.wait_for(r"Warpgrade is at (\S+)\n")[1]
        assert self.http.get(f"{self.url}/healthz", timeout=90).status_code == 200

    def start_recorder(self):
        self.recorder = self.spawn(*self.command, "recorder")
        return self.recorder

    def start_worker(self, concurrency=1):
        # A worker that looked for the course would fail on these.
        env = self.env | {"WARPGRADE_HOME": "/dev/null/home", "WARPGRADE_DATABASE_URL": "none"}
        self.worker = self.spawn(*self.command, "worker", "--concurrency", str(concurrency), env=env)
        return self.worker

    def start_all(self, concurrency=1):
        self.start_redis()
        self.start_recorder()
        self.start_worker(concurrency)
        self.start_portal()
        self.worker.wait_for("slots")
        self.recorder.wait_for("joined")

    def add_person(self, login, role=Role.STUDENT):
        """With the builders' password."""
        with self.course() as course:
            account = builders.person(course, login, role)
            builders.set_password(course, account)
        return account

    def browser(self, account):
        browser = Browser(self.url)
        browser.submit("/login", login=account.login, password=builders.PASSWORD)
        return browser

    def course(self):
        settings = CourseSettings(home=self.env["WARPGRADE_HOME"], database_url=self.env.get("WARPGRADE_DATABASE_URL"))
        return open_course(settings)

    def new_token(self, role=Role.STUDENT):
        """Of a new account, so that no test meets the rate limit by accident."""
        with self.course() as course, course.database.writing() as session:
            account = people.add(session, f"{role}-{next(self._numbers)}", role, clock.now())
            return tokens.issue(session, account, clock.now())

    def api(self, method, path, token, **options):
        headers = {"Authorization": f"Bearer {token}"}
        return self.http.request(method, f"{self.url}/api/v1/{path}", headers=headers, timeout=90, **options)

    def submit(self, slug, source, token):
        answer = self.api("POST", f"exercises/{slug}/submissions", token, files={"file": ("kernel.cu", source)})
        assert answer.status_code == 202, answer.text
        return answer.json()["id"]

    def state(self, submission, token):
        return self.api("GET", f"submissions/{submission}", token).json()["state"]

    def report(self, submission, token):
        eventually(lambda: self.state(submission, token) == "done", f"submission {submission}'s report", seconds=240)
        return Report.model_validate(self.api("GET", f"submissions/{submission}", token).json()["report"])

    def grade(self, slug, source, role=Role.STUDENT):
        """Send text or bytes through the API, and wait for the report as that role may see it."""
        token = self.new_token(role)
        return self.report(self.submit(slug, source, token), token)
