"""Grading gives way to a portal on the same machine, so that receipts stay quick in a rush."""

import os
import time
from contextlib import suppress
from pathlib import Path

NICENESS = 15
LOWEST = 19
"""For the playground, which gives way to grading too."""


def give_way(niceness: int = NICENESS) -> None:
    """Leaves the parent's session, and with it the signals sent to the parent's whole process group."""
    if os.getsid(0) != os.getpid():
        os.setsid()
    os.nice(niceness)
    # Where Linux shares the processor among sessions ("autogroup" in sched(7)), `nice` counts only inside one.
    with suppress(OSError):
        for _ in range(30):
            try:
                Path("/proc/self/autogroup").write_text(str(niceness))
            except BlockingIOError:  # The whole machine may make one such change in a tenth of a second.
                time.sleep(0.1)
            else:
                return
