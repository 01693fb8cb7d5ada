"""The course's rules and staff, and each exercise's rules and files. A refused form comes back as it was typed."""

from collections.abc import Mapping
from datetime import datetime

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.accounts import people, roles
from grader.accounts.models import Role
from grader.errors import NotFound, Refused
from grader.exercises import catalogue, publishing
from grader.portal.context import course, database, zone
from grader.portal.staff import act, require_instructor, staff_pages
from grader.rules import rulebook, times
from grader.rules.terms import CourseRules, ExerciseRules
from worker.exercise.revision import SETTINGS_FILE, Revision

pages = staff_pages("settings", __name__)


@pages.route("/settings", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    if request.method != "POST":
        return _course_page({})
    require_instructor()
    typed = {name: request.form.get(name, "").strip() for name in CourseRules.model_fields}
    try:
        with database().writing() as session:
            rulebook.change_course(session, act(), typed)
    except Refused as error:
        return _course_page(typed, str(error)), error.status
    flash("The course's rules are saved.")
    return redirect(url_for("settings.show"), 303)


def _course_page(typed: Mapping[str, str], problem: str | None = None) -> str:
    with database().reading() as session:
        return render_template(
            "staff/settings.html",
            values={**dict(rulebook.course_rules(session)), **typed},
            zones=times.zone_names(),
            staff=roles.staff(session),
            problem=problem,
        )


@pages.post("/roles")
def set_role() -> ResponseReturnValue:
    """Adds the account if there is none."""
    require_instructor()
    login, role = request.form.get("login", ""), request.form.get("role", type=Role)
    if role is None:
        raise Refused("Choose a role.")
    with database().writing() as session:
        user = people.user_named(session, login)
        if user:
            roles.change(session, act(), user.account, role)
            flash(f"{user.login} now has the role {role}.")
            return redirect(url_for("settings.show"), 303)
        added = roles.add(session, act(), login, role)
    flash(f"{added.login} has an account. Unless they sign in through the university, make them a password link.")
    return redirect(url_for("students.show", user_id=added.id), 303)


@pages.route("/exercises/<slug>/rules", methods=["GET", "POST"])
def rules(slug: str) -> ResponseReturnValue:
    with database().reading() as session:
        exercise = catalogue.named(session, slug)
        revision, stored = exercise.revision.content, {name: _as_typed(value) for name, value in exercise.rules}
    if request.method != "POST":
        return render_template("staff/rules.html", revision=revision, values=stored, problem=None)
    require_instructor()
    typed = {name: request.form.get(name, "") for name in ExerciseRules.model_fields}
    # An untouched time is not read again: in the hour that repeats, it would be refused.
    changes: dict[str, object] = {name: text for name, text in typed.items() if text != stored[name]}
    try:
        with database().writing() as session:
            rulebook.change_exercise(session, act(), slug, changes | {"draft": bool(typed["draft"])})
    except Refused as error:
        return render_template("staff/rules.html", revision=revision, values=typed, problem=str(error)), error.status
    flash("The rules are saved, and every grade follows them now.")
    return redirect(url_for("dashboard.exercise", slug=slug), 303)


def _as_typed(value: object) -> str:
    if isinstance(value, datetime):
        return times.for_a_form(value, zone())
    return "" if value is None or value is False else str(value).removesuffix(".0")


@pages.route("/exercises/<slug>/files", methods=["GET", "POST"])
def files(slug: str) -> ResponseReturnValue:
    with database().reading() as session:
        revision = catalogue.current(session, slug)
    name = request.args.get("name", "harness.py")
    if name not in revision.files:
        raise NotFound(f"{slug} has no such file.")
    if request.method != "POST":
        return _files_page(revision, name, revision.files[name], revision.hash)
    if name == SETTINGS_FILE:
        require_instructor()
    text, base = request.form.get("source", "").replace("\r\n", "\n"), request.form.get("base") or "unknown"
    try:
        is_new = publishing.publish(course(), act(), publishing.edited(revision, name, text), replaces=base)
    except Refused as error:
        return _files_page(revision, name, text, base, str(error)), error.status
    flash(
        "Published. New submissions meet this revision; earlier ones need a regrade." if is_new else "Nothing changed."
    )
    return redirect(url_for("settings.files", slug=slug, name=name), 303)


def _files_page(revision: Revision, name: str, text: str, base: str, problem: str | None = None) -> str:
    return render_template("staff/files.html", revision=revision, name=name, text=text, base=base, problem=problem)
