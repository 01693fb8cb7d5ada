"""Who becomes staff through an LMS, and with which account."""

import re

import pytest

from grader import clock
from grader.accounts import roles
from grader.accounts.models import Role
from grader.audit import Actor
from grader.lti import linking, roster
from grader.lti.roster_plan import Options
from grader.roster import renaming
from tests.support import builders
from tests.support.lms_course import LmsCourse, other_course, signed_in_as, step, words
from tests.support.lms_platform.records import MEMBER_SERVICE


def role_after(site, user, *, shares_members=True):
    launch = site.lms.launch(site.link, user)
    if not shares_members:
        del launch.claims[MEMBER_SERVICE]
    site.send(launch)
    return site.person(user).role


def import_roster(site):
    fetched = roster.fetch(site.course.database)
    with site.course.database.writing() as session:
        roster.apply(session, Actor("prof", clock.now()), fetched, Options(drop_missing=False, link=True))


def test_moodles_non_editing_teacher_is_a_ta_and_its_teacher_an_instructor(site):
    tom, eve = site.enrol("Tom Ray", "TeachingAssistant"), site.enrol("Eve Poe", "Instructor")
    assert (role_after(site, tom), role_after(site, eve)) == (Role.TA, Role.INSTRUCTOR)
    assert role_after(site, site.theirs.enrol(eve, "TeachingAssistant")) is Role.TA


@pytest.mark.exhaustive
def test_where_moodle_does_not_say_a_teacher_is_a_ta_until_they_pick_exercises(site, monkeypatch):
    eve = site.enrol("Eve Poe", "Instructor")
    assert role_after(site, eve, shares_members=False) is Role.TA
    site.pick(eve)
    assert role_after(site, eve, shares_members=False) is Role.INSTRUCTOR
    monkeypatch.setattr(site.lms, "member", lambda *_: site.lms.stop(503, "Down for maintenance"))
    assert role_after(site, eve) is Role.INSTRUCTOR
    assert role_after(site, site.enrol("Tom Ray", "TeachingAssistant")) is Role.TA


@pytest.mark.exhaustive
def test_a_non_editing_teacher_cannot_connect_a_course(untied):
    assert "not connected to Warpgrade yet" in words(untied.open(untied.enrol("Tom Ray", "TeachingAssistant")))


@pytest.fixture
def spring(site, app):
    return LmsCourse(app, other_course(site.course, "spring"), site.lms, site.registered).tie("dean")


def take(site, victim):
    """The instructor adds them to the LMS's course, and has the roster link them to an account made for that."""
    builders.enrol(site.course, f"login,name,email\npuppet,{victim.name},{victim.email}\n")
    site.theirs.enrol(victim)
    import_roster(site)
    assert site.person(victim).login == "puppet"


@pytest.mark.parametrize("role", ["Instructor", "Learner"])
def test_one_courses_link_gives_its_account_no_place_in_another(site, spring, role):
    take(site, eve := spring.enrol("Eve Poe", role))
    assert signed_in_as(spring.open(eve).browser).startswith("eve+")
    assert "puppet" not in spring.people()


@pytest.mark.exhaustive
def test_nor_does_it_displace_the_users_own_account(site, spring, app):
    spring.open(ann := spring.enrol("Ann Lee"))
    take(site, ann)
    summer = LmsCourse(app, other_course(site.course, "summer"), site.lms, site.registered).tie("head")
    summer.open(summer.theirs.enrol(ann))
    assert summer.person(ann).login == spring.person(ann).login


@pytest.mark.exhaustive
def test_someone_removed_here_gets_no_new_account_through_another_section(site, app):
    evening = LmsCourse(app, site.course, site.lms, site.registered, "Evening").tie()
    site.open(eve := site.enrol("Eve Poe", "Instructor"))
    with site.course.database.writing() as session:
        roles.remove(session, builders.BY_STAFF, site.person(eve).account)
    eve.name, eve.email = "Someone New", "new@example.edu"
    assert "was removed from this course" in words(evening.open(evening.theirs.enrol(eve, "Instructor")))
    assert len(site.people()) == 2


def opened_by(browser):
    return [slug for slug in ("main", "spring") if browser.get(f"/courses/{slug}/grades").status_code == 200]


def test_a_link_by_the_staff_opens_their_course_alone_and_each_course_may_make_its_own(site, spring):
    take(site, eve := spring.enrol("Eve Poe"))
    builders.enrol(spring.course, f"login,name,email\npuppet,{eve.name},{eve.email}\n")
    browser = site.open(eve).browser
    assert opened_by(browser) == ["main"]
    assert "Do you have an account already?" in words(spring.open(eve, browser))
    code = re.search(r'id="secret"[^>]* value="([^"]+)"', builders.post_form(browser, "/lti/code").text)[1]
    assert "does not open this one" in words(step(spring.open(eve, browser), "link", code=code))
    assert opened_by(browser) == ["main"]

    import_roster(spring)
    assert opened_by(spring.open(eve).browser) == ["spring"]
    assert opened_by(spring.open(eve, browser).browser) == ["main", "spring"]


@pytest.mark.exhaustive
def test_unlinking_what_the_staff_linked_signs_the_owner_out_of_nothing(site, spring, app):
    take(site, eve := spring.enrol("Eve Poe"))
    builders.set_password(spring.course, builders.person(spring.course, "puppet"))
    owner, linked = app.test_client(), site.open(eve).browser
    builders.post_form(owner, "/login", login="puppet", password=builders.PASSWORD)
    with site.course.database.writing() as session:
        member = next(each for each in linking.linked(session) if each.subject == eve.id)
        linking.unlink(session, builders.BY_STAFF, member.id, may_unlink_staff=False)
    assert (opened_by(linked), opened_by(owner)) == ([], ["main", "spring"])


@pytest.mark.exhaustive
def test_an_account_that_the_lms_made_is_confined_once_the_staff_rename_it(site, spring):
    site.open(mal := site.enrol("Mal Lory"))
    with site.course.database.writing() as session:
        renaming.rename(session, builders.BY_STAFF, site.person(mal).login, "victim")
    builders.person(spring.course, "victim")
    assert opened_by(site.open(mal).browser) == ["main"]
