"""The list of exercises, and the page on which one is solved."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from flask import Response, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import validate_csrf
from sqlalchemy.orm import Session
from wtforms import ValidationError

from grader import clock
from grader.errors import Expired, Forbidden, NotFound, Refused
from grader.exercises import catalogue, drafts, rulebook
from grader.exercises.code import Code
from grader.exercises.drafts import Draft, SaveResult
from grader.grades.standing import ExerciseProgress, standing
from grader.handins import reading, unpacking
from grader.portal.context import SIGNED_OUT, account, csrf, database, id_argument, wants_json
from grader.portal.display.presentation import present
from grader.portal.downloads import zip_download
from grader.portal.forms import editor as form
from grader.portal.forms.editor import Editor, Upload
from grader.portal.pages import Pages
from grader.submissions import attachments, costs, history, intake
from grader.submissions.costs import SubmissionCost, Unconfirmed
from grader.teams import invitations
from worker.exercise.revision import Revision

pages = Pages("exercises", __name__)

_RESENT = "This is the same code as your latest submission, so it was not submitted again and used no attempt."
_DRAFT_STAYS = "Your draft was changed in another tab or on another computer, so this code did not replace it."


@pages.page("/")
def index(session: Session) -> str:
    mine = standing(session, account(), clock.now())
    return render_template("exercises/index.html", standing=mine, invited=invitations.waiting_for(session, account()))


@pages.page("/exercises/<slug>")
def show(session: Session, slug: str) -> ResponseReturnValue:
    """A script gets only the draft's version, by which an open page learns that it is out of date."""
    if not wants_json():
        return _page(slug)
    rulebook.admit(session, account(), slug, clock.now())
    draft, _ = drafts.saved(session, account(), slug)
    return {"version": draft and draft.code.version}


@pages.page("/exercises/<slug>/files.zip")
def download(session: Session, slug: str) -> Response:
    """The starter and the provided files, to work on elsewhere."""
    rulebook.admit(session, account(), slug, clock.now())
    return zip_download(slug, catalogue.current(session, slug).handout)


@pages.post("/exercises/<slug>")
def send(slug: str) -> ResponseReturnValue:
    """Submit, Run and Save. Checks the sign-in and the form's token itself, so that a refusal loses no text."""
    request.max_content_length = unpacking.MAX_REQUEST_BYTES
    intent = request.form.get("intent", "save" if "remove" in request.form else "submit")
    editor = form.typed(intent)
    if "account" not in g:
        if wants_json():
            raise Forbidden(SIGNED_OUT)
        return render_template("exercises/signed_out.html", slug=slug, editor=editor), 403
    try:
        _check_token()
        revision = _revision(slug)
        if intent == "add":
            editor = replace(editor, code=form.with_new_file(editor.code, revision))
        is_saving = intent in ("save", "overwrite", "add")
        upload = form.upload(editor.code, revision, is_saving=is_saving)
        if is_saving:
            return _save(slug, editor, upload)
        return _submit(revision, editor, upload, practice=intent == "run")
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


def _save_draft(session: Session, slug: str, editor: Editor, upload: Upload) -> SaveResult:
    """Chosen files win over typed text, which is kept."""
    now = clock.now()
    attachments.keep(session, account(), slug, upload.documents, now)
    if upload.code is None:
        return drafts.save(session, account(), slug, editor.code, now, version=editor.version, replaces=editor.replaces)
    if editor.code != upload.code:
        drafts.keep(session, account(), slug, editor.code, now)
    return drafts.save(session, account(), slug, upload.code, now, version=editor.version, replaces=True)


def _save(slug: str, editor: Editor, upload: Upload) -> ResponseReturnValue:
    """Answers a script with the code, which is how a file reaches the editor decoded as the grader decodes it."""
    with database().writing() as session:
        saved = _save_draft(session, slug, editor, upload)
    code = upload.code or editor.code
    if wants_json():
        taken = {"has_code": bool(upload.code), "is_whole": bool(upload.handin), "notice": upload.notice}
        return {"code": asdict(code), "draft": asdict(saved), **taken}, 409 if saved.is_conflict else 200
    if saved.is_conflict:
        return _page(slug, Editor(code, saved.version, replaces=False)), 409
    flash(f"Your draft is saved. It is not graded until you submit it. {upload.notice}".strip())
    return redirect(url_for("exercises.show", slug=slug), 303)


