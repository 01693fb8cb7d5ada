"""`warpgrade batch`: grades a class's files with no server and no database."""

import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from grader.batch import output
from grader.batch.download import read_download
from grader.batch.results import StudentResult, result_of
from grader.batch.teams import with_teams
from grader.cli import feedback, files, team_files
from grader.cli.engines import SEED, Engines, engine_option, environment_for
from grader.errors import InstallationError, Refused
from grader.lms.download import LAYOUTS
from grader.lms.names import Coursework
from grader.pool import grade_all
from worker.exercise.revision import find
from worker.model.report import Report, Verdict
from worker.model.source import SourceTree
from worker.service.environment import WorkerEnvironment, cores
from worker.service.job import Job

_Key = tuple[tuple[str, bytes], ...]


@click.command()
@click.argument("exercise")
@click.argument("path", metavar="FOLDER_OR_ZIP", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--csv",
    "table",
    metavar="OUT",
    required=True,
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Where to write the scores, one row a student.",
)
@click.option(
    "--feedback",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for each student's feedback.  [default: beside OUT, as scores-feedback for scores.csv]",
)
@click.option("--layout", type=click.Choice(LAYOUTS), help="How to tell whose a file is.  [default: detected]")
@click.option("--jobs", type=click.IntRange(min=1), help="How many files to grade at once.  [default: one a core]")
@click.option("--encoding", metavar="NAME", help="Of the names in a zip, such as cp852.  [default: detected]")
@click.option("--teams", type=team_files.FILE, help="Who is in which group, to give each member the group's grade.")
@team_files.options
@engine_option
def batch(
    exercise: str,
    path: Path,
    table: Path,
    folder: Path | None,
    layout: str | None,
    jobs: int | None,
    encoding: str | None,
    teams: Path | None,
    columns: tuple[str, ...],
    prefix: str,
    engine: Engines,
) -> None:
    """Grade a folder, or a Canvas, Moodle or Gradescope download.

    EXERCISE is the name of a built-in exercise, or an exercise's folder. Where the exercise does not name
    its files and a student sent several, each is graded and the best counts.
    """
    revision, folder = find(exercise), folder or table.parent / f"{table.stem}-feedback"
    work = Coursework(revision.slug, revision.settings.entry, (*revision.settings.submit, *revision.provided))
    if teams is None and (columns or prefix):
        raise click.UsageError("--column and --prefix are for the file that --teams names.")
    if teams and teams.resolve() == table.resolve():
        raise Refused(f"--csv {table} would overwrite the file of teams. Give the CSV a name of its own.")
    download = read_download(path, layout, (table, folder, *filter(None, [teams])), work, encoding, revision=revision)
    if teams:
        download = with_teams(download, team_files.read(teams, columns, prefix))
    for skipped in download.skipped:
        _say(f"Skipped {skipped.path}: {skipped.reason}.")
    for warning in download.warnings:
        _say(f"Warning: {warning}")
    if not download.handins:
        raise Refused(f"{click.format_filename(path)} holds no student's files.")
    environment = environment_for(engine)
    output.prepare(table, folder, path)

    _say(f"Students: {len(download.handins)} ({download.layout} layout).")
    answers = {answer: answer.handin.sources(revision) for handin in download.handins for answer in handin.sources}
    # Every hand-in meets the same seed, so a group's copies are graded once.
    distinct = {_key(sources): Job(sources=sources, revision=revision, seed=SEED) for sources in answers.values()}
    graded = _grade(list(distinct.values()), environment, engine, jobs or cores())
    reports = {answer: graded[_key(sources)] for answer, sources in answers.items()}
    results = [result_of(handin, reports) for handin in download.handins]
    output.write(results, table, folder, _feedback)

    for result in results:
        if result.verdict in (Verdict.NEEDS_REVIEW, Verdict.ERROR):
            _say(f"No score for {result.handin.student.name}: {result.verdict}. The CSV's note says why.")
    counts = Counter(result.verdict for result in results)
    click.echo(", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]) + ".")
    click.echo(f"Scores are in {click.format_filename(table)}, and feedback in {click.format_filename(folder)}.")
    if any(report.verdict is Verdict.ERROR for report in reports.values()):
        raise InstallationError("Some files could not be graded, through no fault of the students. Grade them again.")


def _key(sources: SourceTree) -> _Key:
    return tuple(sources.files.items())


def _grade(work: Sequence[Job], environment: WorkerEnvironment, engine: Engines, processes: int) -> dict[_Key, Report]:
    reports = {}
    with (
        closing(grade_all(work, environment, simulate=engine != "gpu", processes=processes)) as finished,
        click.progressbar(
            finished, len(work), "Grading", show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
        ) as progress,
    ):
        for job, report in progress:
            reports[_key(job.sources)] = report
            if progress.hidden:
                _say(f"Graded {len(reports)} of {len(work)} files.")
    return reports


def _feedback(result: StudentResult) -> str:
    parts = [_printable(f"Feedback for {result.handin.student.name}")]
    if not result.graded:
        parts.append("No source file was graded, so there is no score yet. Ask the course staff what to send.")
        parts.append(_printable(result.handin.refusal))
    elif result.doubt:
        parts.append(_printable(f"{result.doubt} So there is no score yet, and the course staff will decide."))
    elif len(result.graded) > 1:
        parts.append(f"You sent {len(result.graded)} source files. Each was graded alone, and the first below counts.")
    for each in () if result.doubt else result.graded:
        handin = each.source.handin
        listed = files.listed(each.source.path.name, handin)
        text = feedback.render(handin.located(each.report.for_student()), listed)
        parts.append(click.unstyle(text))
    parts.append("\n".join(_printable(f"Not graded: {s.path.name} ({s.reason})") for s in result.handin.skipped))
    return "\n\n".join(filter(None, parts)) + "\n"


def _say(message: str) -> None:
    click.echo(_printable(message), err=True)


def _printable(text: str) -> str:
    """A file's name may hold a terminal's control codes, or bytes that are no text at all."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)
