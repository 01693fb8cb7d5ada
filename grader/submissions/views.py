"""A submission's page: the receipt, then the report."""

from flask import Blueprint, render_template

from grader.exercises import catalogue
from grader.portal.context import account, database, signed_in
from grader.submissions import history
from grader.submissions.listing import listing
from worker.source import decode

pages = Blueprint("submissions", __name__, url_prefix="/submissions")


@pages.get("/<id:submission_id>")
@signed_in
def show(submission_id: int) -> str:
    with database().reading() as session:
        receipt, report = history.result(session, account(), submission_id)
        source = history.source(session, account(), submission_id)
        title = catalogue.current(session, receipt.exercise).settings.title
    lines = listing(decode(source), report.findings if report else ())
    return render_template("submissions/show.html", receipt=receipt, report=report, title=title, lines=lines)


@pages.get("/<id:submission_id>/state")
@signed_in
def state(submission_id: int) -> dict[str, str]:
    """What a waiting page polls."""
    with database().reading() as session:
        return {"state": history.receipt(session, account(), submission_id).state}
