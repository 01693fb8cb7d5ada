"""One account in two courses, and what the staff of one may do to it."""

import pytest

from grader import administration, audit, clock
from grader.accounts import directory, identities, passwords, roles
from grader.accounts.models import Role
from grader.audit import Actor
from grader.errors import Conflict, Forbidden
from grader.roster import erasure, renaming
from tests.support import builders
from tests.support.builders import BY_STAFF, NOON, PASSWORD, person, post_form, words
from tests.support.courses import BY_COMMAND, ask_for_link, link_in, make_administrator
from tests.support.html_forms import form_in

pytestmark = pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)
SHARED = "also used outside this course"


def university_sign_in(course, subject):
    with course.installation.database.writing() as session:
        return identities.sign_in(session, course.settings, {"iss": "i", "sub": subject, "preferred_username": "ann"})


def has_account(course, login):
    with course.database.reading() as session:
        return directory.named(session, login) is not None


def test_one_sign_in_and_one_token_have_a_role_in_each_course(course, other, ann, client):
    token = builders.bearer(course, ann)
    assert "switcher" not in client.get("/").text
    person(other, "ann", Role.TA)
    assert (client.get("/staff").status_code, client.get("/courses/other/staff").status_code) == (403, 200)
    assert 'href="/courses/other/"' in client.get("/").text
    assert "Another course other TA Main course main Student" in words(client.get("/courses"))
    assert client.get("/api/v1/courses/other/exercises", headers=token).status_code == 200


@pytest.mark.parametrize("elsewhere", ["student", "instructor", "administrator"])
def test_staff_replace_no_password_that_opens_more(course, other, ann, instructor, elsewhere):
    builders.set_password(course, ann)
    make_administrator(course, "ann") if elsewhere == "administrator" else person(other, "ann", Role(elsewhere))
    answer = ask_for_link(instructor, ann)
    assert (answer.status_code, SHARED in answer.text, "set-password" in answer.text) == (403, True, False)


def test_an_instructor_of_both_courses_may_and_a_ta_of_both_may_not(course, other, ann, instructor, staff):
    builders.set_password(course, ann)
    for login, role in (("ann", Role.STUDENT), ("prof", Role.INSTRUCTOR), ("ta", Role.TA)):
        person(other, login, role)
    assert (ask_for_link(instructor, ann).status_code, ask_for_link(staff, ann).status_code) == (200, 403)


def test_enrolling_somebody_elses_instructor_gives_no_hold_on_them(course, other, staff):
    builders.set_password(other, person(other, "victim", Role.INSTRUCTOR))
    builders.enrol(course, "login\nvictim\nnewcomer\n")
    made = post_form(staff, "/staff/roster/links", renew="on", page="/staff/roster").text
    assert ("newcomer" in made, "victim" in made) == (True, False)
    assert ask_for_link(staff, builders.account_of(course, "victim")).status_code == 403


@pytest.mark.parametrize("way", ["by hand", "a roster", "restored", "restored by a roster", "administrator"])
def test_a_link_that_staff_hold_dies_when_the_account_gains_more(course, other, ann, staff, stranger, way):
    builders.set_password(course, ann)
    if "restored" in way:
        there = person(other, "ann")
        with other.database.writing() as session:
            roles.remove(session, BY_COMMAND, there)
    link = link_in(ask_for_link(staff, ann))
    assert stranger.get(link).status_code == 200
    if "roster" in way:
        builders.enrol(other, "login\nann\n")
    elif way == "restored":
        with other.database.writing() as session:
            roles.change(session, BY_COMMAND, there, Role.TA)
    else:
        person(other, "ann") if way == "by hand" else make_administrator(course, "ann")
    assert stranger.get(link).status_code == 404


@pytest.mark.parametrize("as_what", ["administrator", "instructor"])
def test_whoever_took_a_login_ahead_of_its_owner_loses_it_when_it_is_named(
    course, other, ann, staff, stranger, as_what
):
    post_form(stranger, link_in(ask_for_link(staff, ann)), password=PASSWORD, again=PASSWORD)
    token = builders.bearer(course, ann)
    assert stranger.get("/").status_code == 200
    with course.installation.database.writing() as session:
        if as_what == "administrator":
            secret = administration.add_administrator(session, "ann", NOON)
        else:
            secret = administration.name_instructor(session, BY_COMMAND, administration.named(session, "other"), "ann")
        assert passwords.link_owner(session, secret, NOON).login == "ann"
    assert (stranger.get("/").status_code, stranger.get("/api/v1/exercises", headers=token).status_code) == (302, 401)
    assert post_form(stranger, "/login", login="ann", password=PASSWORD).status_code == 422


def test_a_commands_link_outlives_whatever_another_courses_staff_do(course, other, ann, stranger):
    secret, there = builders.link(course, ann, clock.now()), person(other, "ann")
    with other.database.writing() as session:
        roles.change(session, BY_STAFF, there, Role.TA)
        roles.remove(session, BY_STAFF, there)
    assert stranger.get(f"/set-password/{secret}").status_code == 200


