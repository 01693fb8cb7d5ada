"""`warpgrade exercise`."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from grader.authoring import publishing, verification
from grader.authoring.publishing import template, write_folder
from grader.cli import staff
from grader.cli.engines import Engines, engine_option, environment_for
from grader.cli.gradescope import gradescope
from grader.exercises import catalogue, removal, rulebook
from worker.exercise.revision import Revision, find, read_folder, unused_files


@click.group()
def exercise() -> None:
    """Write, verify, publish and remove exercises."""


exercise.add_command(gradescope)


@exercise.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print [{slug, title, summary, revision, draft, graded}].")
def list_(as_json: bool) -> None:
    """Print the exercises, in teaching order."""
    with staff.reading() as session:
        revisions, rules = catalogue.all_current(session), rulebook.exercise_rules(session)
    if as_json:
        listed = [
            {"slug": each.slug, "title": each.settings.title, "summary": each.settings.summary}
            | {"revision": each.hash, "draft": rules[each.slug].draft, "graded": rules[each.slug].graded}
            for each in revisions
        ]
        click.echo(json.dumps(listed))
    else:
        staff.print_table(
            (each.slug, each.hash[:12], each.settings.title + rules[each.slug].remarks) for each in revisions
        )


@exercise.command()
@click.argument("slug", metavar="EXERCISE")
@click.argument("parent", metavar="[FOLDER]", type=click.Path(file_okay=False, path_type=Path), default=".")
def export(slug: str, parent: Path) -> None:
    """Write the current revision to FOLDER/EXERCISE, to be edited. A removed exercise can still be exported."""
    with staff.reading() as session:
        revision = catalogue.latest(session, slug)
    write_folder(revision, parent / slug)
    click.echo(click.format_filename(parent / slug))


@exercise.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--from", "source", metavar="EXERCISE", help="Copy this built-in exercise, or folder.")
@click.option("--program", is_flag=True, help="Start from a whole program, with a private `main`.")
def new(folder: Path, source: str | None, program: bool) -> None:
    """Write an exercise that already verifies, to be changed into yours. The folder's name is the exercise's."""
    if source and program:
        raise click.UsageError("Give --from or --program, not both.")
    write_folder(find(source) if source else template("program" if program else "kernel"), folder)
    name = shlex.quote(click.format_filename(folder))
    click.echo(f"Wrote {name}. Edit it, then: warpgrade exercise verify {name}")
    if source:
        click.echo("A built-in exercise's solution is public, so change the task as well as the words.")


@exercise.command()
@click.argument("names", metavar="EXERCISE...", nargs=-1, required=True)
@click.option("--mutants/--no-mutants", default=True, help="Also try mutants of the solution, and other seeds.")
@click.option("--json", "as_json", is_flag=True, help="Print {exercise, checks, mutants, survivors, gpu_cases}.")
@engine_option
def verify(names: tuple[str, ...], mutants: bool, as_json: bool, engine: Engines) -> None:
    """Test an exercise's tests. EXERCISE is a folder, or a built-in one's name. Exits 1 if a check fails."""
    if engine == "gpu":
        raise click.UsageError("Races and counts need the simulator. --engine auto uses the GPU as well.")
    revisions, environment, is_sound = [_edited(name) for name in names], environment_for(engine), True
    for name, revision in zip(names, revisions, strict=True):
        result = verification.verify(revision, environment, thorough=mutants, unused=_unused(name, revision))
        click.echo(result.model_dump_json() if as_json else "\n".join(_describe(result, mutants=mutants)))
        is_sound &= not result.faults
    raise click.exceptions.Exit(0 if is_sound else 1)


@exercise.command()
@click.argument("folder")
@click.option("--draft", is_flag=True, help="Hide the exercise from students.")
def publish(folder: str, draft: bool) -> None:
    """Verify an exercise's folder, and grade new submissions with it. FOLDER may also name a built-in exercise."""
    revision = _edited(folder)
    with staff.course(may_create=True) as course:
        is_new, notice = publishing.publish(course, staff.actor(), revision, draft=draft)
        with course.database.reading() as session:
            is_graded = catalogue.named(session, revision.slug).rules.graded
    if is_new:
        click.echo(f"Published {revision.slug}, revision {revision.hash[:12]}. Any earlier submissions keep their")
        click.echo(f"results until you regrade them: warpgrade regrade start {revision.slug}")
    else:
        click.echo(f"{revision.slug} is at this revision already.")
    if unused := _unused(folder, revision):
        click.echo(verification.unused_notice(unused))
    if notice:
        click.echo(notice)
    if draft:
        click.echo("It is a draft, which students do not see.")
    if not is_graded:
        click.echo(f"It is practice. To make it count: warpgrade rules exercise {revision.slug} --graded")
    elif catalogue.has_public_solution(revision):
        click.echo(catalogue.public_solution_note(revision.slug))


@exercise.command()
@staff.many_exercises
def remove(names: tuple[str, ...], everything: bool, built_in: bool) -> None:
    """Remove exercises from the course. One that anybody has worked on is made a draft instead, so no work is lost."""
    with staff.writing() as session:
        slugs = staff.chosen(session, names, everything=everything, built_in=built_in)
        done = removal.remove(session, staff.actor(), slugs)
    click.echo("\n".join(done.notes))


def _edited(name: str) -> Revision:
    """Unlike in `check`, a folder wins over the built-in exercise of its name: it is what was just edited."""
    return read_folder(Path(name)) if Path(name).is_dir() else find(name)


def _unused(name: str, revision: Revision) -> list[str]:
    return unused_files(Path(name), revision) if Path(name).is_dir() else []


def _describe(result: verification.Verification, *, mutants: bool) -> Iterator[str]:
    yield f"{result.exercise} {'does not verify' if result.faults else 'verifies'}"
    yield from (f"  {check.outcome:8} {check.told}" for check in result.checks)
    if mutants and (result.mutants or not result.faults):
        yield f"Mutants of the solution: {result.mutants - len(result.survivors)} of {result.mutants} are caught."
    yield from (f"  {each.file}:{each.line}: {each.change}: {each.verdict}" for each in result.survivors)
    if result.survivors:
        yield "Each of these is either still correct, or needs a case that shows it wrong."
