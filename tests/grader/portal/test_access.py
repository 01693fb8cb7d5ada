"""Every route, as everyone. A new route fails here until its line says who is let in."""

import base64
import re
from io import BytesIO

import pytest

from grader import appeals, clock, leaderboards
from grader.accounts.models import Role
from grader.playground import programs
from grader.playground.models import Program
from grader.settings import CourseSettings
from tests.support import builders, lab, teams
from tests.support.builders import SOURCE
from tests.support.similarity import add_similarity_rows
from worker.exercise.revision import find

ALL = {"stranger", "other student", "owner", "ta", "instructor"}
MEMBERS = ALL - {"stranger"}
STAFF = {"ta", "instructor"}
READERS = STAFF | {"owner"}

LAUNCHES = [
    f"{method} /lti/{path}" for method in ("GET", "POST") for path in ("login", "launch", "launch/<ticket>", "register")
]
# With one, they are tried in tests/grader/lti/.
NEED_AN_LMS = [
    *LAUNCHES,
    "POST /staff/lms/roster",
    "POST /staff/lms/roster/import",
    "POST /staff/lms/courses/<id:context_id>/untie",
    "POST /staff/lms/members/<id:member_id>/unlink",
    *(f"POST /staff/lms/requests/<id:request_id>/{step}" for step in ("confirm", "apart")),
    "GET /admin/lms",
    *(f"POST /admin/lms{path}" for path in ("", "/invitations", "/invitations/withdraw", "/keys")),
    *(f"POST /admin/lms/<id:platform_id>{path}" for path in ("", "/remove", "/deployments", "/deployments/remove")),
]

