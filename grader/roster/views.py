"""Importing a roster: the file is previewed, and comes back with the form that confirms it."""

import base64

from flask import Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Refused
from grader.lms.layouts import FIELDS
from grader.lms.limits import MAX_BYTES
from grader.lms.roster import read_roster
from grader.portal.context import course, database
from grader.portal.staff import act, attachment, staff_pages
from grader.roster import enrolling, students
from grader.roster.enrolling import Plan
from grader.roster.links import password_links

pages = staff_pages("roster", __name__)


@pages.route("/roster", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    if request.method != "POST":
        return _page()
    file = request.files.get("file")
    data = file.read() if file else request.form.get("held", b"", type=base64.b64decode)
    columns = {name: header for name in FIELDS if (header := request.form.get(name, "").strip())}
    drop_missing = "keep_missing" not in request.form
    try:
        roster = read_roster(data, columns)
        if "confirm" not in request.form:
            with database().reading() as session:
                plan = enrolling.plan(session, roster, drop_missing=drop_missing)
            return _page(data, plan), 422 if plan.problems else 200
        with database().writing() as session:
            plan = enrolling.enrol(session, act(), roster, drop_missing=drop_missing)
    except Refused as error:
        return _page(data, problem=str(error)), error.status
    flash(f"The roster is imported: {plan.summary}.")
    return redirect(url_for("roster.index"), 303)


def _page(data: bytes = b"", plan: Plan | None = None, problem: str | None = None) -> str:
    held = base64.b64encode(data).decode() if len(data) <= MAX_BYTES else ""
    with database().reading() as session:
        enrolled = students.count(session)
    return render_template("staff/roster.html", held=held, plan=plan, problem=problem, fields=FIELDS, enrolled=enrolled)


@pages.post("/roster/links")
def links() -> Response:
    with database().writing() as session:
        made = password_links(session, act(), course().url, renew="renew" in request.form)
    return attachment(made, "password-links.csv")
