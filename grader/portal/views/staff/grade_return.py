"""The page of the grades that go to the LMS."""

from dataclasses import replace

from flask import render_template, request
from sqlalchemy.orm import Session

from grader import clock
from grader.accounts import students
from grader.exercises import catalogue
from grader.lti.outbox import control, status
from grader.lti.outbox.models import State
from grader.portal.forms import FormPost, FormResult, redirect_to
from grader.portal.pages import StaffPages
from grader.portal.staff import PAGE_SIZE, actor, page_of, require_instructor

pages = StaffPages("grade_return", __name__)


@pages.page("/lms/grades")
def index(session: Session) -> str:
    slug, words = request.args.get("exercise") or None, request.args.get("q", "").strip()
    chosen = status.Filter(
        catalogue.named(session, slug).id if slug else None,
        students.search(session, words, "", dropped=False) if words else None,
    )
    counts = status.counts(session, chosen)
    # At first, whatever most needs the staff.
    state = request.args.get("state", type=State)
    state = state if state in counts else next((each for each, count in counts.items() if count), State.SENT)
    page = page_of(range(counts[state]))
    rows = status.entries(session, state, chosen, start=(page.number - 1) * PAGE_SIZE, limit=PAGE_SIZE)
    return render_template(
        "lti/grades.html",
        overview=status.overview(session),
        counts=counts,
        state=state,
        page=replace(page, rows=rows),  # type: ignore[arg-type]
        slugs=catalogue.slugs(session),
        now=clock.now(),
    )


@pages.form("/lms/grades/again", shown_by="grade_return.index")
def send_again(post: FormPost) -> FormResult:
    if with_sent := "with_sent" in request.form:
        require_instructor()
    done = control.send_again(post.session, actor(), with_sent=with_sent, slug=request.form.get("of") or None)
    return redirect_to("grade_return.index", done)


@pages.form("/lms/grades/<id:user_id>/<slug>/again", shown_by="grade_return.index")
def send_one_again(post: FormPost, user_id: int, slug: str) -> FormResult:
    student = students.with_id(post.session, user_id)
    done = control.send_again(post.session, actor(), with_sent=True, slug=slug, student=student)
    return redirect_to("grade_return.index", done)


@pages.form("/lms/grades/pause", shown_by="grade_return.index")
def pause(post: FormPost) -> FormResult:
    require_instructor()
    return redirect_to("grade_return.index", control.pause(post.session, actor()))


@pages.form("/lms/grades/resume", shown_by="grade_return.index")
def resume(post: FormPost) -> FormResult:
    require_instructor()
    return redirect_to("grade_return.index", control.resume(post.session, actor()))
