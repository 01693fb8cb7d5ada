"""A stand-in for Gradescope's container: a bare Debian 12, with Docker's capabilities and a memory cgroup."""

import errno
import inspect
import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pyseccomp

MEGABYTE = 1_000_000
DEFAULT_MEMORY = 768 * MEGABYTE
LANDLOCK = ("landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self")
_CAPABILITIES = "chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service net_raw sys_chroot mknod"
_FROM_THIS_MACHINE = ("/etc/resolv.conf", "/etc/hosts")
_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
_MAX_SECONDS = 3600


class Ran(NamedTuple):
    status: int
    printed: str
    cpu_seconds: float
    peak_bytes: int
    """Of all its processes together, without the cached files, which the kernel drops when it needs the room."""
    kills: int
    """For want of memory."""


def refuse(calls):
    """From now on they fail, as on a kernel that lacks them."""
    if calls:
        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        rules.set_attr(pyseccomp.Attr.CTL_NNP, 0)  # Or the sandbox would be spared setting it.
        for name in calls:
            rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
        if "seccomp" in calls:
            rules.add_rule(pyseccomp.ERRNO(errno.EINVAL), "prctl", pyseccomp.Arg(0, pyseccomp.EQ, 22))  # PR_SET_SECCOMP
        rules.load()


def own_cgroup():
    """This process's, of version 1, if it may make others within it."""
    groups = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
    folder = Path(f"/sys/fs/cgroup/memory{groups.get('memory', '')}")
    return folder if "memory" in groups and os.access(folder, os.W_OK) else None


@contextmanager
def memory_cgroup(limit):
    group = Path(tempfile.mkdtemp(prefix="warpgrade-test-", dir=own_cgroup()))
    try:
        (group / "memory.limit_in_bytes").write_text(str(limit))
        (group / "memory.swappiness").write_text("0")
        yield group
    finally:
        group.rmdir()


def counts(path):
    return {name: int(count) for name, count in map(str.split, path.read_text().splitlines())}


class BareRoot:
    def __init__(self, folder):
        self.folder, self.autograder = folder, folder / "autograder"

    def bootstrap(self):
        command = ["debootstrap", "--variant=minbase", "--include=ca-certificates", "bookworm", self.folder]
        subprocess.run(command, check=True, capture_output=True)

    def upload(self, archive):
        """As Gradescope begins to build an image."""
        shutil.rmtree(self.autograder, ignore_errors=True)
        self.autograder.mkdir()
        subprocess.run(["unzip", "-q", archive, "-d", self.autograder / "source"], check=True)
        shutil.copy(self.autograder / "source/run_autograder", self.autograder)

    def set_up(self):
        for name in _FROM_THIS_MACHINE:
            shutil.copy(name, self.folder / "etc")
        shutil.copy(_CERTIFICATES, self.folder / "etc/host.crt")
        return self.run("env", "PIP_CERT=/etc/host.crt", "bash", "/autograder/source/setup.sh")

    def change_exercise(self, archive):
        """Only the last step of setup, for a root that has been through all of it."""
        self.upload(archive)
        return self.run("bash", "/autograder/source/warpgrade.sh", "set-up")

    def grade(self, files, **options):
        """Gives the results, and how the run went."""
        for name in ("submission", "results"):
            shutil.rmtree(self.autograder / name, ignore_errors=True)
            (self.autograder / name).mkdir()
        for name, data in files.items():
            (path := self.autograder / "submission" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        self._forget_cached_files()
        ran = self.run("/autograder/run_autograder", **options)
        return json.loads((self.autograder / "results/results.json").read_text()), ran

    def run(self, *command, memory=DEFAULT_MEMORY, without=()):
        """Its processes and its /proc end with it."""
        kept = ",".join(f"+{name}" for name in _CAPABILITIES.split())
        inside = ["unshare", "--pid", "--kill-child", "--mount-proc", f"--root={self.folder}", "--wd=/autograder"]
        if without:  # From within, since entering the root takes some of them.
            script = f"import errno, os, sys, pyseccomp\n{inspect.getsource(refuse)}refuse({without!r})\n"
            inside += ["/opt/warpgrade/venv/bin/python", "-c", f"{script}os.execvp(sys.argv[1], sys.argv[1:])"]
        inside += ["setpriv", f"--bounding-set=-all,{kept}", "timeout", str(_MAX_SECONDS), *command]
        with memory_cgroup(memory) as group, tempfile.TemporaryFile("w+") as log:

            def enter():
                (group / "cgroup.procs").write_text(str(os.getpid()))

            environment, before, peak = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root"}, os.times(), 0
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            with subprocess.Popen(inside, env=environment, preexec_fn=enter, **streams) as process:
                while process.poll() is None:
                    used = counts(group / "memory.stat")
                    peak = max(peak, used["rss"] + used["shmem"])
                    time.sleep(0.02)
            cpu_seconds = sum(os.times()[2:4]) - sum(before[2:4])
            log.seek(0)
            return Ran(
                process.returncode, log.read(), cpu_seconds, peak, counts(group / "memory.oom_control")["oom_kill"]
            )

    def _forget_cached_files(self):
        """A file is charged to the cgroup that first reads it, and a new container would read them all."""
        for parent, _, names in os.walk(self.folder / "opt/warpgrade/jail"):
            for path in (Path(parent, name) for name in names):
                if path.is_file() and not path.is_symlink():
                    with path.open("rb") as file:
                        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
