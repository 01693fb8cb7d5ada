"""No LMS gets into an account that exists, unless its owner or the staff say so."""

import re

import pytest

from grader import administration, clock
from grader.accounts.models import Role
from grader.errors import Refused
from tests.support import builders
from tests.support.courses import make_administrator
from tests.support.html_forms import form_in, forms_in
from tests.support.lms_course import other_course, signed_in_as, step, words

ASKED = "Do you have an account already?"


@pytest.fixture
def imported(site):
    builders.enrol(site.course, "login,name,email,student_id\nalee,Ann Lee,ann@example.edu,S1\n")
    return site


def form_ending(browser, ending):
    return next(each for each in forms_in(browser.get("/staff/lms")) if each.action.endswith(ending))


def test_nothing_that_the_lms_says_opens_an_account(imported):
    claims = [
        {"email": "ann@example.edu"},
        {"email": "ANN@Example.edu"},
        {"login": "alee"},
        {"sourced_id": "S1"},
        {"email": "ann@example.edu", "login": "alee", "sourced_id": "S1"},
    ]
    for details in claims:
        page = imported.open(imported.enrol("Mal Lory", **details))
        assert ASKED in words(page), details
        assert "alee" not in words(page).replace("(alee", "")
        assert ASKED in words(page.browser.post(page.request.path, data={"step": "new"}))
        assert signed_in_as(page.browser) is None
    assert set(imported.people()) == {"prof", "alee"}


@pytest.mark.exhaustive
def test_nor_does_being_signed_in_to_it(imported, sign_in):
    browser = sign_in(imported.people()["alee"].account)
    mal = imported.enrol("Mal Lory", email="ann@example.edu")
    assert ASKED in words(imported.open(mal, browser))
    assert imported.person(mal) is None


@pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)
def test_the_owner_links_it_with_a_code(imported, sign_in):
    own = sign_in(imported.people()["alee"].account)
    code = re.search(r'id="secret"[^>]* value="([^"]+)"', form_in(own.get("/lti/code"), "/lti/code").send(own).text)[1]
    page = imported.open(ann := imported.enrol("Annie Lee", "Instructor", email="ann@example.edu"))
    assert "code is wrong" in words(step(page, "link", code="x"))
    page.browser.post(page.request.path, data={"step": "link", "code": code})  # The first of two clicks.
    assert step(page, "link", code=code).request.path == "/exercises/add"
    assert signed_in_as(imported.open(ann).browser) == "alee"
    assert (imported.person(ann).name, imported.person(ann).role) == ("Ann Lee", Role.STUDENT)
    assert "same person" not in words(imported.open(imported.teacher).browser.get("/staff/lms"))


@pytest.mark.exhaustive
def test_a_code_works_once_and_not_for_long(imported, wait):
    pages = [imported.open(imported.enrol(name, email="ann@example.edu")) for name in ("Ann Lee", "Mal Lory")]
    late = imported.code_of("alee")
    wait(minutes=11)
    assert "has expired" in words(step(pages[0], "link", code=late))
    step(pages[0], "link", code=(code := imported.code_of("alee")))
    for lent, message in ((code, "has been used"), (imported.code_of("alee"), "linked to another user")):
        builders.enrol(imported.course, "login,name\nmal,Mal Lory\n", drop_missing=False)
        assert message in words(step(pages[1], "link", code=lent))
    assert signed_in_as(pages[1].browser) is None


@pytest.mark.exhaustive
def test_the_staff_confirm_it_and_can_take_it_back(imported, staff):
    imported.open(ann := imported.enrol("Ann Lee"))
    assert "Ann Lee (ann@example.edu) in Parallel programming may be Ann Lee" in words(staff.get("/staff/lms"))
    form_ending(staff, "/confirm").send(staff)
    browser = imported.open(ann).browser
    assert signed_in_as(browser) == "alee"
    form_ending(staff, "/unlink").send(staff)
    assert signed_in_as(browser) is None
    assert ASKED in words(imported.open(ann))


