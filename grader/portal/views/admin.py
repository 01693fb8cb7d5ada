"""The administrators' page: the courses, their instructors, and a password link for any account."""

from flask import render_template, request
from sqlalchemy.orm import Session

from grader import administration
from grader.accounts import passwords
from grader.portal.context import installation
from grader.portal.forms import FormPost, FormResult, redirect_to
from grader.portal.pages import AdministratorPages
from grader.portal.staff import actor

pages = AdministratorPages("admin", __name__)


@pages.page("")
def index(session: Session) -> str:
    return render_template(
        "courses/admin.html",
        courses=administration.summaries(session),
        administrators=administration.administrators(session),
        longest=administration.MAX_TITLE,
    )


@pages.form("/courses", shown_by="admin.index")
def create_course(post: FormPost) -> FormResult:
    course = administration.create_course(post.session, actor(), _field("slug"), _field("title"))
    if not (login := _field("instructor")):
        return redirect_to("admin.index", f"{course.slug} is made. It needs an instructor.")
    secret = administration.name_instructor(post.session, actor(), course, login)
    return _done(f"{course.slug} is made, and {login} is its instructor.", secret)


@pages.form("/instructors", shown_by="admin.index")
def name_instructor(post: FormPost) -> FormResult:
    course, login = administration.named(post.session, _field("course")), _field("login")
    secret = administration.name_instructor(post.session, actor(), course, login)
    return _done(f"{login} is an instructor of {course.slug}.", secret)


@pages.form("/links", shown_by="admin.index")
def link(post: FormPost) -> FormResult:
    login = _field("owner")
    return _done(f"A link is made for {login}.", administration.password_link(post.session, actor(), login))


def _field(name: str) -> str:
    return request.form.get(name, "").strip()


def _done(message: str, secret: str | None) -> FormResult:
    if secret is None:
        return redirect_to("admin.index", message, "They have an account already, and sign in as before.")
    return FormResult(messages=(message,), secret=passwords.link_at(installation().url, secret))
