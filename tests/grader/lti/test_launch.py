"""A good launch: tying a course, signing in, enrolling, and what it stores of its link."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, update

from grader import audit, clock
from grader.accounts import roles
from grader.accounts.models import Enrolment, Role
from grader.lti import contexts, links
from grader.lti.messages import role_of
from grader.lti.models import Member
from grader.roster.erasure import erase
from grader.storage.columns import StoredCourse
from tests.support import builders
from tests.support.builders import BY_STAFF
from tests.support.html_forms import form_in
from tests.support.lms_course import LmsCourse, other_course, signed_in_as, step, words
from tests.support.lms_platform import Moodle
from tests.support.lms_platform.records import CLAIM, MEMBERSHIP

both = pytest.mark.parametrize("lms", ["canvas", "moodle"], indirect=True)
on_both_databases = pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)


def stored_links(course):
    with course.database.reading() as session:
        return [(link.exercise.slug, link.title, link.line_item_url) for link in links.of_course(session)]


@both
def test_a_student_is_signed_in_enrolled_and_shown_the_exercise(site):
    ann = site.enrol("Ann Lee", sourced_id="S1")
    page = site.open(ann)
    assert page.request.path == "/exercises/add"
    person = site.person(ann)
    assert re.fullmatch(r"ann\+[0-9a-f]{4}", person.login)
    assert signed_in_as(page.browser) == person.login
    assert (person.role, person.name, person.email, person.student_id) == ("student", "Ann Lee", ann.email, "S1")
    assert stored_links(site.course) == [("add", "First steps", site.lms.line_item_url(site.link.line_item))]
    ann.name, ann.email = "Ann Park", "park@example.edu"
    assert signed_in_as(site.open(ann).browser) == person.login
    assert (site.person(ann).name, site.person(ann).email) == ("Ann Park", "park@example.edu")


@pytest.mark.parametrize(
    ("named", "role"),
    [
        (["#Learner"], Role.STUDENT),
        (["#Instructor"], Role.INSTRUCTOR),
        (["#Administrator"], Role.INSTRUCTOR),
        (["#Instructor", "/Instructor#TeachingAssistant"], Role.TA),
        (["#Learner", "/Instructor#TeachingAssistant"], Role.STUDENT),
        (["#Mentor"], None),
        (["#ContentDeveloper"], None),
    ],
)
def test_roles(named, role):
    outside = [
        f"http://purl.imsglobal.org/vocab/lis/v2/{each}"
        for each in ("institution/person#Instructor", "system/person#Administrator")
    ]
    assert role_of([*outside, *(MEMBERSHIP + each for each in named)]) is role


@pytest.mark.parametrize("lms", ["canvas"], indirect=True)
@pytest.mark.exhaustive
def test_a_role_follows_the_lms_until_our_staff_set_it(site):
    def launched_as(role):
        site.theirs.enrol(tom, role)
        site.open(tom)
        return site.person(tom).role

    tom = site.enrol("Tom Ray")
    assert launched_as("TeachingAssistant") is Role.TA
    assert launched_as("Learner") is Role.STUDENT
    assert launched_as("Instructor") is Role.INSTRUCTOR
    with site.course.database.writing() as session:
        roles.change(session, BY_STAFF, site.person(tom).account, Role.TA)
    assert launched_as("Instructor") is Role.TA
    assert launched_as("Learner") is Role.TA


@pytest.mark.exhaustive
def test_an_instructor_who_tries_the_students_view_stays_one(site):
    site.theirs.enrol(site.teacher, "Learner")
    site.open(site.teacher)
    assert site.people()["prof"].role is Role.INSTRUCTOR


@pytest.mark.exhaustive
def test_someone_removed_here_stays_out(site):
    site.open(ann := site.enrol("Ann Lee"))
    with site.course.database.writing() as session:
        roles.remove(session, BY_STAFF, site.person(ann).account)
    page = site.open(ann)
    assert "no longer in this course" in words(page)
    assert signed_in_as(page.browser) is None
    assert site.person(ann).enrolment is Enrolment.REMOVED


@on_both_databases
@pytest.mark.exhaustive
def test_odd_names_stay_text_and_no_name_is_needed(site):
    odd = site.enrol("<b>Zoë</b>\0\nO'Neil", email=None, login="Ž ü")
    site.open(odd)
    assert site.person(odd).name == "<b>Zoë</b> O'Neil"
    assert "<b>Zo" not in site.open(site.teacher).browser.get("/staff/lms").text
    site.tool.shares_name, site.tool.shares_email, site.tool.custom = False, False, {"username": "$Unknown.variable"}
    launch = site.lms.launch(site.link, hidden := site.enrol("Hal Hidden"))
    launch.claims[CLAIM + "ext"] = []
    assert site.send(launch).request.path == "/exercises/add"
    assert site.person(hidden).login.startswith("user+")


@on_both_databases
@pytest.mark.exhaustive
def test_launches_at_one_moment_make_one_account(site):
    ann = site.enrol("Ann Lee")
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(site.open, [ann] * 4))
    assert {signed_in_as(page.browser) for page in pages} == {site.person(ann).login}
    assert len(site.people()) == 2


@pytest.mark.exhaustive
def test_a_second_launch_spoils_no_form_in_the_first_tab(site):
    browser = site.open(ann := site.enrol("Ann Lee")).browser
    form = form_in(browser.get("/account"), "/account")
    site.open(ann, browser)
    assert form.send(browser).status_code == 200


@pytest.mark.exhaustive
def test_two_logins_in_one_browser_both_finish(site):
    browser, ann = site.app.test_client(), site.enrol("Ann Lee")
    forms = [site.authorised(browser, site.lms.launch(site.link, ann)) for _ in range(20)]
    assert len(browser._cookies) <= 24
    for form in forms[-2:]:
        assert browser.post("/lti/launch", data=form, follow_redirects=True).request.path == "/exercises/add"


@pytest.mark.exhaustive
def test_the_next_person_at_a_computer_ends_the_last_ones_session(site):
    browser = site.open(site.teacher).browser
    copy = site.app.test_client()
    copy.set_cookie("warpgrade_session", browser.get_cookie("warpgrade_session").value)
    site.open(ann := site.enrol("Ann Lee"), browser)
    assert signed_in_as(browser) == site.person(ann).login
    assert signed_in_as(copy) is None


@pytest.mark.exhaustive
def test_where_links_lead(site):
    ann, add_link = site.enrol("Ann Lee"), site.theirs.add_link
    assert site.open(ann, link=add_link(site.tool, "Home")).request.path == "/"
    assert site.open(ann, link=add_link(site.tool, "Odd", custom={"exercise": "../staff"})).request.path == "/"
    gone = site.open(ann, link=add_link(site.tool, "Gone", custom={"exercise": "gone"}))
    assert "There is no exercise 'gone'" in words(gone)
    builders.exercise_rules(site.course, draft=True)
    assert site.open(ann).status_code == 404
    assert len(stored_links(site.course)) == 1


@pytest.mark.exhaustive
def test_only_staff_decide_by_an_address_what_a_column_gets(site):
    by_hand = site.theirs.add_link(site.tool, "By hand", url=site.tool.launch_url + "?exercise=vecadd")
    site.open(site.teacher, link=by_hand)
    by_hand.url = site.tool.launch_url + "?exercise=add"
    assert site.open(site.enrol("Ann Lee"), link=by_hand).request.path == "/exercises/add"
    assert ("vecadd", "By hand") in [each[:2] for each in stored_links(site.course)]


@pytest.mark.exhaustive
def test_a_link_that_is_given_another_exercise_follows(site):
    site.link.custom = {"exercise": "vecadd"}
    site.open(site.teacher)
    assert [each[0] for each in stored_links(site.course)] == ["vecadd"]
    site.link.custom = {"exercise": "gone"}
    site.open(site.teacher)
    assert stored_links(site.course) == []


@pytest.mark.exhaustive
def test_a_student_cannot_tie_a_course_even_with_an_instructors_code(untied):
    builders.person(untied.course, "prof", Role.INSTRUCTOR)
    page = untied.open(untied.enrol("Ann Lee"))
    assert "not connected to Warpgrade yet" in words(page)
    form = {"step": "tie", "code": untied.code_of("prof"), "course": untied.course.slug}
    assert page.browser.post(page.request.path, data=form).status_code == 403


def test_a_teacher_there_must_be_an_instructor_here(untied, ta):
    page = untied.open(untied.teacher)
    code = untied.code_of("ta")
    assert "code is wrong" in words(step(page, "code", code="AAAA-AAAA-AAAA-AAAA"))
    assert "ta is an instructor of no open course" in words(step(page, "code", code=code))
    for typed in (code, ""):
        forced = page.browser.post(page.request.path, data={"step": "tie", "code": typed, "course": untied.course.slug})
        assert "Only an instructor" in words(forced)
    with untied.course.database.reading() as session:
        assert contexts.of_course(session) == []


@on_both_databases
@pytest.mark.exhaustive
def test_tying_with_a_double_click(untied):
    builders.person(untied.course, "prof", Role.INSTRUCTOR)
    page = untied.open(untied.teacher)
    form = {"step": "tie", "code": untied.code_of("prof").lower() + " ", "course": untied.course.slug}
    answers = [page.browser.post(page.request.path, data=form) for _ in range(2)]
    assert [each.location for each in answers] == [page.request.path] * 2
    assert page.browser.get(page.request.path).location == "/exercises/add"
    with untied.course.database.reading() as session:
        assert [entry.what for entry in audit.entries(session, 2)] == [
            "Linked a user of an LMS",
            "Tied a course of an LMS",
        ]


@pytest.mark.exhaustive
def test_next_term_needs_no_code_and_keeps_the_accounts(site, app):
    site.open(ann := site.enrol("Ann Lee"))
    spring = other_course(site.course, "spring")
    builders.person(spring, "prof", Role.INSTRUCTOR)
    later = LmsCourse(app, spring, site.lms, site.registered)
    later.theirs.enrol(site.teacher, "Instructor")
    later.theirs.enrol(ann)
    assert step(later.open(site.teacher), "tie", course="spring").request.path == "/courses/spring/exercises/add"
    assert later.open(ann).request.path == "/courses/spring/exercises/add"
    assert later.person(ann).login == site.person(ann).login
    newcomer = later.open(later.enrol("Bo Chan")).browser
    assert newcomer.get("/exercises/add").status_code == 404
    assert len(site.people()) == 2


@pytest.mark.exhaustive
def test_two_sites_that_number_their_users_alike(site, app):
    site.open(ann := site.enrol("Ann Lee"))
    with Moodle() as other:
        second = LmsCourse(app, site.course, other).tie()
        bo = second.enrol("Bo Chan")
        assert (bo.id, second.theirs.id) == (ann.id, site.theirs.id)
        assert signed_in_as(second.open(bo).browser).startswith("bo+")


@pytest.mark.exhaustive
def test_an_archived_course_opens_to_its_people_and_takes_no_new_ones(site):
    site.open(ann := site.enrol("Ann Lee"))
    with site.course.installation.database.writing() as session:
        session.execute(update(StoredCourse).values(archived_at=clock.now()))
    assert site.open(ann).request.path == "/exercises/add"
    assert "archived" in words(site.open(site.enrol("Bo Chan")))
    assert len(site.people()) == 2


@pytest.mark.exhaustive
def test_erasing_a_student_erases_their_link(site):
    site.open(site.enrol("Ann Lee"))
    (ann,) = (each for each in site.people().values() if each.login != "prof")
    erase(site.course.database, BY_STAFF, ann.account)
    with site.course.database.reading() as session:
        assert session.scalars(select(Member.subject)).all() == [site.teacher.id]
        assert "Ann" not in repr(audit.entries(session, 100))


def test_only_a_browser_that_launched_may_frame_the_portal_and_only_in_that_lms(site, client):
    def ancestors(answer):
        return answer.headers["Content-Security-Policy"].partition("frame-ancestors ")[2].partition(";")[0]

    browser = site.app.test_client()
    form = site.authorised(browser, site.lms.launch(site.link, site.teacher))
    headers = {"Sec-Fetch-Dest": "iframe", "Origin": "https://a.example; script-src *"}
    assert ancestors(browser.post("/lti/launch", data=form, headers=headers, follow_redirects=True)) == site.lms.url
    assert ancestors(browser.get("/staff/settings")) == site.lms.url
    assert ancestors(client.get("/")) == "'none'"
    assert ancestors(site.open(site.teacher)) == "'none'"


def test_a_frame_on_another_site_gets_a_partitioned_session(site):
    browser = site.app.test_client()
    form = site.authorised(browser, site.lms.launch(site.link, site.teacher))
    for cookie in [each for each in browser._cookies.values() if each.same_site == "Lax"]:
        browser.delete_cookie(cookie.key, path=cookie.path)  # As a browser withholds them there.
    answer = browser.get(browser.post("/lti/launch", data=form).location, headers={"Sec-Fetch-Dest": "iframe"})
    (session,) = (each for each in answer.headers.getlist("Set-Cookie") if each.startswith("warpgrade_session"))
    assert {"Secure", "HttpOnly", "SameSite=None", "Partitioned"} <= set(session.split("; "))
    assert browser.get_cookie("warpgrade_session") is None
    assert signed_in_as(browser) == "prof"
    form_in(browser.get("/"), "/logout").send(browser)
    assert "from your LMS in a new tab, then come back" in words(browser.post("/exercises/add", data={"source": "x"}))
