"""seccomp: which system calls a process may make. Anything not listed fails."""

import ctypes
import errno
import fcntl
import os
import socket
import tempfile
from collections.abc import Callable
from functools import cache

import pyseccomp
from pyseccomp import ALLOW, EQ, MASKED_EQ, NE, Arg

from worker.sandbox.policy import Privilege

# Missing on purpose: signals to others, leaving the process group that we kill, the network, and
# the changes to files that Landlock does not govern (mode, owner, times, attributes).
_EVERYONE = """
    read readv pread64 write writev pwrite64 close close_range lseek dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    ftruncate fsync fadvise64 umask poll ppoll select pselect6
    brk mmap munmap mremap mprotect madvise mbind get_mempolicy
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom getcpu
    execve exit exit_group landlock_create_ruleset landlock_add_rule landlock_restrict_self
"""
_PRIVILEGED = {
    Privilege.PROCESSES: "fork vfork wait4 waitid",
    Privilege.DESCRIPTORS: "recvmsg getsockname",
    Privilege.GPU: """
        ioctl flock eventfd2 memfd_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
        bind listen setsockopt getsockopt set_mempolicy mlock munlock
        sched_get_priority_max sched_get_priority_min
    """,
}
_COMPUTING = """
    read write writev close close_range brk mmap munmap mremap mprotect madvise
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack arch_prctl set_tid_address set_robust_list
    clock_gettime clock_getres gettimeofday time times getrusage getpid gettid uname getrandom
    execve exit exit_group
"""
# These succeed at once, so that the process can use up its time but never sit it out.
_WAITING = "futex nanosleep clock_nanosleep sched_yield"
_FOR_THREADS = "futex rseq sched_getaffinity sched_yield getcpu"
_FOR_FILES = """
    readv pread64 pwrite64 lseek dup dup2 dup3 stat lstat fstat newfstatat statx access faccessat faccessat2
    getdents64 getcwd unlink unlinkat rename renameat renameat2 ftruncate fsync umask
"""
_CLONE_THREAD = 0x10000
_CLONE_NAMESPACES = 0x7E020000
_PR_SET_NAME, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 15, 22, 38
_SECCOMP_MODE_FILTER = 2
_FIONBIO, _FIOCLEX = 0x5421, 0x5451


class _Program(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("code", ctypes.c_char_p))


@cache
def syscall_filter(privileges: Privilege, *, only_computes: bool) -> Callable[[], None]:
    """What binds the process that calls it. It is compiled now, since a child under its limits may lack the memory."""
    # ENOSYS, so that libc falls back from calls newer than these lists, such as clone3.
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.ENOSYS))
    if only_computes:
        _allow_computing(rules, privileges)
    else:
        _allow_work(rules, privileges)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        code = file.read()
    program, prctl = _Program(len(code) // 8, code), ctypes.CDLL(None, use_errno=True).prctl

    def restrict() -> None:
        if prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(program)):
            raise OSError(ctypes.get_errno(), "seccomp refused the filter")

    return restrict


def _allow_computing(rules: pyseccomp.SyscallFilter, privileges: Privilege) -> None:
    actions = dict.fromkeys(_COMPUTING.split(), ALLOW) | dict.fromkeys(_WAITING.split(), pyseccomp.ERRNO(0))
    if Privilege.THREADS in privileges:
        actions |= dict.fromkeys(_FOR_THREADS.split(), ALLOW)
        rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    if Privilege.FILES in privileges:
        # It makes no folder, so nothing that it leaves is too deep to remove. Those that it needs are there.
        actions |= dict.fromkeys(_FOR_FILES.split(), ALLOW)
        actions |= dict.fromkeys(("mkdir", "mkdirat"), pyseccomp.ERRNO(errno.EEXIST))
        _allow_opening(rules)
    else:
        for name, flags in (("open", 1), ("openat", 2)):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_CREAT | os.O_TRUNC, os.O_RDONLY))
    for name, action in actions.items():
        rules.add_rule(action, name)


def _allow_opening(rules: pyseccomp.SyscallFilter) -> None:
    # Before Linux 6.2, Landlock lets O_TRUNC empty a file that is opened with no right to write.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in range(os.O_ACCMODE + 1):
            action = ALLOW if mode in (os.O_WRONLY, os.O_RDWR) else pyseccomp.ERRNO(errno.EACCES)
            rules.add_rule(action, name, Arg(flags, MASKED_EQ, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode))
    # Not F_SETOWN, which would turn I/O into signals to another process.
    for command in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL"):
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, f"F_{command}")))


def _allow_work(rules: pyseccomp.SyscallFilter, privileges: Privilege) -> None:
    for name in " ".join([_EVERYONE, *(_PRIVILEGED.get(privilege, "") for privilege in privileges)]).split():
        rules.add_rule(ALLOW, name)
    _allow_opening(rules)
    if Privilege.PROCESSES in privileges:
        rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_NAMESPACES, 0))
    else:
        rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    if Privilege.GPU in privileges:
        # The driver listens on a local socket of its own. With no connect or send, it reaches nobody.
        rules.add_rule(ALLOW, "socket", Arg(0, EQ, socket.AF_UNIX))
        rules.add_rule(pyseccomp.ERRNO(errno.EACCES), "socket", Arg(0, NE, socket.AF_UNIX))
        # It also looks for an MPS server, and must hear that there is none.
        rules.add_rule(pyseccomp.ERRNO(errno.ENOENT), "connect")
    else:
        for request in (_FIONBIO, _FIOCLEX):
            rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    for option in (_PR_SET_NAME, _PR_SET_NO_NEW_PRIVS):
        rules.add_rule(ALLOW, "prctl", Arg(0, EQ, option))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
