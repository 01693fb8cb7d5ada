"""The playground: a new program, and the page of each one that is kept."""

from flask import render_template, request
from sqlalchemy.orm import Session

from grader import clock
from grader.playground import programs
from grader.playground.models import Program, StoredProgram
from grader.portal.context import account
from grader.portal.display import streams
from grader.portal.display.listings import Listings
from grader.portal.forms import FormPost, FormResult, redirect_to
from grader.portal.forms.versions import FormVersion
from grader.portal.pages import Pages
from worker.model import playground

pages = Pages("playground", __name__, url_prefix="/playground")

_SOURCE, _STDIN = "source:program", "source:input"


@pages.page("")
def index(session: Session) -> str:
    return _page(session, None, Program(source=render_template("playground/first.cu")))


@pages.page("/<id:program_id>")
def show(session: Session, program_id: int) -> str:
    stored = programs.find(session, account(), program_id)
    return _page(session, stored, stored.content)


@pages.page("/<id:program_id>/state")
def state(session: Session, program_id: int) -> dict[str, object]:
    """What a waiting page polls."""
    return {"state": programs.state(session, programs.find(session, account(), program_id))}


@pages.form("", shown_by="playground.index")
def create(post: FormPost) -> FormResult:
    return _saved(post, programs.create(post.session, account(), request.form.get("title", ""), _typed(), clock.now()))


@pages.form("/<id:program_id>", shown_by="playground.show")
def save(post: FormPost, program_id: int) -> FormResult:
    stored = programs.lock(post.session, account(), program_id)
    post.check(_version(stored))
    programs.save(stored, request.form.get("title", ""), _typed(), clock.now())
    return _saved(post, stored)


@pages.form("/<id:program_id>/delete", shown_by="playground.show")
def delete(post: FormPost, program_id: int) -> FormResult:
    stored = programs.lock(post.session, account(), program_id)
    post.check(_version(stored))
    programs.remove(post.session, stored, clock.now())
    return redirect_to("playground.index", "The program is deleted.")


def _typed() -> Program:
    texts = {name: request.form.get(name, "").replace("\r\n", "\n") for name in (_SOURCE, _STDIN, "arguments", "flags")}
    return Program(source=texts[_SOURCE], stdin=texts[_STDIN], arguments=texts["arguments"], flags=texts["flags"])


def _saved(post: FormPost, stored: StoredProgram) -> FormResult:
    if request.form.get("intent") == "save":
        return redirect_to("playground.show", "The program is saved.", program_id=stored.id)
    programs.run(post.session, stored, clock.now())
    return redirect_to("playground.show", program_id=stored.id)


def _version(stored: StoredProgram) -> FormVersion:
    """With no topic, since the audit log has nothing on it."""
    program = stored.content
    lines = {"title": stored.title, "arguments": program.arguments, "flags": program.flags}
    return FormVersion({_SOURCE: program.source, _STDIN: program.stdin, **lines}, ())


def _page(session: Session, stored: StoredProgram | None, program: Program) -> str:
    run = programs.latest_run(session, stored) if stored else None
    report = run.report if run else None
    return render_template(
        "playground/show.html",
        stored=stored,
        program=program,
        version=stored and _version(stored),
        kept=programs.listed(session, account()),
        run=run,
        code=run and Listings({playground.FILE: run.job.source}, report.findings if report else ()),
        streams=report and streams.picture(report.timeline, report.findings),
        limits=playground,
        allowed=programs,
    )
