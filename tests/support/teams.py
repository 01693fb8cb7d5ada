"""Teams, as students form them and as staff change them."""

from grader.exercises import teams
from grader.grades.standing import standing
from grader.teams import editing, invitations
from tests.support.builders import BY_STAFF, NOON


def invite(course, sender, invitee, slug="add", now=NOON):
    """Returns the invitation's id."""
    with course.database.writing() as session:
        invitations.invite(session, sender, slug, invitee.login, now)
        return invitations.overview(session, sender, slug, now).sent[-1].id


def accept(course, invitee, invitation_id, slug="add", now=NOON):
    with course.database.writing() as session:
        invitations.accept(session, slug, invitations.lock_offer(session, invitee, slug, invitation_id, now), now)


def form(course, first, *others, slug="add", now=NOON):
    for each in others:
        accept(course, each, invite(course, first, each, slug, now), slug, now)


def leave(course, account, slug="add"):
    with course.database.writing() as session:
        invitations.leave(session, account, slug, NOON)


def put(course, *accounts, name="", slug="add", **options):
    with course.database.writing() as session:
        return editing.change(session, BY_STAFF, slug, editing.in_one_team(session, slug, accounts, name), **options)


def take_out(course, *accounts, slug="add", **options):
    with course.database.writing() as session:
        return editing.change(session, BY_STAFF, slug, editing.in_no_team(session, slug, accounts), **options)


def listed(course, slug="add"):
    with course.database.reading() as session:
        return {team.name: team.logins for team in teams.of_exercise(session, slug)}


def progress(course, account, slug="add"):
    with course.database.reading() as session:
        return standing(session, account, NOON).exercises[slug]


def history(course, account, slug="add"):
    return sorted(each.id for each in progress(course, account, slug).receipts)
