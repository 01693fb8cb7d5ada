"""`warpgrade check`: grades files with no server and no database."""

from pathlib import Path

import click

from grader.cli import files
from grader.cli.engines import SEED, Engines, engine_option, environment_for
from grader.errors import InstallationError
from worker.exercise.revision import find
from worker.model.report import Verdict
from worker.model.source import SourceTree
from worker.service.job import Job
from worker.service.job_runner import JobRunner


@click.command()
@click.argument("exercise")
@click.argument("paths", metavar="FILES...", nargs=-1, required=True, type=files.SOURCE_FILE)
@click.option("--json", "as_json", is_flag=True, help="Print each report as one line of JSON.")
@click.option(
    "--time", "timed", is_flag=True, help="Time a file that passes on the GPU, beside the reference solution."
)
@engine_option
def check(exercise: str, paths: tuple[Path, ...], as_json: bool, timed: bool, engine: Engines) -> None:
    """Grade files on this machine.

    EXERCISE is the name of a built-in exercise, or an exercise's folder.
    """
    revision, environment = find(exercise), environment_for(engine)
    if timed and not environment.card:
        raise InstallationError(
            f"--time needs a GPU, but {environment.no_card_because or 'only the simulator was asked for'}."
        )
    verdicts = set[Verdict]()
    with JobRunner(environment) as job_runner:
        for position, path in enumerate(paths):
            data = files.read(path)
            job = Job(sources=SourceTree.of(data), revision=revision, seed=SEED)
            report = job_runner.grade(job, simulate=engine != "gpu").for_student()
            if (timed or revision.settings.rubric.speed) and report.verdict is Verdict.PASSED:
                report = report.with_timing(job_runner.time_on_card(job))
            verdicts.add(report.verdict)
            if position and not as_json:
                click.echo()
            files.print_report(report, path, data, as_json=as_json)
    raise files.exit_for(verdicts)
