"""Who becomes staff through an LMS, and with which account."""

import pytest

from grader import clock
from grader.accounts import roles
from grader.accounts.models import Role
from grader.audit import Actor
from grader.lti import roster
from grader.lti.roster_plan import Options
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


def test_one_courses_link_gives_its_account_no_place_on_anothers_staff(site, spring):
    take(site, eve := spring.enrol("Eve Poe", "Instructor"))
    page = spring.open(eve)
    assert "puppet" not in spring.people()
    assert signed_in_as(step(page, "new").browser).startswith("eve+")
    assert spring.person(eve).role is Role.INSTRUCTOR


@pytest.mark.exhaustive
def test_nor_by_a_later_promotion(site, spring):
    take(site, eve := spring.enrol("Eve Poe"))
    assert role_after(spring, eve) is Role.STUDENT
    assert role_after(spring, spring.theirs.enrol(eve, "Instructor")) is Role.STUDENT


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
