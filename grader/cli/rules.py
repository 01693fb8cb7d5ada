"""`warpgrade rules`. Each change prints the rules as they then stand."""

from typing import Any

import click
from sqlalchemy.orm import Session

from grader.accounts import people
from grader.cli import staff
from grader.exercises import catalogue, rulebook
from grader.rules import times
from grader.rules.terms import Counting


@click.group()
def rules() -> None:
    """Set deadlines, penalties, attempts, team sizes and extensions.

    A TIME is on the course's clock, as 2030-03-01 or '2030-03-01 17:00'. `none` removes a time or a limit.
    """


@rules.command()
def show() -> None:
    """Print every rule and extension."""
    with staff.reading() as session:
        click.echo("\n\n".join([_course(session), *(_exercise(session, slug) for slug in catalogue.slugs(session))]))


@rules.command()
@click.option("--time-zone", metavar="ZONE", help="Such as Europe/Berlin. Times that are set keep their instant.")
@click.option("--grace-days", type=int, metavar="N", help="Late days that each student may use without penalty.")
def course(**options: Any) -> None:
    """Change the rules of the whole course."""
    with staff.writing(may_create=True) as session:
        rulebook.change_course(session, staff.actor(), _given(options))
        output = _course(session)
    click.echo(output)


@rules.command()
@staff.many_exercises
@click.option("--opens", metavar="TIME", help="Until then students see only the title. A bare date means 00:00.")
@click.option("--due", metavar="TIME", help="Later work is late. A bare date means 23:59.")
@click.option("--closes", metavar="TIME", help="Later work is refused. A bare date means 23:59.")
@click.option("--late-penalty", metavar="PERCENT", help="Of the score, for each day begun.")
@click.option("--attempts", metavar="N", help="The most graded attempts.")
@click.option("--counts", type=click.Choice([each.value for each in Counting]), help="Which attempt is the grade.")
@click.option("--team-size", metavar="N", help="The most students who may work as one.")
@click.option("--assigned-teams/--student-teams", default=None, help="Whether only staff form the teams.")
@click.option("--draft/--no-draft", default=None, help="Students cannot see a draft.")
@click.option("--graded/--practice", default=None, help="Practice is scored, but is in no total or export.")
def exercise(names: tuple[str, ...], everything: bool, built_in: bool, **options: Any) -> None:
    """Change the rules of one or more exercises. What is not named stays as it is.

    Giving a practice exercise its first deadline makes it graded, unless --practice is given too.
    """
    output = []
    with staff.writing(may_create=True) as session:
        for slug in staff.chosen(session, names, everything=everything, built_in=built_in):
            notes = rulebook.change_exercise(session, staff.actor(), slug, _given(options))
            output.append("\n".join([_exercise(session, slug), *notes]))
    click.echo("\n\n".join(output))


@rules.command()
@click.argument("slug", metavar="EXERCISE")
@click.argument("logins", metavar="LOGIN...", nargs=-1, required=True)
@click.option("--due", metavar="TIME", required=True, help="Their own deadline. The closing time moves with it.")
def extend(slug: str, logins: tuple[str, ...], due: str) -> None:
    """Give students a later deadline. Of several students, those with a longer extension keep it."""
    with staff.writing() as session:
        extended = rulebook.extend(session, staff.actor(), slug, [people.find(session, login) for login in logins], due)
        output = [_exercise(session, slug), *extended.notes]
    click.echo("\n".join(output))


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _course(session: Session) -> str:
    stored = rulebook.course_rules(session)
    return f"Time zone: {stored.time_zone}\nGrace days: {stored.grace_days}"


def _exercise(session: Session, slug: str) -> str:
    zone, stored = rulebook.course_rules(session).zone, catalogue.named(session, slug).rules
    rows = [(name, times.written(when, zone)) for name in ("opens", "due", "closes") if (when := getattr(stored, name))]
    rows += [("late", f"{stored.late_penalty:g}% a day")] if stored.due else []
    rows += [("attempts", f"{stored.attempts or 'any number'}; the {stored.counts} counts")]
    if stored.team_size > 1:
        rows += [("teams", f"up to {stored.team_size}, formed by {'staff' if stored.assigned_teams else 'students'}")]
    for login, due in rulebook.extensions(session, slug).items():
        remark = "" if stored.deadline and due > stored.deadline else " (no effect: the class has as long)"
        rows += [("extension", f"{login}, {times.written(due, zone)}{remark}")]
    return "\n".join([slug + stored.remarks, *(f"  {name:<11}{value}" for name, value in rows)])
