"""Starting a regrade, watching it, and deciding what becomes of it."""

from flask import Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader import clock
from grader.delivery import presence
from grader.errors import Refused
from grader.exercises import catalogue
from grader.portal.context import database, zone
from grader.portal.staff import act, attachment, page_of, staff_pages, words_field
from grader.regrades import records, steps
from grader.regrades.preview import preview
from grader.regrades.selection import read_selection
from grader.roster import students
from worker.report.findings import Code
from worker.report.model import Verdict

pages = staff_pages("regrades", __name__)


@pages.route("/regrades", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    if request.method != "POST":
        return _page()
    form = request.form
    try:
        with database().writing() as session:
            selection = read_selection(
                session,
                logins=words_field("students"),
                sections=filter(None, form.getlist("section")),
                verdicts=words_field("verdict"),
                findings=words_field("finding"),
                since=form.get("since"),
                until=form.get("until"),
            )
            regrade_id = steps.start(session, act(), form.get("exercise", ""), selection, form.get("message"))
    except Refused as error:
        return _page(str(error)), error.status
    return redirect(url_for("regrades.show", regrade_id=regrade_id), 303)


def _page(problem: str | None = None) -> str:
    with database().reading() as session:
        return render_template(
            "staff/regrades.html",
            page=page_of(records.regrades(session)),
            revisions=catalogue.all_current(session),
            sections=students.sections(session),
            choices={"verdict": list(Verdict), "finding": sorted(Code)},
            zone=zone(),
            problem=problem,
        )


@pages.get("/regrades/<id:regrade_id>")
def show(regrade_id: int) -> str:
    """While it runs, the page asks again every few seconds, so it shows only what is cheap to count."""
    now = clock.now()
    with database().reading() as session:
        regrade, headway = records.regrade(session, regrade_id), records.headway(session, regrade_id, now)
        return render_template(
            "staff/regrade.html",
            regrade=regrade,
            headway=headway,
            preview=preview(session, regrade_id, now) if headway.is_done else None,
            queue=presence.queue(session, now),
            zone=zone(),
        )


@pages.get("/regrades/<id:regrade_id>/preview.csv")
def as_csv(regrade_id: int) -> Response:
    with database().reading() as session:
        return attachment(preview(session, regrade_id, clock.now()).as_csv(), f"regrade-{regrade_id}.csv")


@pages.get("/regrades/<id:regrade_id>/preview.json")
def as_json(regrade_id: int) -> ResponseReturnValue:
    with database().reading() as session:
        return preview(session, regrade_id, clock.now()).as_json()


@pages.post("/regrades/<id:regrade_id>/<any(apply, undo, discard):step>")
def take(regrade_id: int, step: str) -> ResponseReturnValue:
    with database().writing() as session:
        if step == "apply":
            never_lower, reason = "never_lower" in request.form, request.form.get("message")
            steps.apply(session, act(), regrade_id, never_lower=never_lower, reason=reason)
        elif step == "undo":
            steps.undo(session, act(), regrade_id)
        else:
            steps.discard(session, regrade_id)
        flash(f"Regrade {regrade_id} is {records.regrade(session, regrade_id).stage}.")
    return redirect(url_for("regrades.show", regrade_id=regrade_id), 303)
