"""Work that a server repeats in a thread, beside its main loop."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError

log = logging.getLogger(__name__)

_STOP_SECONDS = 3
_QUIET_SECONDS = 60
_quiet_until: dict[str, float] = {}


@contextmanager
def repeating(step: Callable[[Callable[[], bool]], None], pause_seconds: float) -> Iterator[None]:
    """Calls `step(stopping)` until the block ends. It must be safe to cut short: the exit waits only a moment."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.is_set():
            with logging_failures(step.__qualname__):
                step(stop.is_set)
            stop.wait(pause_seconds)

    thread = threading.Thread(target=repeat, name=step.__qualname__, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(_STOP_SECONDS)


@contextmanager
def logging_failures(work: str) -> Iterator[None]:
    """For work that will be tried again. A failure that lasts is logged once a minute."""
    try:
        yield
    except Exception as error:
        if time.monotonic() >= _quiet_until.get(work, 0):
            _quiet_until[work] = time.monotonic() + _QUIET_SECONDS
            if isinstance(error, OperationalError):
                log.warning("%s waits. The database cannot be used: %s", work, error.orig)
            else:
                log.exception("%s failed, and will be tried again.", work)