LET_IN = {
    "GET /static/<path:filename>": ALL,
    "GET /healthz": ALL,
    "GET /metrics": set(),
    "GET /login": ALL,
    "POST /login": ALL,
    "POST /logout": ALL,
    "GET /login/oidc": ALL,
    "GET /login/oidc/callback": set(),
    "GET /set-password/<secret>": ALL,
    "POST /set-password/<secret>": ALL,
    "GET /courses": MEMBERS,
    "GET /lti/jwks": ALL,
    "GET /lti/code": MEMBERS,
    "POST /lti/code": MEMBERS,
    "GET /staff/lms": STAFF,
    "GET /staff/lms/roster": STAFF,
    "POST /staff/lms/assignments": STAFF,
    **{line: set() for line in NEED_AN_LMS},
    "GET /admin": set(),
    "POST /admin/courses": set(),
    "POST /admin/instructors": set(),
    "POST /admin/links": set(),
    "POST /admin/archive/<slug>": set(),
    "GET /account": MEMBERS,
    "POST /account": MEMBERS,
    "POST /account/tokens/<id:token_id>/revoke": {"owner"},
    "GET /": MEMBERS,
    "GET /grades": MEMBERS,
    "GET /exercises/<slug>": MEMBERS,
    "GET /exercises/<slug>?from=1": READERS,
    "GET /exercises/<slug>?result=1": READERS,
    "POST /exercises/<slug>": MEMBERS,
    "GET /exercises/<slug>/files.zip": MEMBERS,
    "GET /submissions/<id:submission_id>": READERS,
    "GET /submissions/<id:submission_id>/state": READERS,
    "GET /submissions/<id:submission_id>/file": READERS,
    "GET /submissions/compare?old=1&new=1": READERS,
    "GET /submissions/compare?old=1&new=2": STAFF,
    "GET /submissions/compare?old=2&new=1": STAFF,
    "POST /submissions/<id:submission_id>/requests": {"owner"},
    "GET /submissions/<id:submission_id>/documents/<name>": READERS,
    "GET /exercises/<slug>/leaderboard": MEMBERS,
    "POST /exercises/<slug>/leaderboard": MEMBERS,
    "GET /exercises/<slug>/team": MEMBERS,
    "POST /exercises/<slug>/team/invitations": MEMBERS - STAFF,
    "POST /exercises/<slug>/team/invitations/<id:invitation_id>/cancel": {"owner"},
    "POST /exercises/<slug>/team/invitations/<id:invitation_id>/accept": {"owner"},
    "POST /exercises/<slug>/team/leave": {"owner"},
    "GET /playground": MEMBERS,
    "POST /playground": MEMBERS,
    "GET /playground/<id:program_id>": {"owner"},
    "GET /playground/<id:program_id>/state": {"owner"},
    "POST /playground/<id:program_id>": {"owner"},
    "POST /playground/<id:program_id>/delete": {"owner"},
    "GET /staff": STAFF,
    "GET /staff/exercises": STAFF,
    "POST /staff/exercises": {"instructor"},
    "GET /staff/exercises/<slug>": STAFF,
    "GET /staff/exercises/<slug>/findings/<code>": STAFF,
    "GET /staff/exercises/<slug>/sources.zip": STAFF,
    "POST /staff/exercises/<slug>/extensions": STAFF,
    "GET /staff/exercises/<slug>/rules": STAFF,
    "POST /staff/exercises/<slug>/rules": {"instructor"},
    "GET /staff/exercises/<slug>/files": STAFF,
    "POST /staff/exercises/<slug>/files": STAFF,
    "GET /staff/exercises/<slug>/teams": STAFF,
    "POST /staff/exercises/<slug>/teams": STAFF,
    "POST /staff/exercises/<slug>/teams/change": STAFF,
    "GET /staff/exercises/<slug>/teams.csv": STAFF,
    "GET /staff/gradebook": STAFF,
    "GET /staff/lms/grades": STAFF,
    "POST /staff/lms/grades/again": STAFF,
    "POST /staff/lms/grades/<id:user_id>/<slug>/again": STAFF,
    "POST /staff/lms/grades/pause": {"instructor"},
    "POST /staff/lms/grades/resume": {"instructor"},
    "GET /staff/grades/<form>.csv": STAFF,
    "GET /staff/students/<id:user_id>": STAFF,
    "POST /staff/students/<id:user_id>/<slug>/override": STAFF,
    "POST /staff/students/<id:user_id>/<slug>/extension": STAFF,
    "POST /staff/students/<id:user_id>/link": STAFF,
    "POST /staff/students/<id:user_id>/erase": {"instructor"},
    "GET /staff/inbox": STAFF,
    "POST /staff/submissions/<id:submission_id>/requests/<id:appeal_id>": STAFF,
    "POST /staff/submissions/<id:submission_id>/decision": STAFF,
    "POST /staff/submissions/<id:submission_id>/comments": STAFF,
    "POST /staff/submissions/<id:submission_id>/comments/<id:comment_id>/remove": STAFF,
    "GET /staff/marking": STAFF,
    "GET /staff/marking/<slug>": STAFF,
    "GET /staff/marking/<slug>/marks.csv": STAFF,
    "POST /staff/marking/<slug>/next": STAFF,
    "GET /staff/marking/<slug>/<id:submission_id>": STAFF,
    "POST /staff/marking/<slug>/release": STAFF,
    "POST /staff/marking/<slug>/<id:submission_id>": STAFF,
    "POST /staff/marking/<slug>/deductions/<id:deduction_id>": STAFF,
    "POST /staff/exercises/<slug>/timings": STAFF,
    "POST /staff/exercises/<slug>/leaderboard/<id:user_id>/remove": STAFF,
    "GET /staff/regrades": STAFF,
    "POST /staff/regrades": STAFF,
    "GET /staff/regrades/<id:regrade_id>": STAFF,
    "GET /staff/regrades/<id:regrade_id>/preview.csv": STAFF,
    "GET /staff/regrades/<id:regrade_id>/preview.json": STAFF,
    "POST /staff/regrades/<id:regrade_id>/<any(apply, undo, discard):step>": STAFF,
    "GET /staff/similarity": STAFF,
    "GET /staff/similarity/<slug>": STAFF,
    "GET /staff/similarity/<slug>/<id:a_id>/<id:b_id>": STAFF,
    "POST /staff/similarity/<slug>/<id:a_id>/<id:b_id>": STAFF,
    "POST /staff/similarity/<slug>/run": STAFF,
    "POST /staff/similarity/<slug>/files": STAFF,
    "POST /staff/similarity/<slug>/files/<id:file_id>/remove": STAFF,
    "GET /staff/roster": STAFF,
    "POST /staff/roster": STAFF,
    "POST /staff/roster/import": STAFF,
    "POST /staff/roster/links": STAFF,
    "GET /staff/queue": STAFF,
    "GET /staff/audit": STAFF,
    "GET /staff/settings": STAFF,
    "POST /staff/settings": {"instructor"},
    "POST /staff/roles": {"instructor"},
    "POST /staff/roles/<id:user_id>/remove": {"instructor"},
    "GET /api/v1/openapi.json": ALL,
    "GET /api/v1/exercises": MEMBERS,
    "GET /api/v1/exercises/<slug>": MEMBERS,
    "POST /api/v1/exercises/<slug>/submissions": MEMBERS,
    "POST /api/v1/exercises/<slug>/runs": MEMBERS,
    "GET /api/v1/submissions": MEMBERS,
    "GET /api/v1/submissions/<int(min=1, max=999999999):id>": READERS,
}
LAST = (
    "POST /staff/exercises/<slug>/rules",
    "POST /staff/roles/<id:user_id>/remove",
    "POST /staff/students/<id:user_id>/erase",
    "POST /account/tokens/<id:token_id>/revoke",
    "POST /login",
    "POST /set-password/<secret>",
    "POST /logout",
)
LATER = builders.NOON.replace(year=2199)
IN_PATHS = {
    "path:filename": "portal.css",
    "slug": "add",
    "form": "csv",
    "id:b_id": "2",
    "any(apply, undo, discard):step": "discard",
}
IN_THE_LAB = {"slug": "lab", "id:submission_id": "3", "name": "report.pdf"}
FIELDS = {
    **dict.fromkeys(["password", "again"], builders.PASSWORD),
    **dict.fromkeys(["message", "confirm", "text"], "ann"),
    **dict.fromkeys(["points", "line", "grace_days"], "1"),
    "login": "known",
    "role": "student",
    "time_zone": "UTC",
    "due": "2199-12-01",
    "counts": "best",
    "exercise": "add",
    "change": "open",
    "source": find("add").harness,
    "source:program": "int main() {}",
    "held": base64.b64encode(b"login\nann\n").decode(),
}
PRIVATE = "private words"


