"""Marking by hand: each exercise's progress and release, and the page on which one submission is marked."""

from flask import Response, g, render_template, request
from sqlalchemy.orm import Session

from grader import clock
from grader.dashboard import statistics
from grader.dashboard.refresh import refresh
from grader.errors import NotFound
from grader.exercises import catalogue
from grader.exercises.models import Exercise
from grader.grades.standing import standing
from grader.marking import deductions, queue, releasing, sheets
from grader.marking.sheets import Choices
from grader.portal.context import account, database
from grader.portal.display.presentation import present
from grader.portal.forms import FormPost, FormResult, redirect_to, versions
from grader.portal.pages import StaffPages
from grader.portal.staff import actor, attachment, number_field, page_of
from grader.portal.views.documents import is_pdf, text_of
from grader.submissions import history
from grader.user_text import counted, listed

pages = StaffPages("marking", __name__)


@pages.page("/marking")
def index(session: Session) -> str:
    refresh(database())
    revisions = [each for each in catalogue.all_current(session) if each.settings.rubric.manual]
    figures = statistics.of_exercises(session, revisions, clock.now())
    return render_template("marking/index.html", revisions=revisions, figures=figures)


@pages.page("/marking/<slug>")
def exercise(session: Session, slug: str) -> str:
    stored, now = _marked_by_hand(session, slug), clock.now()
    entries = queue.entries(session, slug, now)
    return render_template(
        "marking/exercise.html",
        revision=stored.revision.content,
        takes_work=not stored.rules.closes or now < stored.rules.closes,
        entries=entries,
        page=page_of(sorted(entries, key=lambda entry: entry.students[0].login)),
        unreleased=releasing.unreleased(session, slug),
        deductions=deductions.stored(session, stored),
    )


@pages.page("/marking/<slug>/marks.csv")
def export(session: Session, slug: str) -> Response:
    _marked_by_hand(session, slug)
    return attachment(releasing.as_csv(session, slug, clock.now()), f"{slug}-marks.csv")


@pages.form("/marking/<slug>/next", shown_by="marking.exercise")
def take_next(post: FormPost, slug: str) -> FormResult:
    waiting = _unmarked(slug)
    return _to_next(post, slug, waiting)


@pages.form("/marking/<slug>/release", shown_by="marking.exercise")
def release(post: FormPost, slug: str) -> FormResult:
    catalogue.lock(post.session, slug)
    post.check(versions.release(slug, releasing.unreleased(post.session, slug)))
    return redirect_to("marking.exercise", releasing.release(post.session, actor(), slug), slug=slug)


@pages.form("/marking/<slug>/deductions/<id:deduction_id>", shown_by="marking.exercise")
def change_deduction(post: FormPost, slug: str, deduction_id: int) -> FormResult:
    post.check(versions.deduction(slug, deductions.lock(post.session, slug, deduction_id)))
    if "remove" in request.form:
        done, count = "removed from", deductions.remove(post.session, actor(), slug, deduction_id)
    else:
        edit = request.form.get("text", ""), number_field("points")
        done, count = "changed in", deductions.change(post.session, actor(), slug, deduction_id, *edit)
    return redirect_to("marking.exercise", f"The deduction is {done} {counted(count, 'submission')}.", slug=slug)


@pages.page("/marking/<slug>/<id:submission_id>")
def sheet(session: Session, slug: str, submission_id: int) -> str:
    shown, now = sheets.sheet(session, account(), slug, submission_id), clock.now()
    names = dict.fromkeys(each.line.file for each in shown.lines if each.line.file and not each.missing)
    g.has_frames = any(map(is_pdf, names))
    return render_template(
        "marking/sheet.html",
        sheet=shown,
        revision=catalogue.current(session, slug),
        shown=present(session, account(), submission_id),
        texts={
            name: None if is_pdf(name) else text_of(history.document(session, account(), submission_id, name))
            for name in names
        },
        is_pdf=is_pdf,
        grades={
            each.login: standing(session, each, now, with_drafts=True).exercises[slug].grade for each in shown.authors
        },
        claimed_by=queue.claimed_by(session, submission_id, now),
        key_of=deductions.key,
    )


@pages.form("/marking/<slug>/<id:submission_id>", shown_by="marking.sheet")
def save(post: FormPost, slug: str, submission_id: int) -> FormResult:
    waiting = [] if "stay" in request.form else _unmarked(slug)
    if "skip" in request.form:
        return _to_next(post, slug, waiting, after=submission_id)
    locked = sheets.lock(post.session, account(), slug, submission_id)
    post.check(versions.marks(locked))
    choices = {each.line.name: _choices(position) for position, each in enumerate(locked.lines)}
    marks = sheets.save(post.session, actor(), locked, choices)
    whose = listed(each.login for each in locked.authors)
    saved = f"Saved: {marks.points:g} of {sum(line.max_points for line in marks.lines):g} for {whose}."
    if "stay" in request.form:
        return redirect_to("marking.sheet", saved, slug=slug, submission_id=submission_id)
    return _to_next(post, slug, waiting, saved, after=submission_id)


def _marked_by_hand(session: Session, slug: str) -> Exercise:
    stored = catalogue.named(session, slug)
    if not stored.revision.content.settings.rubric.manual:
        raise NotFound(f"{slug} has no line that staff mark.")
    return stored


def _unmarked(slug: str) -> list[int]:
    with database().reading() as session:
        return queue.unmarked(session, slug, clock.now())


def _to_next(post: FormPost, slug: str, waiting: list[int], *messages: str, after: int = 0) -> FormResult:
    if chosen := queue.take_next(post.session, actor(), slug, waiting, after=after):
        return redirect_to("marking.sheet", *messages, slug=slug, submission_id=chosen)
    others = "Somebody is marking each of the others." if set(waiting) - {after} else "There is no other to mark."
    return redirect_to("marking.exercise", *messages, others, slug=slug)


def _choices(position: int) -> Choices:
    def points(name: str) -> float | None:
        return number_field(f"{name}-{position}") if request.form.get(f"{name}-{position}", "").strip() else None

    ticked = f"deduction-{position}-"
    return Choices(
        keys=[name.removeprefix(ticked) for name in request.form if name.startswith(ticked)],
        new_text=request.form.get(f"new-text-{position}", ""),
        new_points=points("new-points"),
        other=points("other"),
        comment=request.form.get(f"message-{position}", ""),
    )
