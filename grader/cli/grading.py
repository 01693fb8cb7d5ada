"""What the two commands that grade for a course, `serve` and `worker`, do first."""

import logging
import os

from worker.settings import WorkerSettings
from worker.station import Station, open_station

log = logging.getLogger(__name__)


def ready_station(settings: WorkerSettings) -> Station:
    station = open_station(settings)
    if not station.sandboxed:
        log.warning(
            "THE SANDBOX IS OFF (WARPGRADE_SANDBOX=off). Any submission can read and change whatever this "
            "process can, grades and solutions included. Grade only code that you trust."
        )
    return station


def default_slots() -> int:
    """One job for each core that we may use, up to eight: a big machine is seldom ours alone."""
    return min(8, len(os.sched_getaffinity(0)))
