"""How a server's processes start and stop together."""

import ctypes
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from grader.logs import start_logging

# A fresh interpreter for each child, so that none inherits a database connection or a listening socket.
SPAWN = multiprocessing.get_context("spawn")
_PR_SET_PDEATHSIG = 1


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0))


def stop_on_signal() -> Callable[[], bool]:
    """From now on SIGTERM and Ctrl-C only ask to stop. The function returned says whether they have."""
    received: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, _: received.append(number))
    return lambda: bool(received)


def begin_child() -> None:
    """A child's first act. It leaves Ctrl-C to its parent, and gets SIGTERM however that parent dies."""
    os.setsid()
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    parent = multiprocessing.parent_process()
    if parent is None or parent.pid != os.getppid():
        raise SystemExit
    start_logging()


class GradingProcess:
    """Runs `work(pipe, *arguments)` until it is closed, or its parent dies."""

    def __init__(self, work: Callable[..., None], *arguments: object) -> None:
        self.pipe, theirs = SPAWN.Pipe()
        self._process = SPAWN.Process(target=_live, args=(work, theirs, arguments), name="grading")
        self._process.start()
        theirs.close()

    def send(self, message: str) -> None:
        with suppress(OSError):  # If the process has died, receiving finds that out.
            self.pipe.send_bytes(message.encode())

    def close(self) -> None:
        end(self._process, patience=3)
        self._process.close()
        self.pipe.close()


def _live(work: Callable[..., None], pipe: Connection, arguments: tuple[object, ...]) -> None:
    # Unwinding, where the default would die on the spot, lets grading remove its processes and files.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    begin_child()
    with suppress(EOFError, ConnectionError):
        work(pipe, *arguments)


def end(process: multiprocessing.process.BaseProcess, patience: float) -> None:
    process.terminate()
    process.join(patience)
    process.kill()
    process.join()
