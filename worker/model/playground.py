"""A program from the portal's playground, and what it may use. Anyone who is signed in may write one."""

import re
from collections.abc import Sequence
from pathlib import Path

from worker.model.errors import WarpgradeError
from worker.model.limits import MIB, HostLimits
from worker.model.nvcc_flags import read_command
from worker.model.program import BuildFlags
from worker.model.value import Value

FILE = "main.cu"
LIMITS = HostLimits(cpu_seconds=10, host_bytes=512 * MIB, device_bytes=512 * MIB)
WORK = 100 * 10**9
SECONDS = 120
"""By the clock, with the build."""
MAX_OUTPUT = 64 * 1024
"""The characters of each stream that are kept."""
_PLAIN = re.compile(r"[\w=+.,:-]+", re.ASCII)


class PlaygroundJob(Value):
    source: str
    stdin: str = ""
    arguments: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()


def build_flags(words: Sequence[str]) -> BuildFlags:
    """Those of `warpgrade run`, bar any that could name a file of the worker's. nvcc hands its flags to a shell."""
    if odd := next((word for word in words if not _PLAIN.fullmatch(word)), None):
        raise WarpgradeError(f"The flag {odd[:100]!r} has a character that the playground does not take.")
    if words and not words[0].startswith("-"):
        raise WarpgradeError(f"Give only the flags, such as -arch=sm_80, without {words[0]}.")
    files, flags = read_command([FILE, *words])
    if files != (Path(FILE),) or flags.include_folders:
        raise WarpgradeError("A program in the playground is one file, so its flags name no other file or folder.")
    return flags
