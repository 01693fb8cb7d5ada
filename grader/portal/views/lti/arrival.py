"""After a verified launch: tying its course, linking its user, picking exercises, or signing in."""

from flask import g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader import clock
from grader.accounts import directory, passwords
from grader.accounts.models import Account
from grader.course import SLUG, Course
from grader.errors import Forbidden, Refused
from grader.lti import arrival, contexts, deep_linking, launches
from grader.lti.arrival import Admitted, Doubt
from grader.lti.launches import Verified
from grader.portal import browser, frames
from grader.portal.context import database, installation
from grader.portal.views.lti import binding
from grader.portal.views.lti.common import LmsPages, set_policy, tool

pages = LmsPages("lti_arrival", __name__)


@pages.route("/launch/<ticket>", methods=["GET", "POST"])
def arrive(ticket: str) -> ResponseReturnValue:
    """Each step's form comes back here. Once it has been taken, a second click finds the next step."""
    with database().reading() as session:
        launch = launches.with_ticket(session, ticket, clock.now())
        context = contexts.of_launch(session, launch)
    binding.require(launch.nonce)
    set_policy(_ancestors(launch))
    if context is None:
        return _tie(launch)
    course = installation().course_with_id(context.course_id)
    problem, step = None, request.form.get("step")
    if step == "link" and not course.archived_at:
        try:
            with course.database.writing() as session:
                arrival.link_by_code(session, context.id, launch.user, request.form.get("code", ""), clock.now())
        except Refused as error:
            problem = str(error)
    found = arrival.admit(course, context.id, launch, clock.now(), start_anew=step == "new")
    if isinstance(found, Doubt):
        return render_template("lti/link.html", launch=launch, doubt=found, problem=problem), 422 if problem else 200
    if launch.message.is_picking:
        return _pick(course, launch, found.account)
    if request.method == "POST":  # A browser drops the first answer to a double click, so a POST ends no launch.
        return redirect(request.path, 303)
    return _sign_in(course, launch, found)


def _ancestors(launch: Verified) -> list[str]:
    """Canvas's pages are at neither its issuer nor its authorisation endpoint."""
    message = launch.message
    named = (launch.sender, message.presentation.get("return_url", ""), *launches.service_urls(message))
    return frames.origins_of(named) or frames.origins_of([launch.platform.auth_url])


def _tie(launch: Verified) -> ResponseReturnValue:
    arrival.require_teacher(launch)
    code, problem, login, courses = request.form.get("code", ""), None, None, []
    try:
        with database().reading() as session:
            if found := arrival.teacher(session, launch, code, clock.now()):
                login, courses = found[0].login, found[1]
        if request.form.get("step") == "tie":
            with database().writing() as session:
                arrival.tie(session, launch, code, request.form.get("course", ""), clock.now())
    except Refused as error:
        problem = str(error)
    with database().reading() as session:
        if contexts.of_launch(session, launch):  # By this click, or by the one before.
            return redirect(request.path, 303)
    page = render_template("lti/tie.html", launch=launch, code=code, login=login, courses=courses, problem=problem)
    return page, 422 if problem else 200


def _pick(course: Course, launch: Verified, account: Account) -> ResponseReturnValue:
    if not account.is_staff:
        raise Forbidden("Only the course staff can add exercises to the LMS.")
    settings, step, problem = deep_linking.settings_of(launch), request.form.get("step"), None
    if step in ("pick", "cancel"):
        try:
            with course.database.reading() as session:
                picked = (
                    [] if step == "cancel" else deep_linking.chosen(session, launch, request.form.getlist("exercise"))
                )
        except Refused as error:
            problem = str(error)
        else:
            token = deep_linking.response(database(), tool(), launch, picked, clock.now())
            set_policy(_ancestors(launch), posts_away=True)
            return render_template("lti/return.html", address=settings.deep_link_return_url, token=token)
    with course.database.reading() as session:
        choices = deep_linking.choices(session)
    page = render_template(
        "lti/pick.html", course=course, choices=choices, several=settings.accept_multiple, problem=problem
    )
    return page, 422 if problem else 200


def _sign_in(course: Course, launch: Verified, admitted: Admitted) -> ResponseReturnValue:
    account, slug = admitted.account, admitted.slug
    with database().writing() as session:
        proven = passwords.sign_in_of(session, directory.lock(session, account.login), admitted.only_courses)
        launches.finish(session, launch)
    prefix = None if course == installation().course() else course.slug
    if SLUG.fullmatch(slug):
        target = url_for("exercises.show", slug=slug, course=prefix)
    else:
        target = url_for("exercises.index", course=prefix)
    if frames.is_framed():
        frames.enter(_ancestors(launch), is_cross_site=not binding.is_same_site(launch.nonce))
    # A new session would spoil the forms that are open in this person's other tabs.
    if "principal" in g and g.principal.login == account.login:
        browser.widen_session(proven)
        response = redirect(target, 303)
    else:
        response = browser.open_session(proven, target)
    binding.release(response, launch.nonce)
    return response
