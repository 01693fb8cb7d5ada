"""The course's rules and staff, and each exercise's rules and files."""

from flask import render_template, request
from sqlalchemy.orm import Session

from grader.accounts import people, roles, students
from grader.accounts.models import Enrolment, Role
from grader.authoring import publishing
from grader.errors import NotFound, Refused
from grader.exercises import catalogue, rulebook
from grader.portal.context import course, database
from grader.portal.forms import FormPost, FormResult, redirect_to, refill, versions
from grader.portal.pages import StaffPages
from grader.portal.staff import actor, require_instructor
from grader.rules import times
from grader.rules.terms import CourseRules, ExerciseRules
from worker.exercise.revision import SETTINGS_FILE

pages = StaffPages("settings", __name__)


@pages.page("/settings")
def show(session: Session) -> str:
    rules, staff = rulebook.course_rules(session), roles.staff(session)
    return render_template("staff/settings.html", rules=rules, zones=times.zone_names(), staff=staff)


@pages.form("/settings", shown_by="settings.show")
def save(post: FormPost) -> FormResult:
    require_instructor()
    post.check(versions.course(rulebook.lock_course(post.session).rules))
    typed = {name: request.form.get(name, "").strip() for name in CourseRules.model_fields}
    rulebook.change_course(post.session, actor(), typed)
    return redirect_to("settings.show", "The course's rules are saved.")


@pages.form("/roles", shown_by="settings.show")
def set_role(post: FormPost) -> FormResult:
    """Adds the account if there is none."""
    _check_staff(post)
    login, role = request.form.get("login", ""), request.form.get("role", type=Role)
    if role is None:
        raise Refused("Choose a role.")
    if user := people.user_named(post.session, login):
        member, had_access = user.account, user.enrolment is not Enrolment.REMOVED
        roles.change(post.session, actor(), member, role)
    else:
        member, had_access = roles.add(post.session, actor(), login, role), False
    if had_access:
        return redirect_to("settings.show", f"{member.login} now has the role {role}.")
    message = f"{member.login} has an account. Unless they sign in through the university, make them a password link."
    return redirect_to("students.show", message, user_id=member.id)


@pages.form("/roles/<id:user_id>/remove", shown_by="settings.show")
def remove_member(post: FormPost, user_id: int) -> FormResult:
    _check_staff(post)
    member = students.with_id(post.session, user_id)
    roles.remove(post.session, actor(), member)
    return redirect_to("settings.show", f"{member.login} is removed from the course.")


def _check_staff(post: FormPost) -> None:
    require_instructor()
    rulebook.lock_course(post.session)
    post.check(versions.staff(roles.staff(post.session)))


@pages.page("/exercises/<slug>/rules")
def rules(session: Session, slug: str) -> str:
    exercise, of_course = catalogue.named(session, slug), rulebook.course_rules(session)
    revision = exercise.revision.content
    return render_template("staff/rules.html", revision=revision, rules=exercise.rules, course_rules=of_course)


@pages.form("/exercises/<slug>/rules", shown_by="settings.rules")
def save_rules(post: FormPost, slug: str) -> FormResult:
    require_instructor()
    stored = catalogue.lock(post.session, slug).rules
    post.check(current := versions.rules(slug, stored, rulebook.course_rules(post.session)))
    # An untouched time is not read again: in the hour that repeats, it would be refused.
    changes = {
        name: bool(text) if isinstance(getattr(stored, name), bool) else text
        for name, text in refill.edits(current).items()
        if name in ExerciseRules.model_fields
    }
    notes = rulebook.change_exercise(post.session, actor(), slug, changes)
    messages = ("The rules are saved, and every grade follows them now.", *notes)
    return redirect_to("dashboard.exercise", *messages, slug=slug)


@pages.page("/exercises/<slug>/files")
def files(session: Session, slug: str) -> str:
    """Every file is in the one form, so that opening another loses no edit."""
    revision = catalogue.current(session, slug)
    name = request.args.get("name", "harness.py")
    if name not in revision.files:
        raise NotFound(f"{slug} has no such file.")
    edited = [each for each in revision.files if f"source:{each}" in refill.edited_names()]
    return render_template("staff/files.html", revision=revision, name=edited[0] if edited else name)


@pages.form("/exercises/<slug>/files", shown_by="settings.files")
def publish(post: FormPost, slug: str) -> FormResult:
    with database().reading() as session:
        old = catalogue.current(session, slug)
    post.check(current := versions.files(old))
    edits = {name.removeprefix("source:"): text for name, text in refill.edits(current).items() if name in request.form}
    if SETTINGS_FILE in edits:
        require_instructor()
    if not edits:
        return redirect_to("settings.files", "Nothing changed.", slug=slug)
    new = publishing.edited(old, edits)
    notice = publishing.check(course(), new).notice
    publishing.store(post.session, actor(), new, replaces=old.hash)
    message = "Published. New submissions meet this revision; earlier ones need a regrade."
    message = f"{message} Changed: {', '.join(edits)}. {notice or ''}".strip()
    return redirect_to("settings.files", message, slug=slug, name=next(iter(edits)))
