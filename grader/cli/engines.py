"""What `check` and `batch` share, so that both give a file the same report: the seed and the engines."""

from typing import Literal

import click

from worker.errors import WarpgradeError
from worker.gpu.access import has_driver
from worker.sandbox.process import why_unavailable
from worker.settings import WorkerSettings
from worker.station import Station, open_station

SEED = 2026

Engines = Literal["auto", "sim", "gpu"]

engine_option = click.option(
    "--engine",
    type=click.Choice(["auto", "sim", "gpu"]),
    default="auto",
    show_default=True,
    help="auto is the simulator, then the GPU if there is one. gpu alone finds no races.",
)


def station_for(engine: Engines) -> Station:
    settings = WorkerSettings()
    if settings.sandbox == "on" and (cause := why_unavailable()):
        click.echo(f"Warning: grading without a sandbox, because {cause}. Check only code that you trust.", err=True)
        settings = settings.model_copy(update={"sandbox": "off"})
    station = open_station(settings, with_card=engine != "sim")
    if engine == "gpu" and station.card is None:
        raise WarpgradeError(f"--engine gpu needs a GPU, but {station.no_card_because}. Try --engine sim.")
    if station.no_card_because and has_driver():
        click.echo(f"Warning: grading without the GPU, because {station.no_card_because}.", err=True)
    return station
