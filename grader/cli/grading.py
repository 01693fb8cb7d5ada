"""What the two commands that grade for a course, `serve` and `worker`, do first."""

import logging

from grader.processes import cores
from worker.errors import WarpgradeError
from worker.gpu.access import has_driver
from worker.proof import fault_of
from worker.settings import WorkerSettings
from worker.station import Station, each_station

log = logging.getLogger(__name__)


def ready_stations(settings: WorkerSettings, *, always_proven: bool) -> list[Station]:
    """One for each card that passes its proof, or the one without a card."""
    found = list(each_station(settings))
    if not found[0].sandboxed:
        log.warning(
            "THE SANDBOX IS OFF (WARPGRADE_SANDBOX=off). Any submission can read and change whatever this "
            "process can, grades and solutions included. Grade only code that you trust."
        )
    for station in found if has_driver() else ():
        if station.no_card_because:
            log.warning("A card is not used, because %s.", station.no_card_because)
    stations = [station for station in found if station.card] or found[:1]
    faults = [fault_of(station) if always_proven or station.card else None for station in stations]
    if all(faults):
        raise WarpgradeError(f"This machine is not fit to grade. {faults[0]} Try `warpgrade doctor`.")
    for fault in filter(None, faults):
        log.warning("A card is not used. %s", fault)
    return [station for station, fault in zip(stations, faults, strict=True) if not fault]


def default_slots(stations: list[Station]) -> int:
    """One job for each core that we may use, up to twelve for each card: a big machine is seldom ours alone."""
    return max(len(stations), min(12 * len(stations), cores()))
