"""A student's team for an exercise: inviting, answering an invitation, and leaving."""

from flask import render_template, request
from sqlalchemy.orm import Session

from grader import clock
from grader.grades.standing import standing
from grader.portal.context import account
from grader.portal.forms import FormPost, FormResult, redirect_to, versions
from grader.portal.pages import Pages
from grader.teams import invitations
from grader.user_text import listed

pages = Pages("teams", __name__)


@pages.page("/exercises/<slug>/team")
def show(session: Session, slug: str) -> str:
    now = clock.now()
    overview = invitations.overview(session, account(), slug, now)
    progress = standing(session, account(), now).exercises[slug]
    return render_template("teams/show.html", overview=overview, progress=progress)


@pages.form("/exercises/<slug>/team/invitations", shown_by="teams.show")
def invite(post: FormPost, slug: str) -> FormResult:
    invitee = invitations.invite(post.session, account(), slug, request.form.get("login", ""), clock.now())
    return _back(slug, f"{invitee.login} is invited, and sees that on the list of exercises. No email is sent.")


@pages.form("/exercises/<slug>/team/invitations/<id:invitation_id>/accept", shown_by="teams.show")
def accept(post: FormPost, slug: str, invitation_id: int) -> FormResult:
    offer = invitations.lock_offer(post.session, account(), slug, invitation_id, now := clock.now())
    if not offer.obstacle:
        post.check(versions.offer(offer))
    invitations.accept(post.session, slug, offer, now)
    return _back(slug, f"You are now in a team with {listed(each.login for each in offer.members)}.")


@pages.form("/exercises/<slug>/team/invitations/<id:invitation_id>/cancel", shown_by="teams.show")
def cancel(post: FormPost, slug: str, invitation_id: int) -> FormResult:
    ended = invitations.cancel(post.session, account(), slug, invitation_id, clock.now())
    return _back(slug, f"The invitation is {'declined' if ended.invitee.id == account().id else 'withdrawn'}.")


@pages.form("/exercises/<slug>/team/leave", shown_by="teams.show")
def leave(post: FormPost, slug: str) -> FormResult:
    if team := invitations.lock_team(post.session, account(), slug, now := clock.now()):
        post.check(versions.team(team))
    invitations.leave(post.session, account(), slug, now)
    return _back(slug, "You have left the team, and now work alone.")


def _back(slug: str, message: str) -> FormResult:
    return redirect_to("teams.show", message, slug=slug)
