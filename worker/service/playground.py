"""Runs a playground's program as `warpgrade run` does, in a session of processes that can be ended at any moment."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from worker.cudart import scratch
from worker.judge.wording import worded
from worker.model import limits, playground
from worker.model.findings import Code
from worker.model.playground import PlaygroundJob
from worker.model.program import ProgramJob, ProgramReport
from worker.model.raw_findings import RawFinding
from worker.model.report import Verdict
from worker.sandbox.folders import job_folder
from worker.sandbox.policy import python_path
from worker.service.environment import WorkerEnvironment
from worker.service.playground_process import REPORT, REQUEST, Request, failure

_POLL_SECONDS = 0.05
_POLLS_A_LOOK = 10
_GRACE_SECONDS = 5
"""For the report on a program that we have stopped, with what it had printed."""

_log = logging.getLogger(__name__)


def play(job: PlaygroundJob, environment: WorkerEnvironment, must_give_way: Callable[[], bool]) -> ProgramReport | None:
    """None if it gave way, which takes a moment whatever it was doing. It never uses a card."""
    try:
        with job_folder() as root:
            scratch.fill(root, job.stdin.encode(), {playground.FILE: job.source.encode()})
            (root / REQUEST).write_text(_request(job, environment, root).model_dump_json(), encoding="utf-8")
            with _session(root) as leader:
                return _supervise(leader, root, must_give_way)
    except Exception as error:
        _log.exception("A playground's program could not be run")
        return failure(f"The program could not be run ({type(error).__name__}).")


def _request(job: PlaygroundJob, environment: WorkerEnvironment, root: Path) -> Request:
    program = ProgramJob(
        folder=root / scratch.WORK,
        files=(Path(playground.FILE),),
        flags=playground.build_flags(job.flags),
        arguments=job.arguments,
        limits=playground.LIMITS,
        work=playground.WORK,
        keeps_output=True,
    )
    return Request(job=program, environment=environment.model_copy(update={"card": None, "chosen_threads": 1}))


@contextmanager
def _session(root: Path) -> Iterator[subprocess.Popen[bytes]]:
    with (root / scratch.STDIN).open("rb") as stdin:
        leader = subprocess.Popen(
            [sys.executable, "-P", "-m", "worker.service.playground_process", str(os.getpid())],
            cwd=root,
            env={"PATH": os.environ.get("PATH", os.defpath), "PYTHONPATH": python_path(), "TMPDIR": str(root)}
            | {"OPENBLAS_NUM_THREADS": "1"},
            stdin=stdin,
            start_new_session=True,
        )
    try:
        yield leader
    finally:
        # Until the leader is reaped, its number can be no other session's.
        while members := _members(leader.pid):
            _kill(members)
            time.sleep(0.002)
        leader.wait()


class _Starvation:
    """How long a session has waited for a processor. At the lowest priority, that may be most of the time."""

    def __init__(self) -> None:
        self.seconds, self._waits = 0.0, dict[int, float]()

    def look(self, members: list[int]) -> None:
        before, self._waits = self._waits, {}
        for pid in members:
            with suppress(OSError):
                self._waits[pid] = int(Path(f"/proc/{pid}/schedstat").read_text().split()[1]) / 1e9
        self.seconds += max((wait - before.get(pid, 0) for pid, wait in self._waits.items()), default=0)


def _supervise(leader: subprocess.Popen[bytes], root: Path, must_give_way: Callable[[], bool]) -> ProgramReport | None:
    deadline, polls = time.monotonic() + playground.SECONDS, 0
    overrun: RawFinding | None = None
    starvation = _Starvation()
    while not os.waitid(os.P_PID, leader.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        if must_give_way():
            return None
        if overrun and time.monotonic() > deadline:
            break
        if not overrun and (polls := polls + 1) % _POLLS_A_LOOK == 0:
            starvation.look(members := _members(leader.pid))
            if time.monotonic() > deadline and starvation.seconds > playground.SECONDS / 2:
                return failure("The server was too busy to finish the program. Run it again later.")
            if overrun := _overrun(members, root, is_late=time.monotonic() > deadline):
                _kill([pid for pid in members if _is_the_program(pid, root)])
                deadline = time.monotonic() + _GRACE_SECONDS
        time.sleep(_POLL_SECONDS)
    report = ProgramReport.model_validate_json((root / REPORT).read_bytes()) if (root / REPORT).exists() else None
    if overrun:
        return _stopped(report or ProgramReport(verdict=Verdict.FAILED), overrun)
    return report or failure("The process that ran the program ended without an answer.")


def _overrun(members: list[int], root: Path, *, is_late: bool) -> RawFinding | None:
    """The limits that the system does not keep."""
    if scratch.is_overfull(root):
        return RawFinding.of("time-limit.files", most=limits.FILES, mib=limits.FOLDER_BYTES // limits.MIB)
    if max(map(_threads, members), default=0) > limits.THREADS:
        return RawFinding.of("time-limit.threads", most=limits.THREADS)
    return RawFinding.of("time-limit.clock", seconds=playground.SECONDS) if is_late else None


def _stopped(report: ProgramReport, overrun: RawFinding) -> ProgramReport:
    """To the judge, a program that we have killed looks as if it had crashed."""
    roots = (each for each in report.findings if each.caused_by is None)
    kept = (each for each in roots if each.code not in (Code.HOST_CRASH, Code.GRADER_ERROR))
    findings = (worded(overrun), *kept)
    return report.model_copy(update={"verdict": Verdict.FAILED, "findings": findings, "exit_status": None})


def _members(session: int) -> list[int]:
    """The living ones."""
    found = []
    for pid in (int(each.name) for each in Path("/proc").iterdir() if each.name.isdigit()):
        with suppress(OSError):
            found += [pid] * (os.getsid(pid) == session and _threads(pid) > 0)
    return found


def _threads(pid: int) -> int:
    """The living ones. A process whose first thread has ended shows as a zombie, with that one among its threads."""
    with suppress(OSError):
        status = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        return int(status[17]) - (status[0] == b"Z")
    return 0


def _is_the_program(pid: int, root: Path) -> bool:
    with suppress(OSError):
        return Path(f"/proc/{pid}/exe").readlink().is_relative_to(root.resolve())
    return False


def _kill(pids: list[int]) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
