"""What waits for staff, and what they do on a submission's page: decide it, and comment on its lines."""

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader import clock
from grader.appeals import desk
from grader.comments import margin
from grader.grades import by_hand
from grader.portal.context import account, database
from grader.portal.staff import PAGE_SIZE, act, number_field, staff_pages
from grader.submissions import history

pages = staff_pages("inbox", __name__)


@pages.get("/inbox")
def index() -> str:
    with database().reading() as session:
        appeals, unscored = desk.waiting(session, PAGE_SIZE), history.unscored(session, PAGE_SIZE)
    return render_template("staff/inbox.html", appeals=appeals, unscored=unscored, most=PAGE_SIZE)


@pages.post("/submissions/<id:submission_id>/requests/<id:appeal_id>")
def answer(submission_id: int, appeal_id: int) -> ResponseReturnValue:
    with database().writing() as session:
        desk.answer(session, account(), submission_id, appeal_id, request.form.get("message", ""), clock.now())
    flash("The student can now read your answer.")
    return redirect(url_for("inbox.index"), 303)


@pages.post("/submissions/<id:submission_id>/decision")
def decide(submission_id: int) -> ResponseReturnValue:
    score = None if "give_back" in request.form else number_field("points")
    with database().writing() as session:
        by_hand.decide(session, act(), submission_id, score, request.form.get("message", ""))
    flash("Your decision is saved.")
    return redirect(url_for("submissions.show", submission_id=submission_id), 303)


@pages.post("/submissions/<id:submission_id>/comments")
def comment(submission_id: int) -> ResponseReturnValue:
    line = request.form.get("line", type=int)
    with database().writing() as session:
        margin.write(session, account(), submission_id, line, request.form.get("message", ""), clock.now())
    return redirect(url_for("submissions.show", submission_id=submission_id, _anchor=f"L{line}"), 303)


@pages.post("/submissions/<id:submission_id>/comments/<id:comment_id>/remove")
def remove_comment(submission_id: int, comment_id: int) -> ResponseReturnValue:
    with database().writing() as session:
        margin.remove(session, submission_id, comment_id)
    flash("The comment is removed.")
    return redirect(url_for("submissions.show", submission_id=submission_id), 303)
