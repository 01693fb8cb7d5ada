"""What waits for staff, and what they do on a submission's page: decide it, and comment on its lines."""

from flask import render_template, request
from sqlalchemy.orm import Session

from grader import appeals, clock, comments
from grader.grades import manual
from grader.portal.context import account
from grader.portal.display.listings import anchor
from grader.portal.forms import FormPost, FormResult, redirect_to, versions
from grader.portal.pages import StaffPages
from grader.portal.staff import PAGE_SIZE, actor, number_field
from grader.submissions import history

pages = StaffPages("inbox", __name__)


@pages.page("/inbox")
def index(session: Session) -> str:
    waiting, unscored = appeals.waiting(session, PAGE_SIZE), history.unscored(session, PAGE_SIZE)
    return render_template("staff/inbox.html", appeals=waiting, unscored=unscored, most=PAGE_SIZE)


@pages.form("/submissions/<id:submission_id>/requests/<id:appeal_id>", shown_by="submissions.show")
def answer(post: FormPost, submission_id: int, appeal_id: int) -> FormResult:
    appeals.answer(post.session, account(), submission_id, appeal_id, request.form.get("message", ""), clock.now())
    return redirect_to("inbox.index", "The student can now read your answer.")


@pages.form("/submissions/<id:submission_id>/decision", shown_by="submissions.show")
def decide(post: FormPost, submission_id: int) -> FormResult:
    student = history.authors_of(post.session, manual.lock_submission(post.session, submission_id))[0]
    post.check(versions.decision(student, history.receipt(post.session, account(), submission_id)))
    score = None if "give_back" in request.form else number_field("points")
    manual.decide(post.session, actor(), submission_id, score, request.form.get("message", ""))
    return redirect_to("submissions.show", "Your decision is saved.", submission_id=submission_id)


@pages.form("/submissions/<id:submission_id>/comments", shown_by="submissions.show")
def comment(post: FormPost, submission_id: int) -> FormResult:
    line = request.form.get("line", type=int)
    text, file = request.form.get("message", ""), request.form.get("in_file")
    position = comments.write(post.session, account(), submission_id, line, text, clock.now(), file)
    return redirect_to("submissions.show", submission_id=submission_id, _anchor=f"{anchor(position)}{line}")


@pages.form("/submissions/<id:submission_id>/comments/<id:comment_id>/remove", shown_by="submissions.show")
def remove_comment(post: FormPost, submission_id: int, comment_id: int) -> FormResult:
    post.check(versions.comment(comments.lock(post.session, submission_id, comment_id)))
    comments.remove(post.session, actor(), submission_id, comment_id)
    return redirect_to(
        "submissions.show", "The comment is removed. The audit log keeps its text.", submission_id=submission_id
    )
