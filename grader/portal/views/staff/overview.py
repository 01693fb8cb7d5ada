"""The overview, each exercise's figures, and the students who share a mistake."""

from collections.abc import Mapping
from functools import partial

from flask import Response, render_template, request
from markupsafe import Markup
from sqlalchemy.orm import Session

from grader import appeals, clock
from grader.accounts import people, students
from grader.dashboard import mistakes, statistics
from grader.dashboard.models import cause_list
from grader.dashboard.refresh import refresh
from grader.dashboard.statistics import Listed
from grader.dashboard.summaries import STUCK_AFTER, Group
from grader.delivery import status
from grader.errors import Refused
from grader.exercises import catalogue, rulebook
from grader.grades import exports
from grader.portal.context import database, zone
from grader.portal.display.text import source_lines
from grader.portal.forms import FormPost, FormResult, redirect_to, refill, versions
from grader.portal.pages import StaffPages
from grader.portal.staff import PAGE_SIZE, Page, actor, attachment, fetched_page, words_field
from grader.submissions import history
from grader.user_text import counted

pages = StaffPages("dashboard", __name__)


@pages.page("")
def index(session: Session) -> str:
    refresh(database())
    revisions, rules = catalogue.all_current(session), rulebook.exercise_rules(session)
    figures = statistics.of_exercises(session, revisions, clock.now())
    conflicts = {slug: count for slug, each in figures.items() if (count := each.count(Group.CONFLICT))}
    inbox = [len(each(session, PAGE_SIZE)) for each in (appeals.waiting, history.unscored)]
    return render_template(
        "staff/index.html",
        rows=[(each, rules[each.slug], figures[each.slug]) for each in revisions],
        enrolled=statistics.class_size(session),
        queue=status.queue(session, clock.now()),
        inbox=f"{sum(inbox)}{'+' * (PAGE_SIZE in inbox)}",
        conflicts=_list(session, Group.CONFLICT, conflicts, "overrides"),
    )


@pages.page("/exercises/<slug>")
def exercise(session: Session, slug: str) -> str:
    refresh(database())
    stored = catalogue.named(session, slug)
    figures = statistics.of_exercises(session, [stored.revision.content], clock.now())[slug]
    return render_template(
        "staff/exercise.html",
        revision=stored.revision.content,
        rules=stored.rules,
        figures=figures,
        stuck=_list(session, Group.STUCK, {slug: figures.count(Group.STUCK)}, "stuck"),
        not_started=_list(session, Group.NOT_STARTED, {slug: figures.count(Group.NOT_STARTED)}, "not-started"),
        extended=_list(session, Group.EXTENDED, {slug: figures.count(Group.EXTENDED)}, "extensions"),
        is_solution_public=catalogue.has_public_solution(stored.revision.content),
        due_day=stored.rules.due and stored.rules.due.astimezone(zone()).date(),
        sections=students.sections(session),
        extensions=_extensions(session, slug),
        stuck_after=STUCK_AFTER,
    )


@pages.page("/exercises/<slug>/findings/<code>")
def finding(session: Session, slug: str, code: str) -> str:
    refresh(database())
    revision = catalogue.current(session, slug)
    figures = statistics.of_exercises(session, [revision], clock.now())[slug]
    page = _list(session, cause_list(code), {slug: figures.tally.causes[code]}, "page")
    examples = mistakes.examples(session, [each.summary.last_graded or 0 for each in page.rows], code)
    shown = {number: (found, _excerpt(source, found.line)) for number, (found, source) in examples.items()}
    return render_template("staff/finding.html", revision=revision, code=code, page=page, shown=shown)


def _list(session: Session, name: str, counts: Mapping[str, int], argument: str) -> Page[Listed]:
    """One page of a list of students. `counts` has how many of them there are in each exercise."""
    return fetched_page(sum(counts.values()), partial(statistics.listed, session, name, list(counts)), argument)


def _excerpt(source: str, line: int | None) -> list[tuple[int, Markup]]:
    if line is None:
        return []
    first = max(1, line - 2)
    lines = [each[:300] for each in source.removesuffix("\n").split("\n")[first - 1 : line + 2]]
    return list(enumerate(source_lines("\n".join(lines)), first))


@pages.page("/exercises/<slug>/sources.zip")
def sources(session: Session, slug: str) -> Response:
    return attachment(exports.sources(session, slug), f"{slug}.zip")


@pages.form("/exercises/<slug>/extensions", shown_by="dashboard.exercise")
def extend(post: FormPost, slug: str) -> FormResult:
    session, section = post.session, request.form.get("section")
    chosen = [people.find(session, login) for login in words_field("message")]
    chosen += [each for each in students.students(session) if section and each.is_in(section)]
    if not chosen:
        raise Refused("Name some students, or a section.")
    catalogue.lock(session, slug)
    before = _extensions(session, slug)
    extended = rulebook.extend(session, actor(), slug, chosen, request.form.get("due", ""), keep_longer=True)
    # An edit made since the page was opened matters only where this one replaces it.
    replaced = {"time_zone", *(versions.extension_name(each.login) for each in extended.given)}
    if replaced.intersection(refill.changed_names(before)):
        post.check(before)
    saved = (
        f"The extension is saved for {counted(len(extended.given), 'student')}."
        if extended.given
        else "Nothing changed."
    )
    return redirect_to("dashboard.exercise", saved, *extended.notes, slug=slug)


def _extensions(session: Session, slug: str) -> versions.FormVersion:
    return versions.extensions(slug, rulebook.extensions(session, slug), rulebook.course_rules(session))
