"""Copied work: each exercise's check, its pairs and groups, and the two sources of a pair side by side."""

from flask import render_template, request
from sqlalchemy.orm import Session

from grader import clock
from grader.delivery import status
from grader.exercises import catalogue
from grader.portal.context import account, database, id_argument
from grader.portal.display.matched import matched_files
from grader.portal.forms import FormPost, FormResult, redirect_to, versions
from grader.portal.pages import StaffPages
from grader.portal.staff import actor, page_of
from grader.similarity import checks, terms
from grader.similarity.comparison import THRESHOLD, TOO_SHORT
from grader.similarity.results import Results
from grader.user_text import counted

pages = StaffPages("similarity", __name__)


@pages.page("/similarity")
def index(session: Session) -> str:
    revisions, progress = catalogue.all_current(session), checks.progress(session)
    return render_template("similarity/index.html", revisions=revisions, progress=progress)


@pages.page("/similarity/<slug>")
def exercise(session: Session, slug: str) -> str:
    stored, progress = catalogue.named(session, slug), checks.progress(session).get(slug)
    results = Results(session, account(), stored)
    lists = {
        "Flagged": [each for each in results.pairs if each.is_open],
        "Not flagged": [each for each in results.pairs if not (each.flagged or each.review.is_dismissed)],
        "Dismissed": [each for each in results.pairs if each.review.is_dismissed],
        "With a note": [each for each in results.pairs if each.review.note],
    }
    chosen = wanted if (wanted := request.args.get("list", "")) in lists else "Flagged"
    group = next((each for each in results.groups if each.pairs[0].a_id == id_argument("group")), None)
    return render_template(
        "similarity/exercise.html",
        revision=stored.revision.content,
        progress=progress,
        results=results,
        lists=lists,
        chosen=chosen,
        group=group,
        page=page_of(group.pairs if group else lists[chosen]),
        files=checks.files(session, stored),
        ticked=checks.earlier_terms(session, stored) if progress else terms.copied_from(session, stored.course_id),
        queue=status.queue(session, clock.now()) if progress and progress.is_running else None,
        threshold=THRESHOLD,
        too_short=TOO_SHORT,
    )


@pages.form("/similarity/<slug>/run", shown_by="similarity.exercise")
def start(post: FormPost, slug: str) -> FormResult:
    with database().reading() as session:
        planned = checks.plan(session, account(), slug, request.form.getlist("term"))
    checks.start(post.session, actor(), slug, planned)
    return redirect_to("similarity.exercise", slug=slug)


@pages.form("/similarity/<slug>/files", shown_by="similarity.exercise")
def add_files(post: FormPost, slug: str) -> FormResult:
    sent = [(file.filename, file.read()) for file in request.files.getlist("file") if file.filename]
    added = checks.add_files(post.session, actor(), slug, sent, is_base="is_base" in request.form)
    said = f"Added {counted(added, 'file')}, for the next run." if added else "The exercise has those files already."
    return redirect_to("similarity.exercise", said, slug=slug)


@pages.form("/similarity/<slug>/files/<id:file_id>/remove", shown_by="similarity.exercise")
def remove_file(post: FormPost, slug: str, file_id: int) -> FormResult:
    checks.remove_file(post.session, actor(), slug, file_id)
    return redirect_to("similarity.exercise", "The file is removed.", slug=slug)


@pages.page("/similarity/<slug>/<id:a_id>/<id:b_id>")
def pair(session: Session, slug: str, a_id: int, b_id: int) -> str:
    stored = catalogue.named(session, slug)
    results = Results(session, account(), stored)
    evidence = results.evidence(shown := results.pair(a_id, b_id))
    return render_template(
        "similarity/pair.html",
        revision=stored.revision.content,
        pair=shown,
        evidence=evidence,
        a_files=list(matched_files(evidence.a_texts, [(each.a_first, each.a_last) for each in evidence.matches])),
        b_files=list(matched_files(evidence.b_texts, [(each.b_first, each.b_last) for each in evidence.matches])),
    )


@pages.form("/similarity/<slug>/<id:a_id>/<id:b_id>", shown_by="similarity.pair")
def review(post: FormPost, slug: str, a_id: int, b_id: int) -> FormResult:
    results = Results(post.session, account(), catalogue.lock(post.session, slug))
    shown = results.pair(a_id, b_id)
    post.check(versions.review(slug, shown.review))
    is_dismissed = "dismissed" in request.form
    results.reviews.save(actor(), shown.a, shown.b, request.form.get("message", ""), is_dismissed=is_dismissed)
    said = "The pair is dismissed." if is_dismissed else "Saved."
    return redirect_to("similarity.pair", said, slug=slug, a_id=a_id, b_id=b_id)
