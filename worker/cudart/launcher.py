"""Starting and ending the student's process. The grading process does it for the judge, which may start none."""

import socket
from contextlib import ExitStack
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Protocol

from worker.engine import MAX_PRINTED
from worker.model import limits
from worker.model.errors import WarpgradeError
from worker.model.value import Value
from worker.sandbox.handover import hand_over, take_over
from worker.sandbox.policy import Policy
from worker.sandbox.process import Confined, confine

# So that the rest of the heap, too, holds no zeros by luck.
_TUNABLES = f"glibc.malloc.perturb={limits.STALE ^ 0xFF}:glibc.malloc.tcache_count=0"


def environment_for(judge: int) -> dict[str, str]:
    """Of a program that reaches the judge through this descriptor."""
    return {"GLIBC_TUNABLES": _TUNABLES, "WARPGRADE_JUDGE": str(judge)}


class ExitInfo(Value):
    printed: str
    was_out_of_time: bool


class Launcher(Protocol):
    def start(self) -> int:
        """The descriptor that leads to a fresh process. The caller closes it."""

    def is_asleep(self) -> bool: ...

    def end(self) -> ExitInfo: ...


class LocalLauncher:
    def __init__(self, program: Path, folder: Path, *, sandboxed: bool) -> None:
        self._program, self._sandboxed = program, sandboxed
        self._policy = Policy(
            folder,
            (program,),
            limits.CPU_SECONDS,
            limits.HOST_BYTES,
            file_bytes=MAX_PRINTED,
            stack_bytes=limits.STACK_BYTES,
            devices=(),
            only_computes=True,
        )
        self._running = ExitStack()
        self._confined: Confined
        self.user_seconds = 0.0
        """Of the processes that have ended, until somebody clears it."""

    def start(self) -> int:
        self.close()
        ours, theirs = socket.socketpair()
        with ours, theirs:
            command, passed = [str(self._program)], [theirs.fileno()]
            started = confine(
                command,
                self._policy,
                sandboxed=self._sandboxed,
                environment=environment_for(*passed),
                descriptors=passed,
            )
            try:
                self._confined = self._running.enter_context(started)
            except PermissionError:
                raise WarpgradeError("Host code cannot be run, because TMPDIR is mounted with noexec.") from None
            return ours.detach()

    def is_asleep(self) -> bool:
        return self._confined.is_asleep()

    def end(self) -> ExitInfo:
        was_out_of_time = self._confined.cpu_seconds() >= limits.CPU_SECONDS
        self.user_seconds += self._confined.user_seconds()
        remains = ExitInfo(printed=self._confined.printed(), was_out_of_time=was_out_of_time)
        self.close()
        return remains

    def close(self) -> None:
        self._running.close()

    def answer(self, request: bytes, judge: Connection) -> None:
        """Does what a `RemoteLauncher` has asked."""
        match request:
            case b"start":
                with socket.socket(fileno=self.start()) as to_program:
                    hand_over(judge, [to_program.fileno()])
            case b"asleep":
                judge.send_bytes(bytes([self.is_asleep()]))
            case _:
                judge.send_bytes(self.end().model_dump_json().encode())


class RemoteLauncher:
    def __init__(self, grader: Connection) -> None:
        self._grader = grader

    def start(self) -> int:
        self._grader.send_bytes(b"start")
        return take_over(self._grader, 1)[0]

    def is_asleep(self) -> bool:
        self._grader.send_bytes(b"asleep")
        return any(self._grader.recv_bytes())

    def end(self) -> ExitInfo:
        self._grader.send_bytes(b"end")
        return ExitInfo.model_validate_json(self._grader.recv_bytes())
