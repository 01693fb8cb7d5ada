"""What a confined process may use."""

import os
import sys
import sysconfig
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import cache
from pathlib import Path
from typing import Self

MIB = 1024 * 1024
_PACKAGE = Path(__file__).resolve().parents[1]
WSL_DRIVER = Path("/usr/lib/wsl")
"""Windows mounts the driver's libraries here."""


class Privilege(Flag):
    NONE = 0
    PROCESSES = auto()
    GPU = auto()
    DESCRIPTORS = auto()
    """To be handed one through a pipe that it has."""
    THREADS = auto()
    FILES = auto()
    """These two are for a process that otherwise only computes."""


@dataclass(frozen=True)
class Policy:
    folder: Path
    """The only place it may write."""
    readable: tuple[Path, ...]
    cpu_seconds: int
    memory_bytes: int
    file_bytes: int = 64 * MIB
    stack_bytes: int | None = None
    listable: tuple[Path, ...] = ()
    devices: tuple[Path, ...] = (Path("/dev/null"),)
    """It may open these to read and write, but make no file among them."""
    privileges: Privilege = Privilege.NONE
    only_computes: bool = False
    """Without the privilege, it may write no file and start no thread. It must be statically linked."""
    jail: Path | None = None
    user: int | None = None
    """`jailed` sets these two, which then stand in for Landlock."""

    def with_python(self) -> Self:
        """Adds the interpreter, its libraries and this package, but not the folder that holds the package."""
        return replace(
            self,
            readable=(*self.readable, *system_libraries(), *_interpreter(), *_site_folders(), _PACKAGE),
            listable=(*self.listable, _PACKAGE.parent),
        )


@cache
def system_libraries() -> tuple[Path, ...]:
    """What the dynamic loader needs to start any program."""
    mapped = {Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
    folders = {path.parent for path in mapped if path.name.startswith(("libc.so", "libc-", "ld-linux"))}
    return (Path("/etc/ld.so.cache"), *sorted(folders))


@cache
def _interpreter() -> tuple[Path, ...]:
    libraries = (*Path(sys.base_prefix, "lib").glob("*.so*"), Path(sysconfig.get_path("stdlib")))
    return (Path(sys.executable), Path(sys.prefix, "pyvenv.cfg"), *libraries)


@cache
def _site_folders() -> tuple[Path, ...]:
    # Not all of sys.path: that may hold the working directory, and with it a course's data.
    return tuple(Path(entry).resolve() for entry in sys.path if any(Path(entry).glob("*.dist-info")))


def python_path() -> str:
    return ":".join(map(str, (_PACKAGE.parent, *_site_folders())))


def with_driver(policy: Policy) -> Policy:
    """Lets a process load the driver's library, which PyCUDA does even to compile."""
    configured = (line for conf in Path("/etc/ld.so.conf.d").glob("*.conf") for line in conf.read_text().splitlines())
    searched = [Path(folder) for folder in (*os.environ.get("LD_LIBRARY_PATH", "").split(":"), *configured)]
    folders = [folder for folder in searched if folder.is_absolute() and (folder / "libcuda.so.1").exists()]
    return replace(policy, readable=(*policy.readable, *folders, WSL_DRIVER))
