"""Finding the cards, and starting a runner on one."""

import importlib.util
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

from worker.gpu import devices
from worker.gpu.messages import Card, Reply
from worker.sandbox.folders import job_folder
from worker.sandbox.forks import ForkServer
from worker.sandbox.policy import MIB, Policy, Privilege, with_driver

_RUNNER = "worker.gpu.runner"
_START_SECONDS = 60
_PASSED_ON = ("LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")


def start_pycuda(*modules: str) -> ForkServer:
    """Runners are forked from it. It loads the driver's library but never calls it: CUDA does not survive a fork."""
    passed = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    return ForkServer(_RUNNER, *modules, environment=passed | {"CUDA_CACHE_DISABLE": "1"})


@contextmanager
def start_runner(
    pycuda: ForkServer,
    folder: Path,
    index: int,
    *,
    sandboxed: bool,
    cpu_seconds: int = 300,
    memory_bytes: int = 4096 * MIB,
) -> Iterator[Connection]:
    """The runner sends a greeting once it has opened the card, and then takes requests."""
    policy = Policy(
        folder,
        readable=tuple(map(Path, ("/proc", "/sys"))),
        cpu_seconds=cpu_seconds,
        memory_bytes=memory_bytes,
        # The driver names its threads through /proc, and gives up if it cannot.
        devices=(Path("/dev/null"), Path("/proc/self/task"), *devices.device_files()),
        privileges=Privilege.GPU,
    )
    ours, theirs = Pipe()
    with (
        ours,
        theirs,
        pycuda.confine(_RUNNER, [str(index)], with_driver(policy), sandboxed=sandboxed, descriptors=[theirs.fileno()]),
    ):
        theirs.close()
        yield ours


def greeting(runner: Connection) -> Reply:
    """It has a card, or else an error."""
    try:
        if not runner.poll(_START_SECONDS):
            return Reply(error=f"the driver gave no answer in {_START_SECONDS} s")
        return Reply.model_validate_json(runner.recv_bytes())
    except (EOFError, OSError):
        return Reply(error="the process that opens the card ended at once")


def has_driver() -> bool:
    return (devices.DEV / "nvidiactl").exists() or devices.is_wsl()


def find_cards(*, sandboxed: bool) -> Iterator[Card | str]:
    """Each card in turn, or why it cannot be used. With none, the one reason."""
    devices.make_missing()
    if not has_driver():
        yield "this machine has no NVIDIA driver (/dev/nvidiactl is missing)"
    elif not all(map(Path.exists, devices.lock_files())):
        yield "/dev/nvidia-uvm is missing (as root, run `nvidia-modprobe -u -c=0` after each boot)"
    elif importlib.util.find_spec("pycuda") is None:
        yield "PyCUDA is not installed (install Warpgrade with its `gpu` extra)"
    else:
        with closing(start_pycuda()) as pycuda:
            first = _greeting_of(pycuda, 0, sandboxed)
            for reply in chain([first], (_greeting_of(pycuda, index, sandboxed) for index in range(1, first.cards))):
                yield reply.card or str(reply.error)


def _greeting_of(pycuda: ForkServer, index: int, sandboxed: bool) -> Reply:
    with job_folder() as root, start_runner(pycuda, root, index, sandboxed=sandboxed) as runner:
        return greeting(runner)
