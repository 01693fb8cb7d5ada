"""`warpgrade similarity`: ranks the pairs of a course or a download. It needs no server, and stores nothing."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click

from grader.batch.download import Download, read_download
from grader.batch.teams import with_teams
from grader.batch.work import StudentWork
from grader.cli import staff, team_files
from grader.cli.engines import environment_for
from grader.cli.feedback import plain
from grader.errors import InstallationError, Refused, file_errors
from grader.exercises import catalogue
from grader.lms.download import LAYOUTS
from grader.lms.files import Submitter
from grader.lms.names import Coursework
from grader.pool import fingerprint_all
from grader.similarity import checks, jobs
from grader.similarity.comparison import TOO_SHORT, Work
from grader.similarity.jobs import check_source
from grader.similarity.summary import Entry, Name, NotCompared, Summary, summarise
from grader.user_text import counted
from worker.exercise.revision import Revision, find
from worker.model.fingerprint import Fingerprint
from worker.model.source import MAX_BYTES
from worker.service.environment import cores
from worker.service.fingerprinting import FingerprintJob

_SHOWN = 10
"""Pairs that are not flagged, in the table."""
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_DOWNLOAD = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("exercise")
@click.argument("path", metavar="[FOLDER_OR_ZIP]", required=False, type=_DOWNLOAD)
@click.option("--source", "sources", metavar="FILE", multiple=True, type=_FILE, help="Compare with this file too.")
@click.option("--base", metavar="FILE", multiple=True, type=_FILE, help="Discount this code, which students may use.")
@click.option("--earlier", metavar="FOLDER_OR_ZIP", multiple=True, type=_DOWNLOAD, help="An earlier term's download.")
@click.option("--layout", type=click.Choice(LAYOUTS), help="How to tell whose a file is.  [default: detected]")
@click.option("--encoding", metavar="NAME", help="Of the names in a zip, such as cp852.  [default: detected]")
@click.option("--teams", type=team_files.FILE, help="Who is in which group, as teammates are no pair.")
@team_files.options
@click.option("--jobs", "processes", type=click.IntRange(min=1), help="Files to read at once.  [default: one a core]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def similarity(
    exercise: str,
    path: Path | None,
    sources: tuple[Path, ...],
    base: tuple[Path, ...],
    earlier: tuple[Path, ...],
    layout: str | None,
    encoding: str | None,
    teams: Path | None,
    columns: tuple[str, ...],
    prefix: str,
    processes: int | None,
    as_json: bool,
) -> None:
    """Find work that may have been copied.

    With FOLDER_OR_ZIP, a download as `batch` reads it, EXERCISE is a built-in exercise or an exercise's folder.
    Without, it is one of the course's, and the terms that the course was copied from are compared with too.
    """
    if teams is None and (columns or prefix):
        raise click.UsageError("--column and --prefix are for the file that --teams names.")
    if path is None and (teams or layout or encoding):
        raise click.UsageError("--teams, --layout and --encoding are for a FOLDER_OR_ZIP.")
    if path:
        revision = find(exercise)
        entries = [_source(jobs.HANDOUT, jobs.of_handout(revision)), _source(jobs.SOLUTION, jobs.of_solution(revision))]
        download = _read(path, revision, layout, encoding, teams)
        download = with_teams(download, team_files.read(teams, columns, prefix)) if teams else download
        entries += _of_download(download, path, revision)
        left_out = list(_without_source(download))
    else:
        (revision, entries), left_out = _of_course(exercise), []
    for each in earlier:
        download, suffix = _read(each, revision), f" ({click.format_filename(each)})"
        left_out += _without_source(download, suffix)
        for entry in _of_download(download, each, revision):
            name = Name(", ".join(map(str, entry.names)) + suffix)
            entries.append(replace(entry, names=(name,), work=replace(entry.work, is_source=True)))
    for file in (*sources, *base):
        with file_errors(file, "read"), file.open("rb") as opened:
            job = jobs.of_file(data := opened.read(MAX_BYTES + 1), revision, is_base=file in base)
        entries.append(_source(click.format_filename(file), job))
        check_source(entries[-1].names[0].text, data)

    entries = _with_fingerprints(entries, processes or cores())
    summary = summarise(entries, left_out)
    for each_failure in summary.not_compared:
        _say(f"Not compared: {each_failure.name}. {each_failure.reason}")
    if summary.too_short:
        _say(TOO_SHORT)
    if as_json:
        click.echo(summary.model_dump_json(indent=2, exclude_none=True))
    else:
        _print(summary)
    if any(entry.work.fingerprint.is_our_failure for entry in entries):
        raise InstallationError("Some files could not be read, through no fault of the students. Run it again.")


def _source(name: str, job: FingerprintJob) -> Entry:
    return Entry((Name(name),), job, Work(Fingerprint(), is_source=True))


def _read(
    path: Path, revision: Revision, layout: str | None = None, encoding: str | None = None, teams: Path | None = None
) -> Download:
    work = Coursework(revision.slug, revision.settings.entry, (*revision.settings.submit, *revision.provided))
    return read_download(path, layout, [teams] if teams else [], work, encoding, revision=revision)


def _of_download(download: Download, path: Path, revision: Revision) -> Iterator[Entry]:
    for skipped in download.skipped:
        _say(f"Skipped {skipped.path}: {skipped.reason}.")
    for warning in download.warnings:
        _say(f"Warning: {warning}")
    if not any(handin.sources for handin in download.handins):
        raise Refused(f"{click.format_filename(path)} holds no student's source files.")
    teams, name_of = defaultdict[object, list[StudentWork]](list), _names(download)
    for handin in download.handins:
        teams[handin.team or handin.student].append(handin)
    for members in teams.values():
        students = [each.student for each in members]
        # A name alone does not show that someone in an earlier term's download is the same person.
        authors = frozenset(each if each.id or each.email else (each, path) for each in students)
        names = tuple(name_of[each] for each in students)
        for answer in {answer.contents: answer for each in members for answer in each.sources}.values():
            job = FingerprintJob(sources=answer.handin.sources(revision), revision=revision)
            yield Entry(names, job, Work(Fingerprint(), authors))


def _without_source(download: Download, suffix: str = "") -> Iterator[NotCompared]:
    name_of = _names(download)
    for each in download.handins:
        if not each.sources:
            reason = _printable(each.refusal) or "There is no source file."
            yield NotCompared(name=f"{name_of[each.student]}{suffix}", reason=reason)


def _names(download: Download) -> dict[Submitter, Name]:
    names = {each.student: _printable(each.student.name) for each in download.handins}
    holders = Counter(names.values())
    ids = {each: _printable(each.id or each.email or each.place) for each in names if holders[names[each]] > 1}
    return {each: Name(name, ids.get(each) or None) for each, name in names.items()}


def _of_course(slug: str) -> tuple[Revision, list[Entry]]:
    with staff.reading() as session:
        exercise = catalogue.named(session, slug)
        return exercise.revision.content, checks.entries(session, exercise)


def _with_fingerprints(entries: Sequence[Entry], processes: int) -> list[Entry]:
    """Equal files are read once."""
    keys = [(each.job.kind, *each.job.sources.files.items()) for each in entries]
    made = {key: each.work.fingerprint for key, each in zip(keys, entries, strict=True) if each.work.fingerprint.views}
    if missing := {key: each.job for key, each in zip(keys, entries, strict=True) if key not in made}:
        with (
            closing(fingerprint_all(list(missing.values()), environment_for("auto"), processes)) as done,
            click.progressbar(done, len(missing), "Reading", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar,
        ):
            made |= {(job.kind, *job.sources.files.items()): fingerprint for job, fingerprint in bar}
    return [replace(e, work=replace(e.work, fingerprint=made[key])) for key, e in zip(keys, entries, strict=True)]


def _print(summary: Summary) -> None:
    ranked = sorted((*summary.pairs, *summary.sources), key=lambda pair: -pair.score)
    flagged = sum(pair.flagged for pair in ranked)
    rows = [
        (f"{each.score:.2f}", "flagged" * each.flagged, Name(each.a, each.a_id), Name(each.b, each.b_id))
        for each in ranked[: flagged + _SHOWN]
    ]
    if rows:
        staff.print_table([("Score", "", "Student", "Alike to"), *rows])
    for group in summary.groups:
        click.echo(plain(f"A group of {len(group)}: {', '.join(group)}"))
    click.echo(f"{counted(flagged, 'pair')} flagged. A flag is a reason to read the two, and proves nothing.")


def _say(message: str) -> None:
    click.echo(_printable(message), err=True)


def _printable(text: str) -> str:
    """A file's name may hold bytes that are no text at all."""
    return plain(text.encode(errors="replace").decode())
