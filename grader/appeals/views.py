"""The form on a submission's page that asks for a regrade. Staff answer from the dashboard."""

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader import clock
from grader.appeals import desk
from grader.portal.context import account, database, signed_in

pages = Blueprint("appeals", __name__)


@pages.post("/submissions/<id:submission_id>/requests")
@signed_in
def ask(submission_id: int) -> ResponseReturnValue:
    with database().writing() as session:
        desk.ask(session, account(), submission_id, request.form.get("message", ""), clock.now())
    flash("Your request was sent. The answer will appear on this page, and under Grades.")
    return redirect(url_for("submissions.show", submission_id=submission_id), 303)
