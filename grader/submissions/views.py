"""A submission's page: the receipt, then the report."""

from flask import Blueprint, render_template

from grader.exercises import catalogue
from grader.portal.context import account, database, signed_in
from grader.submissions import history
from grader.submissions.listing import MAX_LINES, listing
from worker.source import decode

pages = Blueprint("submissions", __name__, url_prefix="/submissions")


@pages.get("/<id:submission_id>")
@signed_in
def show(submission_id: int) -> str:
    with database().reading() as session:
        receipt, report = history.result(session, account(), submission_id)
        data = history.source(session, account(), submission_id)
        title = catalogue.current(session, receipt.exercise).settings.title
    source = decode(data)
    lines = listing(source, report.findings if report else ())
    is_cut = source.removesuffix("\n").count("\n") >= MAX_LINES
    return render_template(
        "submissions/show.html", receipt=receipt, report=report, title=title, lines=lines, is_cut=is_cut
    )


@pages.get("/<id:submission_id>/state")
@signed_in
def state(submission_id: int) -> dict[str, str]:
    """What a waiting page polls."""
    with database().reading() as session:
        return {"state": history.receipt(session, account(), submission_id).state}
