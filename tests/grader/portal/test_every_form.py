"""Every form: sent twice, sent from an older tab, and sent with a mistake. A new one fails here until it has a line."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from io import BytesIO
from threading import Barrier

import pytest
from sqlalchemy import select

from grader import administration, appeals, comments, leaderboards
from grader.accounts.models import Role
from grader.grades import manual
from grader.playground import programs
from grader.playground.models import Program
from grader.portal.app import TEMPLATES
from grader.regrades import service
from grader.storage.columns import Base
from tests.support import builders, lab
from tests.support.builders import BY_STAFF, NOON, scoring
from tests.support.figures import RENEWED_BY_A_VIEW
from tests.support.html_forms import form_in
from tests.support.similarity import add_similarity_rows
from worker.model.timing import Compared


@dataclass(frozen=True)
class Case:
    page: str
    action: str
    typed: dict = field(default_factory=dict)
    rival: dict | None = None
    """What someone else saves first, for a form that shows a version."""
    mistake: dict | None = None
    why_no_version: str = ""
    """For a form that changes or deletes a row all the same."""


ANN, ADD = "/staff/students/1", "/staff/exercises/add"
LAB, BOARD = "/staff/marking/lab", "/exercises/lab/leaderboard"
SIMILAR = "/staff/similarity/add"
STATEMENT = "source:statement.md"
CASES = {
    "admin.create_course": Case("/admin", "/admin/courses", {"slug": "spring"}, mistake={"slug": "Next term"}),
    "admin.name_instructor": Case("/admin", "/admin/instructors", {"login": "new"}, mistake={"login": "no login"}),
    "admin.archive": Case("/admin", "/admin/archive/main", why_no_version="It names the state that it asks for"),
    "admin.link": Case("/admin", "/admin/links", {"owner": "ann"}, mistake={"owner": "nobody"}),
    "tokens.make": Case("/account", "/account", {"label": "laptop"}, mistake={"label": "x" * 65}),
    "tokens.revoke": Case("/account", "/account/tokens/1/revoke", why_no_version="A token never changes"),
    "submissions.appeal": Case(
        "/submissions/3", "/submissions/3/requests", {"message": "Why?"}, mistake={"message": " "}
    ),
    "inbox.answer": Case(
        "/submissions/1",
        "/staff/submissions/1/requests/1",
        {"message": "Because."},
        mistake={"message": "x" * 5001},
        why_no_version="A request takes one answer",
    ),
    "inbox.decide": Case(
        "/submissions/1",
        "/staff/submissions/1/decision",
        {"points": "30", "message": "Half right."},
        rival={"points": "90", "message": "Nearly right."},
        mistake={"points": "101"},
    ),
    "inbox.comment": Case(
        "/submissions/1", "/staff/submissions/1/comments", {"line": "2", "message": "Here."}, mistake={"line": "99"}
    ),
    "inbox.remove_comment": Case("/submissions/1", "/staff/submissions/1/comments/1/remove"),
    "students.override": Case(
        ANN,
        f"{ANN}/add/override",
        {"points": "40", "message": "Copied."},
        rival={"points": "85", "message": "Cleared."},
        mistake={"points": "many"},
    ),
    "students.override, to remove it": Case(ANN, f"{ANN}/add/override", {"lift": ""}, rival={"points": "85"}),
    "students.extend": Case(
        ANN,
        f"{ANN}/add/extension",
        {"due": "2199-03-05T10:00"},
        rival={"due": "2199-03-09T10:00"},
        mistake={"due": "1999-01-01T10:00"},
    ),
    "students.link": Case(ANN, f"{ANN}/link"),
    "students.erase": Case(
        ANN, f"{ANN}/erase", {"confirm": "ann"}, mistake={"confirm": "bob"}, why_no_version="The login is typed"
    ),
    "settings.save": Case(
        "/staff/settings",
        "/staff/settings",
        {"grace_days": "3"},
        rival={"time_zone": "Europe/Berlin"},
        mistake={"grace_days": "400"},
    ),
    "settings.set_role": Case(
        "/staff/settings",
        "/staff/roles",
        {"login": "ta", "role": "student"},
        rival={"login": "ta", "role": "instructor"},
        mistake={"login": "no login"},
    ),
    "settings.remove_member": Case("/staff/settings", "/staff/roles/2/remove"),
    "settings.save_rules": Case(
        f"{ADD}/rules",
        f"{ADD}/rules",
        {"attempts": "5"},
        rival={"due": "2199-03-02T12:00"},
        mistake={"closes": "2030-01-01T00:00"},
    ),
    "settings.publish": Case(
        f"{ADD}/files",
        f"{ADD}/files",
        {STATEMENT: "Mine."},
        rival={STATEMENT: "Theirs."},
        mistake={"source:exercise.toml": "title ="},
    ),
    "dashboard.extend": Case(
        ADD,
        f"{ADD}/extensions",
        {"message": "ann", "due": "2199-03-15T10:00"},
        mistake={"message": "nobody"},
    ),
    "catalogue.change": Case(
        "/staff/exercises",
        "/staff/exercises",
        {"exercise": "add", "change": "practice"},
        rival={"exercise": "add", "change": "hide"},
        mistake={"change": ""},
    ),
    "regrades.start": Case("/staff/regrades", "/staff/regrades", {"students": "ann"}, mistake={"students": "nobody"}),
    "regrades.take, to apply": Case(
        "/staff/regrades/2", "/staff/regrades/2/apply", {"message": "Fixed."}, mistake={"message": "x" * 5001}
    ),
    "regrades.take, to undo": Case("/staff/regrades/1", "/staff/regrades/1/undo", why_no_version="It has one stage"),
    "regrades.take, to discard": Case(
        "/staff/regrades/3", "/staff/regrades/3/discard", why_no_version="It has one stage"
    ),
    "leaderboards.choose_name": Case(BOARD, BOARD, {"name": "Lane 0"}, mistake={"name": "Warp"}),
    "marking.take_next": Case(LAB, f"{LAB}/next"),
    "marking.save": Case(
        f"{LAB}/5",
        f"{LAB}/5",
        {"other-0": "2", "message-0": "Too short."},
        rival={"message-1": "Neat."},
        mistake={"other-0": "16"},
    ),
    "marking.release": Case(LAB, f"{LAB}/release"),
    "marking.change_deduction": Case(
        LAB, f"{LAB}/deductions/1", {"points": "3"}, rival={"text": "No graph"}, mistake={"points": "16"}
    ),
    "speed.time_again": Case("/staff/exercises/lab", "/staff/exercises/lab/timings"),
    "speed.remove_name": Case(BOARD, "/staff/exercises/lab/leaderboard/1/remove"),
    "playground.create": Case("/playground", "/playground", {"source:program": "int x;"}, mistake={"flags": "-I/"}),
    # The playground's rivals are one person's two tabs, in tests/grader/playground/test_pages.py.
    "playground.save": Case("/playground/1", "/playground/1", {"source:program": "int y;"}, mistake={"arguments": "'"}),
    "playground.delete": Case("/playground/1", "/playground/1/delete"),
    "similarity.start": Case(SIMILAR, f"{SIMILAR}/run", why_no_version="A run overwrites only what a run made"),
    "similarity.remove_file": Case(SIMILAR, f"{SIMILAR}/files/1/remove", why_no_version="A file never changes"),
    "similarity.review": Case(
        f"{SIMILAR}/1/2",
        f"{SIMILAR}/1/2",
        {"message": "They sat together."},
        rival={"message": "Ask both.", "dismissed": "on"},
        mistake={"message": "x" * 5001},
    ),
    "roster.confirm": Case("/staff/roster", "/staff/roster/import"),
    "roster.links": Case("/staff/roster", "/staff/roster/links"),
}
# The first three are in test_forms.py, Submit has rules of its own, and a roster's preview changes nothing.
APART = {"accounts.sign_in", "accounts.sign_out", "accounts.set_password", "exercises.send", "roster.index"}
# Instructors join no team, and each change by staff follows a preview. These are in tests/grader/teams/test_pages.py.
APART |= {"teams.invite", "teams.accept", "teams.cancel", "teams.leave", "class_teams.index", "class_teams.confirm"}
# These need an LMS, and are in tests/grader/grade_return/test_staff.py.
APART |= {f"grade_return.{name}" for name in ("send_again", "send_one_again", "pause", "resume")}
APART |= {"similarity.add_files"}  # It takes files, and is in tests/grader/similarity/test_pages.py.
APART_TEMPLATES = [
    "accounts/password",
    "accounts/sign_in",
    "base",
    "exercises/show",
    "exercises/signed_out",
    *(f"lti/{name}" for name in ("course", "link", "parts", "pick", "register", "return", "tie")),
    "parts",
    "staff/roster",
    "staff/teams",
]

on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def each_case(having="page"):
    chosen = [
        pytest.param(case, id=name, marks=[pytest.mark.slow] * (STATEMENT in case.typed))  # Publishing grades files.
        for name, case in CASES.items()
        if getattr(case, having)
    ]
    return pytest.mark.parametrize("case", chosen)


@pytest.fixture
def tabs(course, ann, ta, sign_in):
    """The browsers of two instructors, in a course with something for every form to act on."""
    prof, other = (builders.person(course, login, Role.INSTRUCTOR) for login in ("prof", "other"))
    bob = builders.person(course, "bob")
    builders.bearer(course, prof)
    builders.exercise_rules(course, due=NOON.replace(year=2199))
    builders.graded(course, ann, builders.report(verdict="needs-review", score=None))
    builders.graded(course, bob, scoring(30))
    builders.graded(course, prof, scoring(30))
    lab.publish(course, lab.SPEED + lab.MANUAL)
    lab.mark(course, ta, lab.send(course, ann), "No plot")
    lab.send(course, bob)
    for outcome in (1.5, *[Compared(note="The card failed.")] * 3):
        lab.time_next(course, outcome)
    builders.regraded(course, [scoring(60)], logins=["bob"])
    with course.database.writing() as session:
        administration.add_administrator(session, prof.login, NOON)
        service.apply(session, BY_STAFF, 1, never_lower=False)
        manual.override(session, BY_STAFF, ann, "add", 50, "For now.")
        leaderboards.choose_name(session, ann, "Warp")
        programs.create(session, prof, "Mine", Program(source="int main() {}"), NOON)
        add_similarity_rows(session, 1, 2)
        comments.write(session, ta, 1, 1, "Look here.", NOON)
        appeals.ask(session, ann, 1, "Please look.", NOON)
    builders.regraded(course, [scoring(90)], logins=["bob"])
    builders.regraded(course, logins=["prof"])
    return sign_in(prof), sign_in(other)


def opened(browser, case):
    page = browser.get(case.page)
    if case.action == "/staff/roster/import":
        page = form_in(page, case.page).send(browser, file=(BytesIO(b"login,name\nann,Ann\ncy,Cy\n"), "roster.csv"))
    return form_in(page, case.action)


def rows(course):
    with course.database.reading() as session:
        tables = (each for name, each in Base.metadata.tables.items() if name not in {"form_sends", *RENEWED_BY_A_VIEW})
        return {(table.name, repr(row)) for table in tables for row in session.execute(select(table))}


def without_buttons(typed):
    return {name: value for name, value in typed.items() if name not in ("lift", "change")}


def kept(form, typed):
    return {name: form[name] for name in without_buttons(typed)}


def gist(answer):
    """Where it leads, the secret that it shows, or the file that it is."""
    if answer.mimetype == "text/html" and not answer.location:
        return answer.status_code, re.findall(r'id="secret"[^>]* value="([^"]+)"', answer.text)
    return answer.status_code, answer.location or answer.data


def at_once(app, sends):
    """Each is a browser, a form and what is typed. A test client serves one thread, so each gets a copy."""
    start = Barrier(len(sends))

    def send(browser, form, typed):
        copy = app.test_client()
        copy.set_cookie("warpgrade_session", browser.get_cookie("warpgrade_session").value)
        start.wait()
        return form.send(copy, **typed)

    with ThreadPoolExecutor(len(sends)) as pool:
        return list(pool.map(send, *zip(*sends, strict=True)))


@on_sqlite
def test_every_form_has_a_line_and_goes_through_the_one_decorator(app):
    posted = {rule.endpoint for rule in app.url_map.iter_rules() if "POST" in rule.methods and "/api/" not in rule.rule}
    posted = {name for name in posted if not name.startswith("lti")}  # They need an LMS: tests/grader/lti/.
    assert posted - APART == {name.partition(",")[0] for name in CASES}
    assert [name for name in posted - APART if not hasattr(app.view_functions[name], "form_page")] == []


def test_every_form_is_drawn_by_the_one_macro():
    by_hand = [path for path in TEMPLATES.glob("**/*.html") if 'method="post"' in path.read_text()]
    assert sorted(str(path.relative_to(TEMPLATES).with_suffix("")) for path in by_hand) == APART_TEMPLATES


@pytest.mark.exhaustive
@on_sqlite
@each_case()
def test_a_second_send_changes_nothing_and_gets_the_same_answer(course, tabs, case):
    browser, before = tabs[0], rows(course)
    form = opened(browser, case)
    first, after = form.send(browser, **case.typed), rows(course)
    assert first.status_code in (200, 303)
    assert after != before
    assert gist(form.send(browser, **case.typed)) == gist(first)
    assert rows(course) == after
    if before - after:
        assert "seen" in form.fields or case.why_no_version, "It overwrites rows, so it must show a version"


@pytest.mark.exhaustive
@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
@each_case()
def test_two_sends_at_once_act_once(app, course, tabs, case):
    form, before = opened(tabs[0], case), rows(course)
    first, second = at_once(app, [(tabs[0], form, case.typed)] * 2)
    assert first.status_code in (200, 303)
    assert gist(second) == gist(first)
    added = [table for table, row in rows(course) - before if "(erased)" not in row]
    for table in ("audit", "comments", "api_tokens", "appeals", "regrades", "programs", "program_runs"):
        assert added.count(table) <= 1, table


@on_sqlite
@each_case("rival")
def test_an_older_tab_is_told_who_changed_what_keeps_its_text_and_can_go_on(course, tabs, case):
    mine, theirs = tabs
    form = opened(mine, case)
    assert opened(theirs, case).send(theirs, **case.rival).status_code == 303
    saved = rows(course)
    answer = form.send(mine, **case.typed)
    assert answer.status_code == 409
    assert rows(course) == saved
    back = form_in(answer, case.action)
    assert re.search(r"other, \w+ \d+ \w+ \d{4}.*Do you still want your change\?", back.alert)
    assert kept(back, case.typed) == without_buttons(case.typed)
    assert back.send(mine, **case.typed).status_code == 303
    assert rows(course) != saved


@pytest.mark.exhaustive
@each_case("rival")
def test_of_two_who_edit_at_once_one_saves_and_the_other_is_asked(app, tabs, case):
    sends = [(tab, opened(tab, case), typed) for tab, typed in zip(tabs, (case.typed, case.rival), strict=True)]
    assert sorted(answer.status_code for answer in at_once(app, sends)) == [303, 409]


@pytest.mark.exhaustive
@on_sqlite
@each_case("mistake")
def test_a_mistake_leads_back_to_the_form_with_the_error_and_what_was_typed(course, tabs, case):
    browser, typed, before = tabs[0], case.typed | case.mistake, rows(course)
    form = opened(browser, case)
    answer = form.send(browser, **typed)
    back = form_in(answer, case.action)
    assert answer.status_code in (404, 422)
    assert kept(back, typed) == without_buttons(typed)
    assert len(back.alert) > 10
    assert rows(course) == before
