"""An exercise's teams. Each change is previewed, and comes back with the form that confirms it."""

import base64

from flask import Response, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import Session

from grader.accounts import people, students
from grader.errors import Refused
from grader.exercises import catalogue, rulebook, teams
from grader.lms.roster.encoding import COMMON_ENCODINGS
from grader.lms.roster.limits import MAX_BYTES
from grader.lms.teams import FIELDS, read_teams
from grader.portal.context import database
from grader.portal.forms import FormPost, FormResult, redirect_to, versions
from grader.portal.pages import StaffPages
from grader.portal.staff import actor, attachment
from grader.roster import team_import
from grader.roster.team_import import Matched
from grader.teams import editing

pages = StaffPages("class_teams", __name__)

_CARRIED = ("change", "logins", "name", "source", "prefix", "encoding", *(f"column_{name}" for name in FIELDS))


@pages.route("/exercises/<slug>/teams", methods=["GET", "POST"])
def index(slug: str) -> ResponseReturnValue:
    """With a `change`, its preview, which changes nothing."""
    data, asked, preview, problem, status = _file(), None, None, None, 200
    with database().reading() as session:
        exercise = catalogue.named(session, slug)
        try:
            if "change" in request.values and not (asked := _asked(session, slug, data)).problems:
                preview = editing.preview(session, slug, asked.wanted, separate_work="separate" in request.values)
        except Refused as error:
            problem, status = str(error), error.status
        found = teams.of_exercise(session, slug)
        members = {each.id for team in found for each in team.members}
        rules = rulebook.exercise_rules(session)
        carried = {name: request.values[name] for name in _CARRIED if name in request.values}
        page = render_template(
            "staff/teams.html",
            revision=exercise.revision.content,
            rules=exercise.rules,
            teams=found,
            alone=[each for each in students.students(session) if each.id not in members],
            sources=[name for name, each in rules.items() if each.team_size > 1 and name != slug],
            asked=asked,
            preview=preview,
            problem=problem,
            carried=carried | {"held": base64.b64encode(data).decode() if len(data) <= MAX_BYTES else ""},
            fields=FIELDS,
            encodings=COMMON_ENCODINGS,
        )
    return page, 422 if (asked and asked.problems) or (preview and preview.problems) else status


@pages.form("/exercises/<slug>/teams/change", shown_by="class_teams.index")
def confirm(post: FormPost, slug: str) -> FormResult:
    session, separate_work = post.session, "separate" in request.form
    catalogue.lock(session, slug)
    if (asked := _asked(session, slug, _file())).problems:
        raise Refused("Nothing was imported: some rows must be corrected first.")
    post.check(versions.teams(slug, editing.lock(session, slug, asked.wanted, separate_work=separate_work)))
    done = editing.change(session, actor(), slug, asked.wanted, separate_work=separate_work)
    return redirect_to("class_teams.index", f"The teams are saved: {done.plan.summary}.", slug=slug)


@pages.page("/exercises/<slug>/teams.csv")
def export(session: Session, slug: str) -> Response:
    return attachment(editing.as_csv(session, slug), f"{slug}-teams.csv")


def _file() -> bytes:
    file = request.files.get("file")
    return file.read() if file else request.form.get("held", b"", type=base64.b64decode)


def _asked(session: Session, slug: str, data: bytes) -> Matched:
    fields = request.values
    logins = fields.get("logins", "").replace(",", " ").replace(";", " ").split()
    named = (people.find(session, login) for login in logins)
    match fields.get("change"):
        case "import":
            columns = {name: header for name in FIELDS if (header := fields.get(f"column_{name}", "").strip())}
            file = read_teams(data, columns, fields.get("encoding") or None, fields.get("prefix", "").strip())
            return team_import.match(session, slug, file)
        case "add":
            wanted = editing.in_one_team(session, slug, named, fields.get("name", ""))
        case "remove":
            wanted = editing.in_no_team(session, slug, named)
        case "copy":
            wanted = editing.as_in(session, slug, fields.get("source", ""))
        case "clear":
            wanted = editing.all_alone(session, slug)
        case _:
            raise Refused("Choose a change on the page of the teams.")
    return Matched(wanted)