@pytest.mark.parametrize("how", ["remove", "erase"])
def test_leaving_one_course_leaves_the_account_whole_in_the_other(course, other, ann, client, stranger, how):
    there, token = person(other, "ann"), builders.bearer(course, ann)
    kept = builders.graded(other, there, builders.scoring(30))
    builders.graded(course, ann, builders.report())
    university_sign_in(course, "1")
    if how == "erase":
        erasure.erase(course.database, BY_STAFF, ann)
    else:
        with course.database.writing() as session:
            roles.remove(session, BY_STAFF, ann)
    assert (client.get("/grades").status_code, client.get("/").location) == (404, "/courses/other/")
    assert client.get("/api/v1/exercises", headers=token).status_code == 404
    assert client.get(f"/api/v1/courses/other/submissions/{kept}", headers=token).json["report"]["score"] == 30
    assert post_form(stranger, "/login", login="ann", password=PASSWORD).status_code == 303
    with pytest.raises(Forbidden, match="Another university account"):
        university_sign_in(course, "2")


def test_the_last_course_takes_the_access_with_it_and_the_last_erasure_the_account(course, other, ann, client):
    there = person(other, "ann")
    erasure.erase(course.database, BY_STAFF, ann)
    with other.database.writing() as session:
        roles.remove(session, BY_STAFF, there)
    assert (client.get("/courses").status_code, has_account(course, "ann")) == (302, True)
    erasure.erase(other.database, BY_STAFF, there)
    assert not has_account(course, "ann")


def test_erasing_an_administrator_from_a_course_leaves_them_one(course, ann, client):
    make_administrator(course, "ann")
    erasure.erase(course.database, BY_STAFF, ann)
    assert client.get("/admin").status_code == 200


@pytest.mark.parametrize("elsewhere", ["ann", "ann2"])
def test_a_roster_changes_no_login_to_or_from_one_that_is_used_elsewhere(course, other, elsewhere):
    builders.enrol(course, "login,student_id,name\nann,7,Ann Lee\n")
    person(other, elsewhere)
    plan = builders.enrol(course, "login,student_id,name,section\nann2,7,Ann Lee,B\n")
    assert SHARED in plan.warnings[0]
    assert [each.detail for each in plan.changed] == ["section: (none) → B"]
    assert builders.account_of(course, "ann").id == 1
    assert builders.account_of(other, elsewhere)


def test_the_command_line_renames_an_account_in_every_course(course, other, ann, client):
    there = person(other, "ann")
    with pytest.raises(Forbidden), course.database.writing() as session:
        renaming.rename(session, BY_STAFF, "ann", "anne")
    person(other, "taken")
    with pytest.raises(Conflict), course.installation.database.writing() as session:
        renaming.rename(session, BY_COMMAND, "ann", "taken")
    with course.installation.database.writing() as session:
        renaming.rename(session, BY_COMMAND, "ann", "Anne")
    assert [builders.account_of(each, "anne").id for each in (course, other)] == [ann.id, there.id]
    assert "anne" in words(client.get("/courses/other/"))


def test_one_form_sent_to_two_courses_acts_in_both(course, other, instructor):
    person(other, "prof", Role.INSTRUCTOR)
    form = form_in(instructor.get("/playground"), "/playground")
    first = form.send(instructor)
    form.action = "/courses/other/playground"
    assert (first.location, form.send(instructor).location) == ("/playground/1", "/courses/other/playground/2")


def test_an_administrator_makes_a_course_whose_instructor_lands_in_it(app, course, instructor):
    root, new = app.test_client(), app.test_client()
    with course.installation.database.writing() as session:
        secret = administration.add_administrator(session, "root", clock.now())
    post_form(root, f"/set-password/{secret}", password=PASSWORD, again=PASSWORD)
    assert [root.get(path).status_code for path in ("/admin", "/staff", "/courses/main/")] == [200, 404, 404]
    assert instructor.get("/admin").status_code == 403
    page = form_in(root.get("/admin"), "/admin/courses").send(root, slug="hpc", title="HPC <b>", instructor="Lee")
    assert "HPC &lt;b&gt;" in page.text
    post_form(new, link_in(page), password=PASSWORD, again=PASSWORD)
    assert new.get("/").location == "/courses/hpc/"
    assert "root" in words(new.get("/courses/hpc/staff/audit"))
    page = form_in(root.get("/admin"), "/admin/instructors").send(root, course="hpc", login="prof")
    assert (page.status_code, instructor.get("/courses/hpc/staff").status_code) == (303, 200)


def test_an_administrators_link_is_in_the_log_of_each_course(course, other, ann):
    person(other, "ann")
    with course.installation.database.writing() as session:
        secret = administration.password_link(session, Actor("root", NOON), "ann")
        assert passwords.link_owner(session, secret, NOON).login == "ann"
    for each in (course, other):
        with each.database.reading() as session:
            (entry,) = audit.entries(session, 1)
        assert (entry.by, entry.what, entry.subject) == ("root", "Made a password link", "ann")
