"""An exercise's leaderboards, and the name under which a student appears on them."""

from flask import render_template, request
from sqlalchemy.orm import Session

from grader import clock, leaderboards
from grader.accounts import people
from grader.errors import NotFound
from grader.exercises import catalogue, rulebook
from grader.portal.context import account
from grader.portal.forms import FormPost, FormResult, redirect_to, versions
from grader.portal.pages import Pages

pages = Pages("leaderboards", __name__)


@pages.page("/exercises/<slug>/leaderboard")
def show(session: Session, slug: str) -> str:
    rulebook.admit(session, account(), slug, clock.now())
    exercise = catalogue.named(session, slug)
    if not (boards := leaderboards.boards(session, exercise)):
        raise NotFound("This exercise has no leaderboard.")
    if not account().is_staff:
        boards = {
            line: [each for each in board if each.name or each.is_of(account())] for line, board in boards.items()
        }
    return render_template(
        "exercises/leaderboard.html",
        revision=exercise.revision.content,
        deadline=exercise.rules.deadline,
        boards=boards,
        name=leaderboards.name_of(session, account()),
        max_name=leaderboards.MAX_NAME,
        leaders=leaderboards.LEADERS,
    )


@pages.form("/exercises/<slug>/leaderboard", shown_by="leaderboards.show")
def choose_name(post: FormPost, slug: str) -> FormResult:
    rulebook.admit(post.session, account(), slug, clock.now())
    people.lock(post.session, account())
    post.check(versions.leaderboard_name(leaderboards.name_of(post.session, account())))
    name = leaderboards.choose_name(
        post.session, account(), "" if "leave" in request.form else request.form.get("name", "")
    )
    return redirect_to(
        "leaderboards.show", f"You appear as {name}." if name else "You appear on no leaderboard.", slug=slug
    )
