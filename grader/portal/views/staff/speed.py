"""What staff do about points for speed: have work timed again, and take a name off the leaderboards."""

from grader import clock, leaderboards
from grader.accounts import people, students
from grader.delivery import timings
from grader.portal.forms import FormPost, FormResult, redirect_to, versions
from grader.portal.pages import StaffPages
from grader.portal.staff import actor
from grader.user_text import counted

pages = StaffPages("speed", __name__)


@pages.form("/exercises/<slug>/timings", shown_by="dashboard.exercise")
def time_again(post: FormPost, slug: str) -> FormResult:
    count = timings.queue_again(post.session, slug, clock.now())
    told = f"Queued for a GPU again: {counted(count, 'submission')}." if count else "All of them are queued already."
    return redirect_to("dashboard.exercise", told, slug=slug)


@pages.form("/exercises/<slug>/leaderboard/<id:user_id>/remove", shown_by="leaderboards.show")
def remove_name(post: FormPost, slug: str, user_id: int) -> FormResult:
    student = students.with_id(post.session, user_id)
    people.lock(post.session, student)
    post.check(versions.leaderboard_name(leaderboards.name_of(post.session, student)))
    leaderboards.remove_name(post.session, actor(), student)
    return redirect_to("leaderboards.show", "The name is removed. The student may choose another.", slug=slug)
