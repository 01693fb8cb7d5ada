"""`warpgrade check`: grades files with no server and no database."""

from pathlib import Path

import click

from grader.cli import files
from grader.cli.engines import SEED, Engines, engine_option, station_for
from worker.exercise.revision import find
from worker.grading import grade
from worker.job import Job
from worker.report.model import Verdict


@click.command()
@click.argument("exercise")
@click.argument("paths", metavar="FILES...", nargs=-1, required=True, type=files.SOURCE_FILE)
@click.option("--json", "as_json", is_flag=True, help="Print each report as one line of JSON.")
@engine_option
def check(exercise: str, paths: tuple[Path, ...], as_json: bool, engine: Engines) -> None:
    """Grade files on this machine.

    EXERCISE is the name of a built-in exercise, or an exercise's folder.
    """
    revision, station = find(exercise), station_for(engine)
    verdicts = set[Verdict]()
    for position, path in enumerate(paths):
        data = files.read(path)
        report = grade(Job(source=data, revision=revision, seed=SEED), station, simulate=engine != "gpu").for_student()
        verdicts.add(report.verdict)
        if position and not as_json:
            click.echo()
        files.tell(report, path, data, as_json=as_json)
    raise files.leave(verdicts)
