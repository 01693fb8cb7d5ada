"""The students' page and the staff's, as a browser uses them; and the API."""

from io import BytesIO

import pytest

from grader.grades import manual
from grader.roster.erasure import erase
from tests.support import builders, teams
from tests.support.builders import BY_STAFF, scoring, words
from tests.support.html_forms import form_in, forms_in

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
TEAM, STAFF = "/exercises/add/team", "/staff/exercises/add/teams"


def asking(browser, change, **typed):
    return next(each for each in forms_in(browser.get(STAFF)) if each["change"] == change).send(browser, **typed)


def twice(browser, form, **typed):
    first, second = form.send(browser, **typed), form.send(browser, **typed)
    assert (first.status_code, second.status_code, second.location) == (303, 303, first.location)


def test_students_invite_accept_and_leave_and_a_second_click_does_nothing(course, people, sign_in):
    ann, bob, cy = map(sign_in, people[:3])
    invite = form_in(ann.get(TEAM), f"{TEAM}/invitations")
    refused = form_in(invite.send(ann, login="<b>bo"), invite.action)
    assert (refused["login"], "No student" in refused.alert) == ("<b>bo", True)
    twice(ann, invite, login="bob")
    twice(ann, invite, login="cy")
    assert "You are invited to a team" in words(bob.get("/"))
    twice(bob, form_in(bob.get(TEAM), f"{TEAM}/invitations/1/accept"))
    twice(cy, form_in(cy.get(TEAM), f"{TEAM}/invitations/2/cancel"))
    assert "With bob" in words(ann.get("/exercises/add"))
    assert "invited" not in words(cy.get("/"))
    twice(bob, form_in(bob.get(TEAM), f"{TEAM}/leave"))
    assert teams.listed(course) == {}


@pytest.mark.exhaustive
def test_an_older_tab_accepts_no_team_that_it_did_not_show(course, people, sign_in):
    ann, bob, cy, _ = people
    teams.invite(course, ann, bob)
    browser = sign_in(bob)
    accept = form_in(browser.get(TEAM), f"{TEAM}/invitations/1/accept")
    teams.form(course, ann, cy)
    answer = accept.send(browser)
    assert answer.status_code == 409
    assert "Members: ann, cy" in form_in(answer, accept.action).alert
    assert form_in(answer, accept.action).send(browser).status_code == 303
    assert teams.listed(course) == {"Team 1": ["ann", "bob", "cy"]}


def test_a_member_sees_their_own_grade_and_nothing_of_a_teammates(course, people, sign_in):
    ann, bob, *_ = people
    teams.form(course, ann, bob)
    number = builders.graded(course, ann, scoring(60))
    with course.database.writing() as session:
        manual.override(session, BY_STAFF, ann, "add", 17, "A private matter.")
    browser, token = sign_in(bob), builders.bearer(course, bob)
    for path in (f"/submissions/{number}", "/exercises/add", "/grades", "/"):
        page = words(browser.get(path))
        assert "60 / 100" in page
        assert "private matter" not in page
        assert "17 / 100" not in page
    assert "Received from ann, for ann and bob," in words(browser.get(f"/submissions/{number}"))
    exercise = browser.get("/api/v1/exercises/add", headers=token).json
    assert [exercise[name] for name in ("team", "team_size", "attempts_used")] == [["ann", "bob"], 3, 1]
    assert exercise["grade"]["points"] == 60
    assert "It is also the submission of ann." in exercise["costs"]
    assert [each["sender"] for each in browser.get("/api/v1/submissions", headers=token).json] == ["ann"]


@pytest.mark.exhaustive
def test_every_page_shows_work_whose_sender_is_erased(course, people, sign_in, staff):
    ann, bob, *_ = people
    teams.form(course, ann, bob)
    first = builders.graded(course, bob, builders.failing_report())
    second = builders.graded(course, bob, builders.report(verdict="needs-review", score=None))
    erase(course.database, BY_STAFF, bob)
    regrade = builders.regraded(course, [scoring(10), scoring(20)])
    own = [f"/submissions/{first}", f"/submissions/compare?old={first}&new={second}", "/exercises/add", "/grades", TEAM]
    theirs = ["", "/inbox", "/gradebook", "/exercises/add", f"/students/{ann.id}", f"/regrades/{regrade}", "/audit"]
    browser = sign_in(ann)
    for page in (*map(browser.get, own), *map(staff.get, [*own, *(f"/staff{path}" for path in theirs)])):
        assert page.status_code == 200
        assert "bob" not in words(page).split()
    assert f"/submissions/{first}" in staff.get("/staff/exercises/add/findings/data-race").text
    decision = form_in(staff.get(f"/submissions/{second}"), f"/staff/submissions/{second}/decision")
    assert decision.send(staff, points="70", message="Fine.").status_code == 303
    assert builders.grade(course, ann).points == 70


@pytest.mark.exhaustive
def test_staff_preview_and_import_a_file_and_its_export_changes_nothing(course, people, staff):
    bad = asking(staff, "import", file=(BytesIO(b"login,team\nann,A\nnobody,A\n"), "teams.csv"))
    assert (bad.status_code, "'nobody' is not in this course" in words(bad)) == (422, True)
    good = asking(staff, "import", file=(BytesIO(b"login,team\nann,=A<b>\nbob,=a<b>\nta,=A<b>\n"), "teams.csv"))
    assert "ta is on the staff." in words(good)
    assert teams.listed(course) == {}
    twice(staff, form_in(good, f"{STAFF}/change"))
    assert teams.listed(course) == {"=A<b>": ["ann", "bob"]}
    exported = staff.get(f"{STAFF}.csv").data
    assert b"'=A<b>,ann" in exported
    assert "No change." in words(asking(staff, "import", file=(BytesIO(exported), "teams.csv")))


@pytest.mark.exhaustive
def test_a_preview_from_before_a_submission_is_shown_again(course, people, staff):
    ann, bob, *_ = people
    confirm = form_in(asking(staff, "add", logins="ann, bob"), f"{STAFF}/change")
    number = builders.submission(course, ann)
    answer = confirm.send(staff)
    assert (answer.status_code, teams.listed(course)) == (409, {})
    assert "come to share 1 earlier submission" in words(answer)
    assert form_in(answer, confirm.action).send(staff).status_code == 303
    assert teams.history(course, bob) == [number]
    preview = staff.get(f"{STAFF}?change=remove&logins=bob")
    other = next(each for each in forms_in(preview) if each["change"] == "remove" and each.action == STAFF)
    assert form_in(other.send(staff, separate=""), confirm.action).send(staff).status_code == 303
    assert teams.history(course, bob) == []
