"""A chroot and a user for each process: what root can confine files with where the kernel has no Landlock.

The jail holds only what policies allow to be read, at the same paths as outside, and the folders of the jobs.
"""

import itertools
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from worker.sandbox.policy import Policy

JOBS = "jobs"
"""Within a jail, the folder for the folders of jobs."""
_DEVICES = tuple(map(Path, ("/dev/null", "/dev/zero", "/dev/urandom")))
_CPU_INFO = Path("/proc/cpuinfo")
_LOADERS = tuple(map(Path, ("/lib", "/lib64")))
"""Programs name the dynamic loader by a link in one of these."""
# Above a distribution's accounts, and within the 65,536 ids that a container may be limited to.
_users = itertools.cycle(range(20_000, 60_000))


def build(jail: Path, readable: Iterable[Path]) -> None:
    """Replaces any that is there. Its files are hard links where they can be."""
    shutil.rmtree(jail, ignore_errors=True)
    loaders = (path for folder in _LOADERS for path in folder.glob("ld-linux*"))
    for path in dict.fromkeys((*readable, *loaders)):
        if path.exists():
            _mirror(path, jail)
    for folder in (JOBS, "dev", "proc"):
        _make_folder(jail / folder)
    # So that the path of a job's file is the same inside as outside.
    itself = _inside(jail, jail)
    _make_folder(itself.parent)
    itself.symlink_to(os.path.relpath(jail, itself.parent))


def furnish(jail: Path) -> None:
    """Adds what an image cannot carry from the machine that built it."""
    _inside(jail, _CPU_INFO).write_bytes(_CPU_INFO.read_bytes())
    _inside(jail, _CPU_INFO).chmod(0o444)
    for device in _DEVICES:
        with suppress(FileExistsError, PermissionError):  # Grading itself needs none of them.
            os.mknod(_inside(jail, device), stat.S_IFCHR, device.stat().st_rdev)
            _inside(jail, device).chmod(0o666)


def jailed(policy: Policy, jail: Path | None, *, is_trusted: bool = False) -> Policy:
    """With a user that no other process of the job has. A trusted process stays root, to reach the others' folders."""
    return replace(policy, jail=jail, user=None if is_trusted else next(_users)) if jail else policy


def enter(policy: Policy) -> None:
    """For good, once seccomp has taken `chroot` away. The process must be in its folder already."""
    assert policy.jail
    jobs = policy.jail / JOBS
    if not policy.folder.is_relative_to(jobs):
        raise ValueError(f"{policy.folder} lies outside the jail")
    if policy.user:
        given = [policy.folder, *(path for path in policy.readable if path.is_relative_to(jobs))]
        for path in (each for top in given for each in _tree(top)):
            os.lchown(path, policy.user, policy.user)
        for folder in {parent for path in given for parent in path.parents if parent.is_relative_to(jobs)}:
            folder.chmod(0o711)
    os.umask(0o077)
    os.chroot(policy.jail)
    if policy.user:
        policy.folder.chmod(0o700)
        os.setgroups([])
        os.setgid(policy.user)
        os.setuid(policy.user)


def _mirror(path: Path, jail: Path) -> None:
    """With every symbolic link on the way to it."""
    real = Path("/")
    for position, part in enumerate(path.parts[1:], 2):
        real = real.parent if part == ".." else real / part
        if real.is_symlink():
            _copy(real, jail)
            return _mirror(Path(real.parent, real.readlink(), *path.parts[position:]), jail)
        if real.is_dir():
            _copy(real, jail)
    for each in _tree(real):
        _copy(each, jail)
    return None


def _copy(path: Path, jail: Path) -> None:
    if os.path.lexists(copy := _inside(jail, path)):
        return
    _make_folder(copy.parent)
    if path.is_symlink():
        copy.symlink_to(path.readlink())
    elif path.is_dir():
        _make_folder(copy)
    else:
        try:
            copy.hardlink_to(path)
        except OSError:  # It is on another file system.
            shutil.copy2(path, copy)


def _make_folder(folder: Path) -> None:
    if not folder.exists():
        _make_folder(folder.parent)
        folder.mkdir()
        folder.chmod(0o755)


def _tree(top: Path) -> Iterator[Path]:
    """It and all below it, each folder before its contents. No link is followed."""
    yield top
    for parent, folders, files in os.walk(top):
        yield from (Path(parent, name) for name in (*folders, *files))


def _inside(jail: Path, path: Path) -> Path:
    return jail / path.relative_to("/")
