"""A whole program to run, and the report on it."""

from pathlib import Path
from typing import Literal

from worker import __version__
from worker.model.findings import Finding, folded
from worker.model.limits import MIB, HostLimits
from worker.model.report import EngineName, TimelineStep, Verdict
from worker.model.value import Value

MAX_FILES = 500
MAX_SOURCE_BYTES = 8 * MIB
"""Of each. A program may hold tables that a hand-in would not."""
MAX_OUTPUT = 64 * MIB
"""Of each stream, where it is kept for the report."""
MAX_FILE_BYTES = 4096 * MIB
"""Of each file that it writes."""
MEMORY_MIB = 2048
CPU_SECONDS = 600
WORK = 5 * 10**12


class BuildFlags(Value):
    """What a command line in nvcc's spelling asks for."""

    architecture: Literal[75, 80] = 75
    include_folders: tuple[Path, ...] = ()
    for_all: tuple[str, ...] = ()
    """For nvcc, whatever the file."""
    for_cuda: tuple[str, ...] = ()
    for_linker: tuple[str, ...] = ()
    is_relocatable: bool = False


class ProgramJob(Value):
    folder: Path
    """It runs here, and its other paths are from here."""
    files: tuple[Path, ...]
    flags: BuildFlags = BuildFlags()
    arguments: tuple[str, ...] = ()
    limits: HostLimits = HostLimits(cpu_seconds=CPU_SECONDS, host_bytes=MEMORY_MIB * MIB, device_bytes=MEMORY_MIB * MIB)
    work: int = WORK
    simulates: bool = True
    """Otherwise it runs on the card alone."""
    keeps_output: bool = False
    """Otherwise it prints to this process's own streams."""


class ProgramReport(Value):
    format: Literal[1] = 1
    verdict: Verdict
    score: None = None
    engines: tuple[EngineName, ...] = ()
    card: str | None = None
    launches: int = 0
    checked_launches: int = 0
    """The first so many had every check. The rest ran on the card alone."""
    compiler: str | None = None
    warpgrade: str = __version__
    findings: tuple[Finding, ...] = ()
    timeline: tuple[TimelineStep, ...] = ()
    stdout: str = ""
    stderr: str = ""
    exit_status: int | None = None
    """None if it never ran, or was stopped. For a signal, 128 more than its number."""

    def folded(self) -> list[tuple[Finding, list[Finding]]]:
        return folded(self.findings)
