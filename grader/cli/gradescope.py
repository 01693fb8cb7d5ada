"""`warpgrade exercise gradescope`."""

import secrets
from collections.abc import Iterator
from pathlib import Path

import click

from grader.cli import chosen_course, feedback, staff
from grader.cli.engines import environment_for
from grader.course import missing_course
from grader.errors import Refused
from grader.exercises import catalogue
from grader.gradescope import results
from grader.gradescope.assignment import DEFAULT_MEGABYTES, DEFAULT_MINUTES, MAX_MINUTES, Assignment
from grader.gradescope.packing import write_zip
from grader.settings import CourseSettings
from worker.exercise.revision import Revision, find, read_folder
from worker.model.report import Report, Verdict
from worker.service.container import fitted_to
from worker.service.job import Job
from worker.service.job_runner import JobRunner


@click.command()
@click.argument("name", metavar="EXERCISE")
@click.argument("path", metavar="OUT.zip", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@click.option(
    "--timeout",
    "minutes",
    metavar="MINUTES",
    type=click.IntRange(1, MAX_MINUTES),
    default=DEFAULT_MINUTES,
    show_default=True,
    help="The assignment's timeout on Gradescope. Grading stops in time to say that it ran out.",
)
@click.option(
    "--memory",
    "megabytes",
    metavar="MB",
    type=click.IntRange(min=DEFAULT_MEGABYTES),
    default=DEFAULT_MEGABYTES,
    show_default=True,
    help="The assignment's memory on Gradescope. The simulator keeps within it.",
)
def gradescope(name: str, path: Path, minutes: int, megabytes: int) -> None:
    """Write an autograder to upload to Gradescope.

    EXERCISE is a folder, an exercise of the course or a built-in one, looked for in that order.
    """
    if path.suffix.lower() != ".zip":
        raise click.UsageError(f"{click.format_filename(path)} must end in .zip.")
    revision, origin = _found(name)
    task = Assignment(revision=revision, seed=secrets.randbits(63), minutes=minutes, megabytes=megabytes)
    report = _solved(task)
    write_zip(task, path)
    click.echo(f"Wrote {click.format_filename(path)}, for {origin} {revision.slug} at revision {revision.hash[:12]}.")
    click.echo("It holds the solution and a secret seed, so keep it from students.")
    for line in _advice(revision, report):
        click.echo(feedback.plain(line))


def _found(name: str) -> tuple[Revision, str]:
    if Path(name).is_dir():
        return read_folder(Path(name)), "the folder"
    if chosen_course() or not missing_course(CourseSettings()):
        with staff.reading() as session:
            if name in catalogue.slugs(session):
                return catalogue.current(session, name), "the course's"
    return find(name), "the built-in"


def _solved(task: Assignment) -> Report:
    """Setup would find the same, but only minutes after an upload."""
    with JobRunner(fitted_to(task.memory_bytes, environment_for("sim"))) as job_runner:
        report = job_runner.grade(
            Job(sources=task.revision.sources("solution"), revision=task.revision, seed=task.seed)
        )
    if report.verdict is not Verdict.PASSED:
        click.echo(feedback.render(report, feedback.Sources("solution", task.revision.solution_files)), err=True)
        raise Refused(
            f"No zip was written: the solution must pass with no GPU, in the --memory of {task.megabytes} MB."
        )
    return report


def _advice(revision: Revision, report: Report) -> Iterator[str]:
    rubric = revision.settings.rubric
    yield f"On Gradescope, set the autograder's points to {results.automatic_points(rubric):g}."
    for name, points in results.left_to_staff(rubric):
        yield f"Add a manually graded question of {points:g} points: {name}."
    if rubric.speed:
        yield "Gradescope has no GPU, so nothing is timed. On a machine with one, `warpgrade batch` times its export."
    if left_out := [case.name for case in report.cases if case.needs_gpu]:
        yield f"These cases need a GPU, so submissions are graded on the others: {'; '.join(left_out)}."
    if catalogue.has_public_solution(revision):
        yield "Its solution is public, as every built-in exercise's is."