@pytest.fixture
def settings(restored_course, shared_provider):
    return CourseSettings(home=restored_course("sqlite").home, **shared_provider)


@pytest.fixture
def visitor(request, course, stranger, sign_in, ann, ta):
    """A browser, and the headers of a token. Submissions 1 and 3 and token 1 are ann's, and 2 is bob's."""
    bob, owners_token = builders.person(course, "bob"), builders.bearer(course, ann)
    builders.graded(course, ann, builders.report(verdict="needs-review", score=None), SOURCE + f"// {PRIVATE}".encode())
    builders.graded(course, bob, builders.report())
    builders.exercise_rules(course, due=LATER)
    builders.exercise_rules(course, "vecadd", team_size=2)
    for login in ("cy", "dan"):
        teams.invite(course, builders.person(course, login), ann, "vecadd")
    lab.publish(course, lab.SPEED + lab.MANUAL)
    lab.mark(course, ta, lab.send(course, ann, documents={"report.pdf": lab.pdf(PRIVATE)}), "No plot")
    with course.database.writing() as session:
        leaderboards.choose_name(session, ann, "Warp")
        add_similarity_rows(session, 1, 2)
        programs.create(session, ann, "Mine", Program(source=PRIVATE), builders.NOON)
    if request.param == "stranger":
        return stranger, {}
    others = {"other student": bob, "ta": ta, "instructor": builders.person(course, "prof", Role.INSTRUCTOR)}
    account = others.get(request.param, ann)
    return sign_in(account), owners_token if account is ann else builders.bearer(course, account)


def test_the_table_names_every_route(app):
    rules = app.url_map.iter_rules()
    paths = [(rule.rule.replace("/courses/<course>/", "/"), rule.methods) for rule in rules]
    routes = {f"{method} {path}" for path, methods in paths for method in methods - {"HEAD", "OPTIONS"}}
    assert routes == {line.partition("?")[0] for line in LET_IN}


def visit(course, browser, headers, line, *, with_form_token=True):
    method, path = line.split(" ", 1)
    values = IN_PATHS | (IN_THE_LAB if re.search("marking|documents|leaderboard", path) else {})
    if "/team" in path:
        values |= {"slug": "vecadd", "id:invitation_id": "2" if "accept" in path else "1"}
    if "<secret>" in path:
        values["secret"] = builders.link(course, builders.person(course, f"new-{method}"), clock.now())
    path = re.sub(r"<([^>]+)>", lambda match: values.get(match[1], "1"), path)
    data = {"file": (BytesIO(b"login\nann\n" if "roster" in path else SOURCE), "a.cu"), **FIELDS}
    if "roster" in path:
        del data["login"]  # There it would name a column.
    if "/teams" in path:
        data["change"] = "clear"
    if with_form_token:
        page = browser.get("/login", follow_redirects=True).text
        data["csrf_token"] = re.search(r'name="csrf_token" value="([^"]+)"', page)[1]
    sent = {"data": data} if method == "POST" else {}
    return browser.open(path, method=method, headers=headers if "/api/" in path else {}, **sent)


@pytest.mark.parametrize(("visitor", "who"), [(who, who) for who in sorted(ALL)], indirect=["visitor"])
def test_who_is_let_in(course, visitor, ann, who):
    builders.set_password(course, builders.person(course, "known"))
    wrong = []
    for line in sorted(LET_IN, key=lambda line: LAST.index(line) if line in LAST else -1):
        if "appeal_id" in line and who != "owner":
            with course.database.writing() as session:
                appeals.ask(session, ann, 1, PRIVATE, clock.now())
        answer = visit(course, *visitor, line)
        is_let_in = answer.status_code < 400 and not (answer.location or "").startswith("/login?")
        leaks = who not in READERS and PRIVATE.encode() in answer.data
        if is_let_in != (who in LET_IN[line]) or answer.status_code >= 500 or leaks:
            wrong.append((line, answer.status_code))
    assert wrong == []


@pytest.mark.parametrize("visitor", ["owner", "ta"], indirect=True)
def test_no_form_works_without_its_token(course, visitor):
    forms = [line for line in LET_IN if line.startswith("POST") and "/api/" not in line and line not in LAUNCHES]
    answers = {line: visit(course, *visitor, line, with_form_token=False).status_code for line in forms}
    assert answers == dict.fromkeys(forms, 400)
