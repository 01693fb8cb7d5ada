"""The list of exercises, and the page on which one is solved."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import validate_csrf
from wtforms import ValidationError

from grader import clock
from grader.errors import NotFound, Refused
from grader.exercises import catalogue
from grader.portal.context import account, csrf, database, signed_in
from grader.portal.errors import refusal_headers
from grader.submissions import history, intake
from worker.source import decode

pages = Blueprint("exercises", __name__)


@pages.get("/")
@signed_in
def index() -> str:
    with database().reading() as session:
        revisions, latest = catalogue.all_current(session), history.latest(session, account())
    return render_template("exercises/index.html", revisions=revisions, latest=latest)


@pages.get("/exercises/<slug>")
@signed_in
def show(slug: str) -> str:
    return _page(slug)


@pages.post("/exercises/<slug>")
def submit(slug: str) -> ResponseReturnValue:
    """Checks the sign-in and the form's token itself, so that no refusal costs the student what they typed."""
    # Browsers send a text area with CRLF, whatever was typed. That must not count against the size limit.
    text = request.form.get("source", "").replace("\r\n", "\n")
    if "account" not in g:
        return render_template("exercises/signed_out.html", slug=slug, text=text), 403
    try:
        validate_csrf(request.form.get("csrf_token"))
    except ValidationError:
        return _page(
            slug, text, "The form had expired, so nothing was submitted. Check the code and send it again."
        ), 400
    file = request.files.get("file")
    try:
        upload = intake.Upload(file.read(), file.filename) if file else intake.Upload(text.encode())
        with database().writing() as session:
            submission_id = intake.submit(session, account(), slug, upload, clock.now())
    except NotFound:
        raise
    except Refused as error:
        return _page(slug, text, f"Not submitted. {error}"), error.status, refusal_headers(error)
    return redirect(url_for("submissions.show", submission_id=submission_id), 303)


csrf.exempt(submit)


def _page(slug: str, text: str | None = None, problem: str | None = None) -> str:
    with database().reading() as session:
        revision = catalogue.current(session, slug)
        attempts = history.attempts(session, account(), slug)
        if text is None:
            text = decode(history.source(session, account(), attempts[0].id)) if attempts else revision.starter
    return render_template("exercises/show.html", revision=revision, attempts=attempts, text=text, problem=problem)
