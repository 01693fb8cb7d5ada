"""The list of exercises, and the page on which one is solved."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from flask import flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import validate_csrf
from sqlalchemy.orm import Session
from wtforms import ValidationError

from grader import clock
from grader.errors import Expired, Forbidden, NotFound, Refused
from grader.exercises import catalogue, drafts, rulebook
from grader.exercises.drafts import Draft, SaveResult
from grader.grades.standing import ExerciseProgress, standing
from grader.handins import reading
from grader.handins.files import HandIn
from grader.portal.context import SIGNED_OUT, account, csrf, database, id_argument, wants_json
from grader.portal.display.presentation import present
from grader.portal.pages import Pages
from grader.submissions import costs, history, intake
from grader.submissions.costs import SubmissionCost, Unconfirmed
from worker.exercise.revision import Revision

pages = Pages("exercises", __name__)

_RESENT = "This is the same code as your latest submission, so it was not submitted again and used no attempt."
_DRAFT_STAYS = "Your draft was changed in another tab or on another computer, so this code did not replace it."


@dataclass(frozen=True)
class _Editor:
    """The code in the form, and the draft version that it came from. The fields are as `drafts.save` takes them."""

    text: str
    version: str | None
    replaces: bool


@pages.page("/")
def index(session: Session) -> str:
    mine = standing(session, account(), clock.now())
    return render_template("exercises/index.html", standing=mine)


@pages.page("/exercises/<slug>")
def show(session: Session, slug: str) -> ResponseReturnValue:
    """A script gets only the draft's version, by which an open page learns that it is out of date."""
    if not wants_json():
        return _page(slug)
    rulebook.admit(session, account(), slug, clock.now())
    draft, _ = drafts.saved(session, account(), slug)
    return {"version": draft and drafts.version_of(draft.text)}


@pages.post("/exercises/<slug>")
def send(slug: str) -> ResponseReturnValue:
    """Submit, Run and Save. Checks the sign-in and the form's token itself, so that a refusal loses no text."""
    intent = request.form.get("intent", "submit")
    editor = _Editor(
        # Browsers send a text area with CRLF, whatever was typed. That must not count against the size limit.
        text=request.form.get("source", "").replace("\r\n", "\n"),
        version=None if intent == "overwrite" else request.form.get("draft_version"),
        replaces=bool(request.form.get("replaces")),
    )
    if "account" not in g:
        if wants_json():
            raise Forbidden(SIGNED_OUT)
        return render_template("exercises/signed_out.html", slug=slug, editor=editor), 403
    try:
        _check_token()
        file = request.files.get("file")
        upload = reading.uploaded([(file.filename or "", file.read())]).hand_in(_revision(slug)) if file else None
        if intent in ("save", "overwrite"):
            return _save(slug, editor, upload)
        return _submit(slug, editor, upload, practice=intent == "run")
    except Refused as error:
        if wants_json() or isinstance(error, NotFound):
            raise
        return _page(slug, editor, problem=f"Not sent. {error}"), error.status, error.headers


csrf.exempt(send)


def _revision(slug: str) -> Revision:
    with database().reading() as session:
        rulebook.admit(session, account(), slug, clock.now())
        return catalogue.current(session, slug)


def _check_token() -> None:
    try:
        validate_csrf(request.form.get("csrf_token"))
    except ValidationError:
        raise Expired("The form had expired. Check the code and send it again.") from None


def _save_draft(session: Session, slug: str, editor: _Editor, file: HandIn | None) -> SaveResult:
    """A file wins over typed text, which is kept."""
    now = clock.now()
    if file is None:
        return drafts.save(session, account(), slug, editor.text, now, version=editor.version, replaces=editor.replaces)
    if editor.text != file.code[0].text:
        drafts.keep(session, account(), slug, editor.text, now)
    return drafts.save(session, account(), slug, file.code[0].text, now, version=editor.version, replaces=True)


