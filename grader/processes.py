"""How a server's processes start and stop together."""

import ctypes
import multiprocessing
import os
import signal
from collections.abc import Callable

from grader.logs import start_logging

# A fresh interpreter for each child, so that none inherits a database connection or a listening socket.
SPAWN = multiprocessing.get_context("spawn")
_PR_SET_PDEATHSIG = 1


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


def end(process: multiprocessing.process.BaseProcess, patience: float) -> None:
    process.terminate()
    process.join(patience)
    process.kill()
    process.join()
