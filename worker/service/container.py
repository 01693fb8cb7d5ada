"""Grading as root in another system's container, which has little memory, no card and perhaps no Landlock."""

import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from worker.compile.toolchain import find_toolchain
from worker.sandbox import jail as jails
from worker.sandbox.folders import job_folder
from worker.sandbox.process import confine
from worker.service.environment import WorkerEnvironment

_PROBE_SECONDS = 60
_BESIDE_THE_SIMULATOR = 200_000_000
"""About what the judge, host code and this process take, less the simulator's address space that takes no memory."""


def build_jail(jail: Path) -> None:
    jails.build(jail, find_toolchain(None).policy(jail).with_python().readable)


def fitted_to(memory_bytes: int, environment: WorkerEnvironment) -> WorkerEnvironment:
    """It does one thing at a time, since the cores that a container shows are not its own, and each would cost memory.

    The simulator is refused memory before the kernel would kill it, so that it can go on with a cheaper check.
    """
    simulator = {"chosen_threads": 1, "simulator_bytes": memory_bytes - _BESIDE_THE_SIMULATOR}
    return environment.model_copy(update={"compilers_at_once": 1, **simulator})


def each_confinement(
    jail: Path, secrets: Sequence[Path], memory_bytes: int
) -> Iterator[tuple[str, WorkerEnvironment | None]]:
    """The name of each way to confine, with its environment if it works here and keeps those files out of reach."""
    plain = fitted_to(memory_bytes, WorkerEnvironment(toolchain=find_toolchain(None), sandboxed=True))
    for name, environment in (("Landlock", plain), ("a chroot", plain.model_copy(update={"jail": jail}))):
        yield name, environment if _confines(environment, secrets) else None


def _confines(environment: WorkerEnvironment, secrets: Sequence[Path]) -> bool:
    try:
        if environment.jail:
            jails.furnish(environment.jail)
        return _opens(environment, Path("/bin/sh")) and not any(_opens(environment, path) for path in secrets)
    except (OSError, RuntimeError, subprocess.SubprocessError):  # A call is refused, or libseccomp is missing.
        return False


def _opens(environment: WorkerEnvironment, path: Path) -> bool:
    """Whether the compiler could."""
    with job_folder(environment.jail) as root:
        policy = jails.jailed(environment.toolchain.policy(root / "probe"), environment.jail)
        with confine(["/bin/sh", "-c", ': < "$0"', str(path)], policy, sandboxed=True) as shell:
            return shell.wait(_PROBE_SECONDS) == 0