def _save(slug: str, editor: _Editor, file: HandIn | None) -> ResponseReturnValue:
    """Answers a script with the text, which is how a file reaches the editor decoded as the grader decodes it."""
    with database().writing() as session:
        saved = _save_draft(session, slug, editor, file)
    text = file.code[0].text if file else editor.text
    if wants_json():
        return {"text": text, "draft": asdict(saved)}, 409 if saved.is_conflict else 200
    if saved.is_conflict:
        return _page(slug, _Editor(text, saved.version, replaces=False)), 409
    flash("Your draft is saved. It is not graded until you submit it.")
    return redirect(url_for("exercises.show", slug=slug), 303)


def _submit(slug: str, editor: _Editor, file: HandIn | None, *, practice: bool) -> ResponseReturnValue:
    """A draft that was changed elsewhere holds up no submission: a deadline may be seconds away."""
    now, revision = clock.now(), _revision(slug)
    upload = file or reading.typed({revision.settings.first_file: editor.text}, revision)
    shown = request.form.get("confirmed", request.form.get("shown_costs", "")).split()
    try:
        with database().writing() as session:
            accepted = intake.receive(session, account(), slug, upload, now, practice=practice, shown_costs=shown)
            saved = _save_draft(session, slug, editor, file)
    except Unconfirmed as question:
        return _ask(slug, editor, file, question)
    if wants_json():
        return {"id": accepted.id, "notice": _RESENT if accepted.is_resend else "", "draft": asdict(saved)}, 202
    if accepted.is_resend:
        flash(_RESENT)
    if saved.is_conflict:
        flash(f"{_DRAFT_STAYS} It is under Earlier drafts, on the exercise's page.")
    return redirect(url_for("submissions.show", submission_id=accepted.id), 303)


def _ask(slug: str, editor: _Editor, file: HandIn | None, question: Unconfirmed) -> ResponseReturnValue:
    if wants_json():
        return {"message": str(question), "confirm": " ".join(cost.key for cost in question.costs)}, 409
    # A page cannot hand a chosen file back, so its text goes into the editor.
    with database().writing() as session:
        saved = _save_draft(session, slug, editor, file)
    return _page(
        slug, _Editor(file.code[0].text if file else editor.text, saved.version, replaces=False), asked=question.costs
    ), 409


def _page(
    slug: str, editor: _Editor | None = None, *, problem: str | None = None, asked: Sequence[SubmissionCost] = ()
) -> str:
    now = clock.now()
    with database().reading() as session:
        rulebook.admit(session, account(), slug, now)
        mine = standing(session, account(), now)
        progress, (draft, earlier) = mine.exercises[slug], drafts.saved(session, account(), slug)
        text = editor.text if editor else _text(session, progress, draft, earlier)
        version, differs = drafts.version_of(draft.text if draft else text), draft is not None and text != draft.text
        if editor is None or editor.version is None or not differs:
            editor = _Editor(text, version, replaces=differs)
        shown_id = id_argument("result") or history.newest(session, account(), slug)
        return render_template(
            "exercises/show.html",
            standing=mine,
            progress=progress,
            editor=editor,
            draft=draft,
            earlier=earlier,
            max_earlier=drafts.MAX_EARLIER,
            is_conflict=editor.version != version,
            costs=[] if progress.obstacle else costs.of_submitting(session, account(), slug, now),
            asked=asked,
            problem=problem,
            shown=present(session, account(), shown_id) if shown_id else None,
        )


def _text(session: Session, progress: ExerciseProgress, draft: Draft | None, earlier: list[Draft]) -> str:
    """What the address asks for, else the draft, else the last submission, else the starter."""
    if request.args.get("from") == "starter":
        return progress.revision.starter
    if chosen := id_argument("from"):
        return history.code(session, account(), chosen).code[0].text
    if number := id_argument("draft"):
        for each in earlier:
            if each.number == number:
                return each.text
        raise NotFound("That earlier draft has been replaced. The exercise's page lists those that are kept.")
    if draft:
        return draft.text
    if progress.receipts:
        return history.code(session, account(), progress.receipts[0].id).code[0].text
    return progress.revision.starter
