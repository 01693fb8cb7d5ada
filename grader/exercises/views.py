"""The list of exercises, and the page on which one is solved."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import validate_csrf
from sqlalchemy.orm import Session
from wtforms import ValidationError

from grader import clock
from grader.errors import Expired, Forbidden, NotFound, Refused
from grader.exercises import drafts
from grader.exercises.drafts import Draft
from grader.grades.standing import Progress, standing
from grader.portal.context import SIGNED_OUT, account, csrf, database, signed_in, wants_json
from grader.portal.errors import refusal_headers
from grader.portal.ids import id_argument
from grader.rules import rulebook
from grader.submissions import history, intake
from grader.submissions.presentation import present
from worker.source import decode

pages = Blueprint("exercises", __name__)


@pages.get("/")
@signed_in
def index() -> str:
    with database().reading() as session:
        mine = standing(session, account(), clock.now())
    return render_template("exercises/index.html", standing=mine)


@pages.get("/exercises/<slug>")
@signed_in
def show(slug: str) -> str:
    return _page(slug)


@pages.post("/exercises/<slug>")
def send(slug: str) -> ResponseReturnValue:
    """Submit, Run and Save. Checks the sign-in and the form's token itself, so that no refusal costs the text."""
    # Browsers send a text area with CRLF, whatever was typed. That must not count against the size limit.
    text = request.form.get("source", "").replace("\r\n", "\n")
    if "account" not in g:
        if wants_json():
            raise Forbidden(SIGNED_OUT)
        return render_template("exercises/signed_out.html", slug=slug, text=text), 403
    try:
        _check_token()
        return _save(slug, text) if request.form.get("intent") == "save" else _submit(slug, text)
    except Refused as error:
        if wants_json() or isinstance(error, NotFound):
            raise
        return _page(slug, text, f"Not sent. {error}"), error.status, refusal_headers(error)


csrf.exempt(send)


def _check_token() -> None:
    try:
        validate_csrf(request.form.get("csrf_token"))
    except ValidationError:
        raise Expired("The form had expired. Check the code and send it again.") from None


def _chosen_file() -> intake.Upload | None:
    file = request.files.get("file")
    return intake.Upload(file.read(), file.filename) if file else None


def _save(slug: str, text: str) -> ResponseReturnValue:
    """Answers a script with the text, which is how a file reaches the editor decoded as the grader decodes it."""
    if upload := _chosen_file():
        text = upload.text
    with database().writing() as session:
        drafts.save(session, account(), slug, text, clock.now())
    if wants_json():
        return {"text": text}
    flash("Your draft is saved. It is not graded until you submit it.")
    return redirect(url_for("exercises.show", slug=slug), 303)


def _submit(slug: str, text: str) -> ResponseReturnValue:
    now, practice = clock.now(), request.form.get("intent") == "run"
    upload = _chosen_file() or intake.Upload(text.encode())
    with database().writing() as session:
        submission_id = intake.submit(session, account(), slug, upload, now, practice=practice)
        drafts.save(session, account(), slug, upload.text, now)
    if wants_json():
        return {"id": submission_id}, 202
    return redirect(url_for("submissions.show", submission_id=submission_id), 303)


def _page(slug: str, text: str | None = None, problem: str | None = None) -> str:
    now = clock.now()
    with database().reading() as session:
        rulebook.admit(session, account(), slug, now)
        mine = standing(session, account(), now)
        progress, draft = mine.exercises[slug], drafts.saved(session, account(), slug)
        shown_id = id_argument("result") or history.newest(session, account(), slug)
        return render_template(
            "exercises/show.html",
            standing=mine,
            progress=progress,
            text=_text(session, progress, draft) if text is None else text,
            draft=draft,
            problem=problem,
            shown=present(session, account(), shown_id) if shown_id else None,
        )


def _text(session: Session, progress: Progress, draft: Draft | None) -> str:
    """What the address asks for, else the draft, else the last submission, else the starter."""
    if request.args.get("from") == "starter":
        return progress.revision.starter
    if chosen := id_argument("from"):
        return decode(history.source(session, account(), chosen))
    if draft:
        return draft.text
    if progress.receipts:
        return decode(history.source(session, account(), progress.receipts[0].id))
    return progress.revision.starter