def _submit(revision: Revision, editor: Editor, upload: Upload, *, practice: bool) -> ResponseReturnValue:
    """A draft that was changed elsewhere holds up no submission: a deadline may be seconds away."""
    now, slug = clock.now(), revision.slug
    handin = upload.handin or reading.typed(editor.code.named(revision), revision)
    shown = request.form.get("confirmed", request.form.get("shown_costs", "")).split()
    try:
        with database().writing() as session:
            attachments.keep(session, account(), slug, upload.documents, now)
            handin = replace(handin, documents=() if practice else attachments.documents(session, account(), slug))
            accepted = intake.receive(session, account(), slug, handin, now, practice=practice, shown_costs=shown)
            saved = _save_draft(session, slug, editor, replace(upload, documents=()))
    except Unconfirmed as question:
        return _ask(slug, editor, upload, question)
    notices = list(filter(None, [_RESENT * accepted.is_resend, form.left_out(handin)]))
    if wants_json():
        return {"id": accepted.id, "notice": " ".join(notices), "draft": asdict(saved)}, 202
    for notice in notices:
        flash(notice)
    if saved.is_conflict:
        flash(f"{_DRAFT_STAYS} It is under Earlier drafts, on the exercise's page.")
    return redirect(url_for("submissions.show", submission_id=accepted.id), 303)


def _ask(slug: str, editor: Editor, upload: Upload, question: Unconfirmed) -> ResponseReturnValue:
    if wants_json():
        return {"message": str(question), "confirm": " ".join(cost.key for cost in question.costs)}, 409
    # A page cannot hand a chosen file back, so its text goes into the editor.
    with database().writing() as session:
        saved = _save_draft(session, slug, editor, upload)
    return _page(slug, Editor(upload.code or editor.code, saved.version, replaces=False), asked=question.costs), 409


def _page(
    slug: str, editor: Editor | None = None, *, problem: str | None = None, asked: Sequence[SubmissionCost] = ()
) -> str:
    now = clock.now()
    with database().reading() as session:
        rulebook.admit(session, account(), slug, now)
        mine = standing(session, account(), now)
        progress, (draft, earlier) = mine.exercises[slug], drafts.saved(session, account(), slug)
        code = editor.code if editor else _code(session, progress, draft, earlier)
        version, differs = (draft.code if draft else code).version, draft is not None and code != draft.code
        if editor is None or editor.version is None or not differs:
            editor = Editor(code, version, replaces=differs)
        shown_id = id_argument("result") or history.newest(session, account(), slug)
        return render_template(
            "exercises/show.html",
            standing=mine,
            progress=progress,
            is_invited=progress.terms.rules.team_size > 1 and slug in invitations.waiting_for(session, account()),
            editor=editor,
            files=_with_required(code.named(progress.revision), progress.revision),
            names_its_files=progress.revision.settings.names_its_files,
            provided=form.provided_tabs(progress.revision),
            patterns=form.open_patterns(progress.revision),
            wanted_names=form.wanted_names(progress.revision),
            attached=attachments.listed(session, account(), slug),
            draft=draft,
            earlier=earlier,
            max_earlier=drafts.MAX_EARLIER,
            is_conflict=editor.version != version,
            costs=[] if progress.obstacle else costs.of_submitting(session, account(), slug, now),
            asked=asked,
            problem=problem,
            shown=present(session, account(), shown_id) if shown_id else None,
        )


def _with_required(files: dict[str, str], revision: Revision) -> dict[str, str]:
    """The exercise may ask for a file that it did not when the draft was saved."""
    known, required = {name.rpartition("/")[2] for name in files}, revision.settings.required_files
    starter = revision.starter_files
    return files | {name: starter.get(name, "") for name in required if name.rpartition("/")[2] not in known}


def _code(session: Session, progress: ExerciseProgress, draft: Draft | None, earlier: list[Draft]) -> Code:
    """What the address asks for, else the draft, else the last submission, else the starter."""
    if request.args.get("from") == "starter":
        return Code.starter(progress.revision)
    if chosen := id_argument("from"):
        return Code.of(history.code(session, account(), chosen).texts, progress.revision)
    if number := id_argument("draft"):
        for each in earlier:
            if each.number == number:
                return each.code
        raise NotFound("That earlier draft has been replaced. The exercise's page lists those that are kept.")
    if draft:
        return draft.code
    if progress.receipts:
        return Code.of(history.code(session, account(), progress.receipts[0].id).texts, progress.revision)
    return Code.starter(progress.revision)
