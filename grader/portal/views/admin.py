"""The administrators' page: the courses, their instructors, and a password link for any account."""

from flask import render_template, request
from sqlalchemy.orm import Session

from grader import administration
from grader.accounts import passwords
from grader.errors import Refused
from grader.lifecycle import ending
from grader.lifecycle.copying import copy_course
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
    slug, title, starts, notes = _field("slug"), _field("title"), _field("starts"), []
    if source := _field("source"):
        copy = copy_course(post.session, actor(), administration.named(post.session, source), slug, title, starts)
        course, notes = copy.course, [copy.summary]
    elif starts:
        raise Refused("A first day moves the dates of a copy. Choose the course to copy, or leave the day empty.")
    else:
        course = administration.create_course(post.session, actor(), slug, title)
    if not (login := _field("instructor")):
        return redirect_to("admin.index", " ".join([f"{course.slug} is made. It needs an instructor.", *notes]))
    secret = administration.name_instructor(post.session, actor(), course, login)
    return _done(" ".join([f"{course.slug} is made, and {login} is its instructor.", *notes]), secret)


@pages.form("/archive/<slug>", shown_by="admin.index")
def archive(post: FormPost, slug: str) -> FormResult:
    course, archived = administration.named(post.session, slug), _field("state") == "archived"
    ending.set_archived(post.session, actor(), course, archived=archived)
    return redirect_to("admin.index", f"{course.slug} is {'archived' if archived else 'open'}.")


@pages.form("/instructors", shown_by="admin.index")
def name_instructor(post: FormPost) -> FormResult:
    course, login = administration.named(post.session, _field("course")), _field("login")
    secret = administration.name_instructor(post.session, actor(), course, login)
    return _done(f"{login} is an instructor of {course.slug}.", secret)


@pages.form("/links", shown_by="admin.index")
def link(post: FormPost) -> FormResult:
    login = _field("owner")
    return _done(f"{login} can set a new password.", administration.password_link(post.session, actor(), login))


def _field(name: str) -> str:
    return request.form.get(name, "").strip()


def _done(message: str, secret: str | None) -> FormResult:
    if secret is None:
        return redirect_to("admin.index", message, "They have an account already, and sign in as before.")
    return FormResult(
        messages=(f"{message} Send them the link below.",), secret=passwords.link_at(installation().url, secret)
    )
