"""A submission's page, its file, the form that asks for a regrade, and the difference between two submissions."""

from io import BytesIO

from flask import Response, render_template, request, send_file
from sqlalchemy.orm import Session

from grader import appeals, clock
from grader.errors import NotFound
from grader.exercises import catalogue
from grader.grades.standing import standing
from grader.portal.context import account, id_argument
from grader.portal.display.diff import diff_files
from grader.portal.display.presentation import present
from grader.portal.downloads import zip_download
from grader.portal.forms import FormPost, FormResult, redirect_to
from grader.portal.pages import Pages
from grader.regrades import queries
from grader.submissions import history

pages = Pages("submissions", __name__, url_prefix="/submissions")


@pages.page("/<id:submission_id>")
def show(session: Session, submission_id: int) -> str:
    shown = present(session, account(), submission_id, id_argument("run"))
    receipt, student = shown.receipt, shown.student
    earlier = (each.id for each in history.attempts(session, student, receipt.exercise) if each.id < receipt.id)
    return render_template(
        "submissions/show.html",
        shown=shown,
        progress=standing(session, student, clock.now(), with_drafts=True).exercises[receipt.exercise],
        title=catalogue.current(session, receipt.exercise).settings.title,
        previous=next(earlier, None),
        runs=history.runs(session, account(), submission_id),
        chosen_run=id_argument("run"),
        notices=[each for each in queries.notices(session, student) if each.submission_id == submission_id],
        appeals=appeals.about(session, account(), receipt),
        may_appeal=appeals.obstacle(session, account(), receipt) is None,
    )


@pages.page("/<id:submission_id>/state")
def state(session: Session, submission_id: int) -> dict[str, object]:
    """What a waiting page polls."""
    receipt = history.receipt(session, account(), submission_id)
    return {"state": receipt.state, "place": history.place(session, account(), submission_id)}


@pages.page("/<id:submission_id>/file")
def download(session: Session, submission_id: int) -> Response:
    """The bytes as they were sent, under a name of ours, so that a TA's click never saves a program."""
    found = history.details(session, account(), submission_id)
    name, code = f"{found.receipt.exercise}-{submission_id}", found.handin.code
    if len(code) == 1:
        return send_file(
            BytesIO(code[0].data), "application/octet-stream", as_attachment=True, download_name=f"{name}.cu"
        )
    return zip_download(name, {file.name: file.data for file in code})


@pages.page("/compare")
def compare(session: Session) -> str:
    old_id, new_id = id_argument("old"), id_argument("new")
    if old_id is None or new_id is None:
        raise NotFound("Choose two submissions to compare, on an exercise's page.")
    before, after = (history.details(session, account(), each) for each in (old_id, new_id))
    old, new = before.receipt, after.receipt
    others = history.attempts(session, after.student, new.exercise)
    title = catalogue.current(session, new.exercise).settings.title
    choices = sorted({old, new, *others}, key=lambda receipt: -receipt.id)
    files = diff_files(before.handin.texts, after.handin.texts)
    return render_template("submissions/compare.html", old=old, new=new, files=files, choices=choices, title=title)


@pages.form("/<id:submission_id>/requests", shown_by="submissions.show")
def appeal(post: FormPost, submission_id: int) -> FormResult:
    appeals.ask(post.session, account(), submission_id, request.form.get("message", ""), clock.now())
    message = "Your request was sent. The answer will appear on this page, and under Grades."
    return redirect_to("submissions.show", message, submission_id=submission_id)
