"""Importing a roster: the file is previewed, and comes back with the form that confirms it."""

import base64

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.accounts import students
from grader.errors import Refused
from grader.exercises import rulebook
from grader.lms.roster import Roster, read_roster
from grader.lms.roster.encoding import COMMON_ENCODINGS
from grader.lms.roster.header import FIELDS
from grader.lms.roster.limits import MAX_BYTES
from grader.portal.context import course, database
from grader.portal.forms import versions
from grader.portal.forms.handling import FormPost, redirect_to
from grader.portal.forms.replay import FormResult
from grader.portal.pages import StaffPages
from grader.portal.staff import actor
from grader.roster import enrolling
from grader.roster.enrolling import ImportPlan
from grader.roster.links import password_links

pages = StaffPages("roster", __name__)


@pages.route("/roster", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    """With a file, its preview, which changes nothing."""
    if request.method != "POST" or request.endpoint == "roster.links":
        return _page()
    file = request.files.get("file")
    data = file.read() if file else _held()
    try:
        roster = _read(data)
        with database().reading() as session:
            plan = enrolling.plan(session, roster, drop_missing="keep_missing" not in request.form)
    except Refused as error:
        return _page(data, problem=str(error)), error.status
    return _page(data, plan), 422 if plan.problems else 200


@pages.form("/roster/import", shown_by="roster.index")
def confirm(post: FormPost) -> FormResult:
    roster, drop_missing = _read(_held()), "keep_missing" not in request.form
    rulebook.lock_course(post.session)
    post.check(versions.roster(enrolling.plan(post.session, roster, drop_missing=drop_missing)))
    plan = enrolling.enrol(post.session, actor(), roster, drop_missing=drop_missing)
    return redirect_to("roster.index", f"The roster is imported: {plan.summary}.")


@pages.form("/roster/links", shown_by="roster.index")
def links(post: FormPost) -> FormResult:
    made, count = password_links(post.session, actor(), course().url, renew="renew" in request.form)
    if not count:
        raise Refused("No link was made: every student has signed in, or has a link that still works.")
    return FormResult(filename="password-links.csv", file=made)


def _held() -> bytes:
    return request.form.get("held", b"", type=base64.b64decode)


def _read(data: bytes) -> Roster:
    columns = {name: header for name in FIELDS if (header := request.form.get(name, "").strip())}
    return read_roster(data, columns, request.form.get("encoding") or None)


def _page(data: bytes = b"", plan: ImportPlan | None = None, problem: str | None = None) -> str:
    held = base64.b64encode(data).decode() if len(data) <= MAX_BYTES else ""
    with database().reading() as session:
        enrolled = students.count(session)
    return render_template(
        "staff/roster.html",
        held=held,
        plan=plan,
        problem=problem,
        fields=FIELDS,
        encodings=COMMON_ENCODINGS,
        enrolled=enrolled,
    )
