"""The forms on a submission's page that ask and answer, and the staff's list of requests that wait."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader import clock
from grader.appeals import desk
from grader.portal.context import account, database, signed_in, staff_only

pages = Blueprint("appeals", __name__)


@pages.post("/submissions/<id:submission_id>/requests")
@signed_in
def ask(submission_id: int) -> ResponseReturnValue:
    with database().writing() as session:
        desk.ask(session, account(), submission_id, request.form.get("message", ""), clock.now())
    flash("Your request was sent. The answer will appear on this page, and under Grades.")
    return redirect(url_for("submissions.show", submission_id=submission_id), 303)


@pages.post("/submissions/<id:submission_id>/requests/<id:appeal_id>")
@staff_only
def answer(submission_id: int, appeal_id: int) -> ResponseReturnValue:
    with database().writing() as session:
        desk.answer(session, account(), submission_id, appeal_id, request.form.get("message", ""), clock.now())
    flash("The student can now read your answer.")
    return redirect(url_for("appeals.index"), 303)


@pages.get("/requests")
@staff_only
def index() -> str:
    with database().reading() as session:
        return render_template("appeals/index.html", appeals=desk.waiting(session))
