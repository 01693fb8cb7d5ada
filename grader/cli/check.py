"""`warpgrade check`: grades files with no server and no database."""

from pathlib import Path

import click

from grader.cli import feedback, files
from grader.cli.engines import SEED, Engines, engine_option, environment_for
from grader.errors import InstallationError, Refused
from grader.handins import reading
from worker.exercise.revision import Revision, find
from worker.model.raw_findings import RawFinding
from worker.model.report import Report, Verdict
from worker.model.results import JudgeResult
from worker.model.source import SourceTree
from worker.service.job import Job
from worker.service.job_runner import JobRunner, report_on


@click.command()
@click.argument("exercise")
@click.argument("paths", metavar="HANDIN...", nargs=-1, required=True, type=files.HANDIN)
@click.option("--json", "as_json", is_flag=True, help="Print each report as one line of JSON.")
@click.option(
    "--time", "timed", is_flag=True, help="Time a file that passes on the GPU, beside the reference solution."
)
@engine_option
def check(exercise: str, paths: tuple[Path, ...], as_json: bool, timed: bool, engine: Engines) -> None:
    """Grade hand-ins on this machine.

    EXERCISE is the name of a built-in exercise, or an exercise's folder. Each HANDIN is a file, a folder, a zip or a
    notebook, and gets a report of its own.
    """
    revision, environment = find(exercise), environment_for(engine)
    if timed and not environment.card:
        raise InstallationError(
            f"--time needs a GPU, but {environment.no_card_because or 'only the simulator was asked for'}."
        )
    verdicts = set[Verdict]()
    with JobRunner(environment) as job_runner:
        for position, path in enumerate(paths):
            report, sources = _grade(path, revision, job_runner, simulate=engine != "gpu", timed=timed)
            verdicts.add(report.verdict)
            if position and not as_json:
                click.echo()
            files.print_report(report, sources, as_json=as_json)
    raise files.exit_for(verdicts)


def _grade(
    path: Path, revision: Revision, job_runner: JobRunner, *, simulate: bool, timed: bool
) -> tuple[Report, feedback.Sources]:
    """A hand-in that the portal would refuse gets a report too, so that the others are still graded."""
    label = click.format_filename(path)
    try:
        handin = reading.on_disk(path).code(revision)
    except Refused as error:
        refused = JudgeResult(noticed=(RawFinding.of("compile-error.unreadable", text=str(error)),))
        job = Job(sources=SourceTree(files={}), revision=revision, seed=SEED)
        return report_on(job, job_runner.environment, refused), feedback.Sources(label, {})
    files.say_left_out(handin.left_out)
    job = Job(sources=handin.sources(revision), revision=revision, seed=SEED)
    report = job_runner.grade(job, simulate=simulate).for_student()
    if (timed or revision.settings.rubric.speed) and report.verdict is Verdict.PASSED:
        report = report.with_timing(job_runner.time_on_card(job))
    return handin.located(report), files.listed(label, handin)
