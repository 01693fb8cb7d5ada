"""Importing the LMS's roster: it is fetched and previewed, and comes back signed with the form that confirms it."""

from flask import current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeTimedSerializer

from grader.errors import Expired, Refused
from grader.exercises import rulebook
from grader.lti import roster
from grader.lti.roster_plan import LmsRoster, Options
from grader.portal.context import course, database
from grader.portal.forms import FormPost, FormResult, redirect_to, versions
from grader.portal.pages import StaffPages
from grader.portal.staff import actor

pages = StaffPages("lti_roster", __name__)

_HELD_SECONDS = 3600


@pages.route("/lms/roster", methods=["GET", "POST"])
def preview() -> ResponseReturnValue:
    """It changes nothing. A refused import comes back here, with the list that was fetched for it."""
    if request.method != "POST":
        return redirect(url_for("lti_course.index"))
    try:
        fetched = _held() if "held" in request.form else roster.fetch(database())
        with database().reading() as session:
            plan = roster.plan(session, fetched, _options())
    except Refused as error:
        return render_template("lti/roster.html", plan=None, problem=str(error)), error.status
    return render_template("lti/roster.html", plan=plan, problem=None, held=_signer().dumps(fetched.model_dump_json()))


@pages.form("/lms/roster/import", shown_by="lti_roster.preview")
def confirm(post: FormPost) -> FormResult:
    fetched = _held()
    rulebook.lock_course(post.session)
    post.check(versions.roster(roster.plan(post.session, fetched, _options())))
    plan = roster.apply(post.session, actor(), fetched, _options())
    return redirect_to("lti_course.index", f"The roster is imported: {plan.summary}.")


def _options() -> Options:
    return Options(drop_missing="keep_missing" not in request.form, link=True)


def _held() -> LmsRoster:
    try:
        return LmsRoster.model_validate_json(_signer().loads(request.form.get("held", ""), max_age=_HELD_SECONDS))
    except BadData:
        raise Expired("This preview is over an hour old. Read the roster again.") from None


def _signer() -> URLSafeTimedSerializer:
    """Unsigned, the list would let staff link a student to any user that they name."""
    return URLSafeTimedSerializer(current_app.config["SECRET_KEY"], salt=f"lms-roster:{course().id}")
