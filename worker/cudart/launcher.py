"""Starting and ending the student's process. The grading process does it for the judge, which may start none."""

import json
import os
import shutil
import socket
import struct
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal, Protocol

from worker.cudart import scratch
from worker.engine import MAX_PRINTED
from worker.model import limits
from worker.model.errors import WarpgradeError
from worker.model.value import Value
from worker.sandbox.handover import hand_over, take_over
from worker.sandbox.jail import jailed
from worker.sandbox.policy import Policy, Privilege
from worker.sandbox.process import Confined, confine, kill_group, new_log

READABLE = tuple(map(Path, ("/dev/urandom", "/dev/zero", "/proc/cpuinfo")))
"""Courses' timers read the clock rate from the last."""
WATCH_SECONDS = 0.25
"""How often a launcher's `watch` is to be called."""
# So that the rest of the heap, too, holds no zeros by luck.
_TUNABLES = f"glibc.malloc.perturb={limits.STALE ^ 0xFF}:glibc.malloc.tcache_count=0"
_FOR_THREADS = {"OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "passive", "OMP_STACKSIZE": "8M", "MALLOC_ARENA_MAX": "1"}
"""The same on every machine, and with no time spent on waiting."""
_THREAD_STACKS = 16 * limits.STACK_BYTES
_PATIENCE_SECONDS = 10
"""With several threads, one may be waiting with a time-out."""
_EXIT_SECONDS = 300
_MAX_ARGUMENTS = limits.MIB


def environment_for(judge: int) -> dict[str, str]:
    """Of a program that reaches the judge through this descriptor."""
    return {"GLIBC_TUNABLES": _TUNABLES, "WARPGRADE_JUDGE": str(judge)}


class ExitInfo(Value):
    printed: str
    was_out_of_time: bool
    stopped_for: Literal["threads", "files"] | None = None
    """It had too many."""
    status: int | None = None
    """Of a whole program that has ended by itself. The negative of a signal's number."""
    stdout: bytes = b""
    stderr: bytes = b""


class Launcher(Protocol):
    def start(self) -> int:
        """The descriptor that leads to a fresh process. The caller closes it."""

    def is_asleep(self) -> bool: ...

    def end(self) -> ExitInfo: ...


class ProgramLauncher(Launcher, Protocol):
    def prepare(self, arguments: Sequence[str]) -> Path:
        """The next start is of a whole program. Gives its new scratch folder, which lasts until the next."""

    def wait(self) -> None:
        """For a process that has closed its pipe to end."""


class LocalLauncher:
    def __init__(
        self, program: Path, folder: Path, *, sandboxed: bool, has_threads: bool = False, jail: Path | None = None
    ) -> None:
        self._jail = jail
        self._program, self._folder, self._sandboxed, self._has_threads = program, folder, sandboxed, has_threads
        self._arguments: Sequence[str] | None = None
        self._running = ExitStack()
        self._confined: Confined | None = None
        self._logs: list[int] = []
        self._status: int | None = None
        self._stopped_for: Literal["threads", "files"] | None = None
        self._asleep_since = self._looked_at = 0.0
        self.user_seconds = 0.0
        """Of the processes that have ended, until somebody clears it."""

    def prepare(self, arguments: Sequence[str]) -> Path:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        (self._folder / scratch.WORK).mkdir(parents=True)
        self._arguments = arguments
        return self._folder

    def start(self) -> int:
        self.close()
        self._status = self._stopped_for = None
        ours, theirs = socket.socketpair()
        with ours, theirs:
            program, streams, passed = _without_symbols(self._program), [], [theirs.fileno()]
            policy = self._policy(program)
            if self._arguments is not None:
                policy = _for_a_program(policy)
                self._logs = [self._running.enter_context(new_log()) for _ in range(2)]
                streams = [self._running.enter_context((self._folder / scratch.STDIN).open("rb")).fileno(), *self._logs]
            started = confine(
                [str(program), *(self._arguments or ())],
                jailed(policy, self._jail),
                sandboxed=self._sandboxed,
                environment=environment_for(*passed) | (_FOR_THREADS if self._has_threads else {}),
                descriptors=passed,
                streams=streams,
                name="./program",
                uses_terminal=False,
            )
            try:
                self._confined = self._running.enter_context(started)
            except PermissionError:
                raise WarpgradeError("Host code cannot be run, because TMPDIR is mounted with noexec.") from None
            return ours.detach()

    def _policy(self, program: Path) -> Policy:
        return Policy(
            self._folder,
            (program, *READABLE),
            limits.CPU_SECONDS,
            limits.HOST_BYTES + _THREAD_STACKS * self._has_threads,
            file_bytes=MAX_PRINTED,
            stack_bytes=limits.STACK_BYTES,
            devices=(),
            privileges=Privilege.THREADS if self._has_threads else Privilege.NONE,
            only_computes=True,
        )

    def watch(self) -> None:
        """Ends a process that is past a limit which the system does not keep."""
        if self._confined and self._has_threads and self._confined.threads() > limits.THREADS:
            self._stopped_for = "threads"
        if self._confined and self._arguments is not None and scratch.is_overfull(self._folder):
            self._stopped_for = "files"
        if self._confined and self._stopped_for:
            kill_group(self._confined.pid)

    def is_asleep(self) -> bool:
        assert self._confined
        is_asleep, now = self._confined.is_asleep(), time.monotonic()
        if not is_asleep or now - self._looked_at > _PATIENCE_SECONDS / 2:
            self._asleep_since = now
        self._looked_at = now
        return is_asleep and (not self._has_threads or now - self._asleep_since > _PATIENCE_SECONDS)

    def wait(self) -> None:
        assert self._confined
        deadline = time.monotonic() + _EXIT_SECONDS
        while self._status is None and not self.is_asleep():
            if time.monotonic() > deadline:
                raise TimeoutError(f"A program did not get its processor time in {_EXIT_SECONDS} s.")
            with suppress(TimeoutError):
                self._status = self._confined.wait(WATCH_SECONDS)
            self.watch()

    def end(self) -> ExitInfo:
        assert self._confined
        is_program = self._arguments is not None
        if is_program and shutil.disk_usage(self._folder).free < limits.MIB:
            raise WarpgradeError("The disk of TMPDIR is full, so the program's files may have been cut short.")
        self.watch()
        self.user_seconds += self._confined.user_seconds()
        stdout, stderr = [os.pread(log, os.fstat(log).st_size, 0) for log in self._logs] or (b"", b"")
        remains = ExitInfo(
            printed=_shown(stdout, stderr) if is_program else self._confined.printed(),
            was_out_of_time=self._confined.cpu_seconds()
            >= (limits.PROGRAM_SECONDS if is_program else limits.CPU_SECONDS),
            stopped_for=self._stopped_for,
            status=self._status,
            stdout=stdout,
            stderr=stderr,
        )
        # It cannot signal itself, and we kill it only at a limit.
        if not remains.was_out_of_time and not remains.stopped_for and self._confined.was_killed():
            raise WarpgradeError("The system killed the host code, most likely because the machine ran out of memory.")
        self.close()
        return remains

    def close(self) -> None:
        self._confined, self._logs = None, []
        self._running.close()

    def answer(self, request: bytes, judge: Connection) -> None:
        """Does what a `RemoteLauncher` has asked."""
        match request:
            case b"prepare":
                judge.send_bytes(os.fsencode(self.prepare(json.loads(judge.recv_bytes(_MAX_ARGUMENTS)))))
            case b"start":
                with socket.socket(fileno=self.start()) as to_program:
                    hand_over(judge, [to_program.fileno()])
            case b"asleep":
                judge.send_bytes(bytes([self.is_asleep()]))
            case b"wait":
                self.wait()
            case _:
                judge.send_bytes(self.end().model_dump_json().encode())


def _for_a_program(policy: Policy) -> Policy:
    return replace(
        policy,
        folder=policy.folder / scratch.WORK,
        devices=(Path("/dev/null"),),
        cpu_seconds=limits.PROGRAM_SECONDS,
        file_bytes=limits.FILE_BYTES,
        privileges=policy.privileges | Privilege.FILES,
    )


def _without_symbols(program: Path) -> Path:
    """A program can open its own file, so that holds only what is loaded, and nothing of the private files' names."""
    if not (copy := program.with_suffix(".loaded")).exists():
        data = program.read_bytes()
        first, size, count = struct.unpack_from("<32xQ14xHH", data)
        segments = (struct.unpack_from("<8xQ16xQ", data, first + number * size) for number in range(count))
        copy.write_bytes(data[: max(map(sum, segments))])
        copy.chmod(0o500)
    return copy


def _shown(stdout: bytes, stderr: bytes) -> str:
    """A long output must not crowd out the error that follows it."""
    errors = stderr[: max(MAX_PRINTED // 2, MAX_PRINTED - len(stdout))]
    return (stdout[: MAX_PRINTED - len(errors)] + errors).decode(errors="replace")


class RemoteLauncher:
    def __init__(self, grader: Connection) -> None:
        self._grader = grader

    def prepare(self, arguments: Sequence[str]) -> Path:
        self._grader.send_bytes(b"prepare")
        self._grader.send_bytes(json.dumps(arguments).encode())
        return Path(os.fsdecode(self._grader.recv_bytes()))

    def start(self) -> int:
        self._grader.send_bytes(b"start")
        return take_over(self._grader, 1)[0]

    def is_asleep(self) -> bool:
        self._grader.send_bytes(b"asleep")
        return any(self._grader.recv_bytes())

    def wait(self) -> None:
        self._grader.send_bytes(b"wait")

    def end(self) -> ExitInfo:
        self._grader.send_bytes(b"end")
        return ExitInfo.model_validate_json(self._grader.recv_bytes())