@pytest.mark.exhaustive
def test_or_say_that_it_is_someone_else_who_does_not_get_the_email(imported, staff):
    imported.open(mal := imported.enrol("Mal Lory", email="ann@example.edu"))
    form_ending(staff, "/apart").send(staff)
    assert signed_in_as(imported.open(mal).browser).startswith("mal+")
    assert imported.person(mal).email == ""


def test_the_staff_cannot_hand_over_more_than_a_students_place(imported, staff):
    make_administrator(imported.course, "alee")
    imported.open(imported.enrol("Mal Lory", email="ann@example.edu"))
    imported.open(imported.enrol("Tim Ray", login="ta"))
    page = staff.get("/staff/lms")
    assert "Same person" not in words(page)
    for apart in [each for each in forms_in(page) if each.action.endswith("/apart")]:
        answer = staff.post(apart.action.replace("apart", "confirm"), data=apart.fields)
        assert "only its owner can link it" in words(answer)
        assert answer.status_code == 403


@pytest.mark.parametrize("way", ["/confirm", "/roster/import"])
@pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)
@pytest.mark.exhaustive
def test_a_link_that_the_staff_made_does_not_become_an_administrators(imported, staff, way):
    imported.open(accomplice := imported.enrol("Ann Lee"))
    page = staff.get("/staff/lms") if way == "/confirm" else form_ending(staff, "/roster").send(staff)
    next(each for each in forms_in(page) if each.action.endswith(way)).send(staff)
    browser, code = imported.open(accomplice).browser, imported.code_of("alee")
    assert signed_in_as(browser) == "alee"
    with imported.course.installation.database.writing() as session:
        administration.add_administrator(session, "alee", clock.now())
    assert signed_in_as(browser) is None
    assert "code is wrong" in words(step(imported.open(accomplice), "link", code=code))
    assert imported.person(imported.teacher).login == "prof"


@pytest.mark.exhaustive
def test_an_account_of_another_course_is_offered_and_not_taken(site):
    builders.person(other_course(site.course, "spring"), "ann")
    assert signed_in_as(step(site.open(site.enrol("Ann Other")), "new").browser).startswith("ann+")
    page = site.open(real := site.enrol("Ann Lee", email="lee@example.edu"))
    assert step(page, "link", code=site.code_of("ann")).request.path == "/exercises/add"
    assert site.person(real).login == "ann"


@pytest.mark.exhaustive
def test_a_name_is_enough_to_ask_where_the_roster_had_no_emails(site):
    builders.enrol(site.course, 'login,name\nx17,"Lee, Ann"\n')
    site.tool.custom = {}
    launch = site.lms.launch(site.link, site.enrol("Ann Lee"))
    launch.claims.pop("https://purl.imsglobal.org/spec/lti/claim/ext")
    assert ASKED in words(site.send(launch))


@pytest.mark.exhaustive
def test_an_account_from_the_lms_is_not_the_one_that_a_login_later_names(site):
    browser = site.open(site.enrol("Mal Lory", login="dean", email="dean@example.edu")).browser
    for login in ("dean", "dean@example.edu"):
        builders.person(site.course, login, Role.INSTRUCTOR)
    assert browser.get("/staff").status_code == 403


@pytest.mark.exhaustive
def test_untying_ends_sign_ins_and_keeps_the_people(site):
    site.open(ann := site.enrol("Ann Lee"))
    prof = site.open(site.teacher).browser
    form_ending(prof, "/untie").send(prof)
    assert "not connected" in words(site.open(ann))
    assert len(site.people()) == 2


def test_a_file_that_is_imported_later_gives_no_login_for_an_email_alone(site):
    site.open(mal := site.enrol("Mal Lory", email="dean@example.edu"))
    site.open(ann := site.enrol("Ann Lee"))
    with pytest.raises(Refused, match="rows have errors"):
        builders.enrol(site.course, "login,name,email\ndean,Dean Smith,dean@example.edu\n")
    builders.enrol(site.course, "login,name,email\nalee,Ann B. Lee,ann@example.edu\n", drop_missing=False)
    assert site.person(mal).login.startswith("mal+")
    assert signed_in_as(site.open(ann).browser) == "alee"
