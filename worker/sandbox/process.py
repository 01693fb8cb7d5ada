"""Starting a confined process, and making sure that it and its children end."""

import ctypes
import fcntl
import importlib
import os
import resource
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import landlock

from worker.sandbox import jail
from worker.sandbox.files import restrict_files
from worker.sandbox.policy import MIB, Policy, Privilege

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_PF_SIGNALED = 0x400
_DYING_SECONDS = 60
_MFD_CLOEXEC = 1
_libc = ctypes.CDLL(None, use_errno=True)


def why_unavailable() -> str | None:
    """Why this machine cannot confine a process, or None where it can."""
    try:
        landlock.landlock_abi_version()
    except (landlock.LandlockError, ValueError):  # In wording its error, it trips on a kernel named like 6.6.105+.
        return (
            "this kernel does not offer Landlock (it needs Linux 5.13 or later, built with Landlock and with "
            "`landlock` in its lsm= list; RHEL has it from 9.6, and gVisor lacks it)"
        )
    try:
        importlib.import_module("worker.sandbox.syscalls")
    except (RuntimeError, OSError):
        return "libseccomp is not installed (Debian and Ubuntu call it libseccomp2)"
    return None


@dataclass(frozen=True)
class Confined:
    """A running process. All that it prints goes to its log, which the policy's size limit bounds."""

    pid: int
    log: int
    exit_status: Callable[[], int]
    """Only its parent can tell."""

    def wait(self, seconds: float) -> int:
        """Its exit status. It stays unreaped, so that the id of its group stays ours to kill."""
        began = time.monotonic()
        while not self._has_ended():  # pidfd_open would save the polling, but many kernels and Pythons lack it.
            if (waited := time.monotonic() - began) > seconds:
                raise TimeoutError(f"a grading process gave no answer in {seconds:g} s")
            time.sleep(min(0.0005 + waited / 100, 0.02))
        return self.exit_status()

    def was_killed(self) -> bool:
        """By SIGKILL. Its pipes close a moment before it has ended, but by then it is marked as signalled."""
        is_ending = self._has_ended() or bool(int(self._status()[6]) & _PF_SIGNALED)
        return is_ending and self.wait(_DYING_SECONDS) == -signal.SIGKILL

    def printed(self) -> str:
        return os.pread(self.log, MIB, 0).decode(errors="replace")

    def is_asleep(self) -> bool:
        """All of its threads are. The first may have ended before the others."""
        states = []
        for thread in Path(f"/proc/{self.pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                states.append((thread / "stat").read_text().rpartition(")")[2].split()[0])
        return set(states) - {"Z"} == {"S"}

    def threads(self) -> int:
        return int(self._status()[17])

    def cpu_seconds(self) -> float:
        """Its own, and those of the children that it has waited for."""
        return sum(map(int, self._status()[11:15])) / os.sysconf("SC_CLK_TCK")

    def major_faults(self) -> int:
        """How often it, and the children that it has waited for, had to read a page from disk."""
        return sum(map(int, self._status()[9:11]))

    def user_seconds(self) -> float:
        """What it has computed itself, without the system's work for it."""
        return int(self._status()[11]) / os.sysconf("SC_CLK_TCK")

    def _has_ended(self) -> bool:
        """A process shows as a zombie once its first thread has ended, so its threads are counted too."""
        try:
            status = self._status()
        except (FileNotFoundError, ProcessLookupError):  # It died with its parent.
            return True
        return status[0] == "Z" and int(status[17]) <= 1

    def _status(self) -> list[str]:
        """The fields that follow the name in proc_pid_stat(5). They can be read until the process is reaped."""
        return Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()


@contextmanager
def confine(
    command: Sequence[str],
    policy: Policy,
    *,
    sandboxed: bool,
    environment: Mapping[str, str] = {},
    descriptors: Sequence[int] = (),
    streams: Sequence[int] = (),
    name: str = "",
    uses_terminal: bool = True,
) -> Iterator[Confined]:
    """Runs `command` in the policy's folder until the block ends. The limits hold even unsandboxed.

    `streams` are its standard input, output and error. Without them it reads nothing, and prints to its log.
    `uses_terminal` says that they may be one.
    `name` is its `argv[0]`, where that is not its path.
    """
    enter = entrance(policy, sandboxed=sandboxed)
    policy.folder.mkdir(exist_ok=True)
    with new_log() as log:
        stdin, stdout, stderr = streams or (subprocess.DEVNULL, log, log)
        process = subprocess.Popen(
            [name or command[0], *command[1:]],
            executable=command[0],
            cwd=policy.folder,
            env={"LC_ALL": "C", **home_in(policy.folder), **environment},
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            pass_fds=descriptors,
            # A session of its own would escape the low priority of grading. But in ours, a group in the background
            # would be stopped when it read the terminal.
            process_group=None if streams and uses_terminal else 0,
            start_new_session=bool(streams) and uses_terminal,
            preexec_fn=enter,
        )
        try:
            yield Confined(process.pid, log, lambda: exit_status(process.pid))
        finally:
            kill_group(process.pid)
            process.wait()


@contextmanager
def new_log() -> Iterator[int]:
    """In memory. On a full disk a tool's output would be cut short, and some then exit with 0."""
    if (log := _libc.memfd_create(b"log", _MFD_CLOEXEC)) < 0:  # conda's Python has no os.memfd_create.
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    try:
        fcntl.fcntl(log, fcntl.F_SETFL, os.O_APPEND)
        yield log
    finally:
        os.close(log)


def entrance(policy: Policy, *, sandboxed: bool) -> Callable[[], None]:
    """What a new child calls to bind itself."""
    if sandboxed:  # Importing it fails on a machine without libseccomp.
        from worker.sandbox.syscalls import syscall_filter

        restrict_syscalls = syscall_filter(policy.privileges, only_computes=policy.only_computes)

    def enter() -> None:
        if sandboxed and policy.jail:
            jail.enter(policy)
            _libc.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        elif sandboxed:
            restrict_files(policy)
        die_with_parent()  # After the change of user, which would undo it.
        _limit(policy)
        if sandboxed:
            restrict_syscalls()

    return enter


def die_with_parent() -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def home_in(folder: Path) -> dict[str, str]:
    return {"TMPDIR": str(folder), "HOME": str(folder)}


def exit_status(child: int) -> int:
    ended = os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    assert ended is not None
    return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status


def kill_group(child: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)


def _limit(policy: Policy) -> None:
    # The CUDA driver reserves far more address space than it uses, and fails under RLIMIT_AS.
    memory = resource.RLIMIT_DATA if Privilege.GPU in policy.privileges else resource.RLIMIT_AS
    for kind, soft, hard in (
        (memory, policy.memory_bytes, policy.memory_bytes),
        (resource.RLIMIT_CPU, policy.cpu_seconds, policy.cpu_seconds + 1),
        (resource.RLIMIT_FSIZE, policy.file_bytes, policy.file_bytes),
        (resource.RLIMIT_CORE, 0, 0),
        *([(resource.RLIMIT_STACK, policy.stack_bytes, policy.stack_bytes)] if policy.stack_bytes else []),
    ):
        ceiling = resource.getrlimit(kind)[1]
        if ceiling == resource.RLIM_INFINITY or ceiling > hard:
            resource.setrlimit(kind, (soft, hard))
