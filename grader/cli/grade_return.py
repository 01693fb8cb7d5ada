"""`warpgrade grades lms`."""

import click
from pydantic import TypeAdapter

from grader.accounts import people
from grader.cli import staff
from grader.cli.feedback import plain
from grader.exercises import catalogue
from grader.lti.outbox import control, status
from grader.lti.outbox.models import State

_exercise = click.option("--exercise", "slug", metavar="EXERCISE", help="Only this exercise.")
_student = click.option("--student", "login", metavar="LOGIN", help="Only this student.")


@click.group()
def lms() -> None:
    """The grades that go to the LMS through LTI."""


@lms.command("list")
@_exercise
@_student
@click.option("--all", "with_sent", is_flag=True, help="Also the grades that were sent.")
@click.option("--json", "as_json", is_flag=True, help="An array, for a program.")
def list_scores(slug: str | None, login: str | None, with_sent: bool, as_json: bool) -> None:
    """Print what was refused, waits or is withheld, and why."""
    with staff.reading() as session:
        chosen = status.Filter(
            catalogue.named(session, slug).id if slug else None, [people.find(session, login).id] if login else None
        )
        overview, counts = status.overview(session), status.counts(session, chosen)
        states = [state for state in counts if with_sent or state is not State.SENT]
        entries = [each for state in states for each in status.entries(session, state, chosen)]
    for warning in _warnings(overview):
        click.echo(f"Warning: {plain(warning)}", err=True)
    if as_json:
        click.echo(TypeAdapter(list[status.Entry]).dump_json(entries))
        return
    click.echo(", ".join(f"{count} {state}" for state, count in counts.items()) + ".")
    if entries:
        rows = [(e.state, e.login, e.exercise, e.points, e.maximum, e.last_sent, e.reason) for e in entries]
        staff.print_table([("State", "Student", "Exercise", "Grade", "Of", "Last sent", "Why"), *rows])


def _warnings(overview: status.Overview) -> list[str]:
    return [
        *(["this course is connected to no LMS."] if not overview.is_tied else []),
        *(f"sending is paused. {each} To go on: warpgrade grades lms resume" for each in overview.pauses),
        *(f"{each.lms_course} takes no grades. {each.problem}" for each in overview.outages),
        *(f"{each.assignment!r} gets no grades from {each.exercise}: {each.reason}." for each in overview.unsent),
        *(
            ["the server has yet to read the latest changes."]
            if overview.is_tied and overview.has_unread_changes
            else []
        ),
    ]


@lms.command()
@_exercise
@_student
@click.option("--all", "with_sent", is_flag=True, help="Also the grades that were sent, over any edits in the LMS.")
def resend(slug: str | None, login: str | None, with_sent: bool) -> None:
    """Have the server try the refused and the waiting grades again now."""
    with staff.writing() as session:
        student = people.find(session, login) if login else None
        done = control.send_again(session, staff.actor(), with_sent=with_sent, slug=slug, student=student)
    click.echo(done)


@lms.command()
def pause() -> None:
    """Send nothing for now. Changes wait."""
    with staff.writing() as session:
        done = control.pause(session, staff.actor())
    click.echo(done)


@lms.command()
def resume() -> None:
    """Send what has waited, after a pause or a restore."""
    with staff.writing() as session:
        done = control.resume(session, staff.actor())
    click.echo(done)
