"""The gradebook and its exports, and each student's page."""

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from grader import clock
from grader.accounts import passwords
from grader.accounts.models import User
from grader.audit import log
from grader.errors import Refused
from grader.grades import book, by_hand, exports
from grader.grades.standing import standing
from grader.portal.context import course, database
from grader.portal.staff import PAGE_SIZE, act, attachment, number_field, page_of, require_instructor, staff_pages
from grader.roster import erasure, students
from grader.rules import rulebook

pages = staff_pages("students", __name__)


@pages.get("/gradebook")
def gradebook() -> str:
    words, section = request.args.get("q", ""), request.args.get("section", "")
    with database().reading() as session:
        page = page_of(students.search(session, words, section, dropped="dropped" in request.args))
        shown = book.records(session, select(User.id).where(User.id.in_(page.rows)))
        return render_template(
            "staff/gradebook.html",
            page=page,
            records=sorted(shown, key=lambda record: page.rows.index(record.student.id)),
            columns=exports.columns(session),
            sections=students.sections(session),
            now=clock.now(),
        )


@pages.get("/grades/<form>.csv")
def export(form: str) -> ResponseReturnValue:
    with database().reading() as session:
        made = exports.gradebook(session, form, clock.now())
    if made.left_out and "anyway" not in request.args:
        return render_template("staff/left_out.html", form=form, left_out=made.left_out)
    return attachment(made.data, "grades.csv" if form == "csv" else f"grades-for-{form}.csv")


@pages.get("/students/<id:user_id>")
def show(user_id: int) -> str:
    return _page(user_id)


def _page(user_id: int, link: str | None = None) -> str:
    with database().reading() as session:
        student = students.with_id(session, user_id)
        return render_template(
            "staff/student.html",
            student=student,
            standing=standing(session, student, clock.now()),
            entries=log.entries(session, PAGE_SIZE, subject=student),
            link=link,
        )


@pages.post("/students/<id:user_id>/<slug>/override")
def override(user_id: int, slug: str) -> ResponseReturnValue:
    with database().writing() as session:
        student = students.with_id(session, user_id)
        if "lift" in request.form:
            by_hand.lift(session, act(), student, slug)
        else:
            by_hand.override(session, act(), student, slug, number_field("points"), request.form.get("message", ""))
    return _back("The override is removed." if "lift" in request.form else "The override is saved.", user_id)


@pages.post("/students/<id:user_id>/<slug>/extension")
def extend(user_id: int, slug: str) -> ResponseReturnValue:
    with database().writing() as session:
        rulebook.extend(session, act(), slug, [students.with_id(session, user_id)], request.form.get("due") or "none")
    return _back("The extension is saved." if request.form.get("due") else "The extension is removed.", user_id)


@pages.post("/students/<id:user_id>/link")
def link(user_id: int) -> str:
    """Whoever holds the link can become its owner, so a TA gets none for the staff."""
    with database().writing() as session:
        owner = students.with_id(session, user_id)
        if owner.is_staff:
            require_instructor()
        secret = passwords.reset_link(session, act(), owner)
    return _page(user_id, passwords.link_at(course().url, secret))


@pages.post("/students/<id:user_id>/erase")
def erase(user_id: int) -> ResponseReturnValue:
    require_instructor()
    with database().reading() as session:
        student = students.with_id(session, user_id)
    if request.form.get("confirm", "").strip().lower() != student.login:
        raise Refused(f"Nothing was erased. Type {student.login} to confirm.")
    erasure.erase(database(), act(), student)
    flash("The student's data is erased.")
    return redirect(url_for("students.gradebook"), 303)


def _back(message: str, user_id: int) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for("students.show", user_id=user_id), 303)
