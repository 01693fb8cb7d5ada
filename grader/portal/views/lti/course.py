"""The staff's page for the LMS: the tied courses, their assignments, and who is linked."""

from flask import render_template
from sqlalchemy.orm import Session

from grader.lti import contexts, linking, links
from grader.portal.context import account, database
from grader.portal.forms import FormPost, FormResult, redirect_to
from grader.portal.pages import StaffPages
from grader.portal.staff import actor, page_of, require_instructor
from grader.user_text import counted

pages = StaffPages("lti_course", __name__)


@pages.page("/lms")
def index(session: Session) -> str:
    return render_template(
        "lti/course.html",
        contexts=contexts.of_course(session),
        links=links.of_course(session),
        waiting=linking.waiting(session),
        page=page_of(linking.linked(session)),
    )


@pages.form("/lms/courses/<id:context_id>/untie", shown_by="lti_course.index")
def untie(post: FormPost, context_id: int) -> FormResult:
    require_instructor()
    contexts.untie(post.session, actor(), context_id)
    return redirect_to("lti_course.index", "The LMS's course is disconnected.")


@pages.form("/lms/assignments", shown_by="lti_course.index")
def find_assignments(post: FormPost) -> FormResult:
    found = links.fetch_line_items(database())
    return redirect_to(
        "lti_course.index", f"Found {counted(links.note_line_items(post.session, found), 'new assignment')}."
    )


@pages.form("/lms/requests/<id:request_id>/confirm", shown_by="lti_course.index")
def confirm(post: FormPost, request_id: int) -> FormResult:
    member = linking.confirm(post.session, actor(), request_id)
    return redirect_to("lti_course.index", f"They now sign in as {member.user.login}.")


@pages.form("/lms/requests/<id:request_id>/apart", shown_by="lti_course.index")
def keep_apart(post: FormPost, request_id: int) -> FormResult:
    member = linking.keep_apart(post.session, actor(), request_id)
    return redirect_to("lti_course.index", f"They have an account of their own, {member.user.login}.")


@pages.form("/lms/members/<id:member_id>/unlink", shown_by="lti_course.index")
def unlink(post: FormPost, member_id: int) -> FormResult:
    unlinked = linking.unlink(post.session, actor(), member_id, may_unlink_staff=account().is_instructor)
    return redirect_to("lti_course.index", f"{unlinked.login} is unlinked, and signed out.")
