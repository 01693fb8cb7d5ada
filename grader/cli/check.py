"""`warpgrade check`: grades files with no server and no database."""

from pathlib import Path
from typing import Literal

import click

from grader.cli import files
from worker.errors import WarpgradeError
from worker.exercise.revision import find
from worker.gpu.access import has_driver
from worker.grading import grade
from worker.job import Job
from worker.report.model import Verdict
from worker.sandbox.process import why_unavailable
from worker.settings import WorkerSettings
from worker.station import Station, open_station

SEED = 2026

Engines = Literal["auto", "sim", "gpu"]


@click.command()
@click.argument("exercise")
@click.argument("paths", metavar="FILES...", nargs=-1, required=True, type=files.SOURCE_FILE)
@click.option("--json", "as_json", is_flag=True, help="Print each report as one line of JSON.")
@click.option(
    "--engine",
    type=click.Choice(["auto", "sim", "gpu"]),
    default="auto",
    show_default=True,
    help="auto is the simulator, then the GPU if there is one. gpu alone finds no races.",
)
def check(exercise: str, paths: tuple[Path, ...], as_json: bool, engine: Engines) -> None:
    """Grade files on this machine.

    EXERCISE is the name of a built-in exercise, or an exercise's folder.
    """
    revision, station = find(exercise), _station(engine)
    verdicts = set[Verdict]()
    for position, path in enumerate(paths):
        data = files.read(path)
        report = grade(Job(source=data, revision=revision, seed=SEED), station, simulate=engine != "gpu").for_student()
        verdicts.add(report.verdict)
        if position and not as_json:
            click.echo()
        files.tell(report, path, data, as_json=as_json)
    raise files.leave(verdicts)


def _station(engine: Engines) -> Station:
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
