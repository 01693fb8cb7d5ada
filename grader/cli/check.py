"""`warpgrade check`: grades files with no server and no database."""

from pathlib import Path
from typing import Literal

import click

from grader.cli import feedback
from worker import source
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
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print each report as one line of JSON.")
@click.option(
    "--engine",
    type=click.Choice(["auto", "sim", "gpu"]),
    default="auto",
    show_default=True,
    help="auto is the simulator, then the GPU if there is one. gpu alone finds no races.",
)
def check(exercise: str, files: tuple[Path, ...], as_json: bool, engine: Engines) -> None:
    """Grade files on this machine.

    EXERCISE is the name of a built-in exercise, or an exercise's folder.
    """
    revision, station = find(exercise), _station(engine)
    verdicts = set[Verdict]()
    for position, path in enumerate(files):
        data = _read(path)
        report = grade(Job(source=data, revision=revision, seed=SEED), station, simulate=engine != "gpu").for_student()
        verdicts.add(report.verdict)
        if as_json:
            click.echo(report.model_dump_json())
        else:
            click.echo("\n" * bool(position) + feedback.render(report, click.format_filename(path), _text(data)))
    raise click.exceptions.Exit(2 if Verdict.ERROR in verdicts else 0 if verdicts == {Verdict.PASSED} else 1)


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


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(source.MAX_BYTES + 1)
    except OSError as error:
        raise WarpgradeError(f"{click.format_filename(path)} cannot be read: {error.strerror}.") from None


def _text(data: bytes) -> str:
    try:
        return source.decode(data)
    except source.UnreadableSource:  # The report says why.
        return ""
