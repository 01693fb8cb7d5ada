"""Whatever a course's staff can take of an account opens no course that it joins later."""

import re
from datetime import timedelta

import pytest

from grader import clock
from grader.accounts import directory, identities, passwords, roles, sessions, tokens
from grader.accounts.models import Role
from grader.audit import Actor
from grader.course import open_installation
from grader.errors import Forbidden
from grader.roster.links import password_links
from grader.settings import CourseSettings
from grader.storage import backups
from tests.support import builders
from tests.support.builders import BY_STAFF, NOON, PASSWORD, person, post_form, words
from tests.support.courses import BY_COMMAND, ask_for_link, link_in, make_administrator

pytestmark = pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)
NEW = "a password for both"


def token_of(browser):
    page = post_form(browser, "/account", label="made")
    return {"Authorization": "Bearer " + re.search(r"wg_[\w-]+", page.text)[0]}


def opened_by(browser):
    return [slug for slug in ("main", "other") if browser.get(f"/courses/{slug}/grades").status_code == 200]


def opened_with(browser, token):
    answers = {slug: browser.get(f"/api/v1/courses/{slug}/exercises", headers=token) for slug in ("main", "other")}
    return [slug for slug, answer in answers.items() if answer.status_code == 200]


def link_from(course, actor=BY_STAFF):
    with course.database.writing() as session:
        made, _ = password_links(session, Actor(actor.by, clock.now()), "", renew=False)
    return re.search(r"ann,.*(/set-password/[\w-]+)", made.decode())[1]


@pytest.fixture
def holder(app, ann, staff):
    """A browser in which the link that a TA made for Ann was used, by her or by the TA."""
    browser = app.test_client()
    post_form(browser, link_in(ask_for_link(staff, ann)), password=PASSWORD, again=PASSWORD)
    return browser


@pytest.mark.parametrize("way", ["a roster", *Role])
def test_the_password_its_browsers_and_its_tokens_stay_in_the_course(other, holder, stranger, way):
    earlier = token_of(holder)
    builders.enrol(other, "login\nann\n") if way == "a roster" else person(other, "ann", way)
    post_form(stranger, "/login", login="ann", password=PASSWORD)
    assert opened_by(holder) == opened_by(stranger) == ["main"]
    assert opened_with(holder, earlier) == opened_with(holder, token_of(stranger)) == ["main"]
    assert "ask that course&#39;s staff for a password link" in holder.get("/courses/other/").text
    assert "Another course" not in holder.get("/courses").text
    assert "also in a course that is not listed" in words(holder.get("/courses"))


def test_the_later_courses_link_opens_both_to_whoever_knows_the_password(app, other, holder, stranger):
    earlier = token_of(holder)
    person(other, "ann")
    link = link_from(other)
    assert "Current password" in stranger.get(link).text
    for current, new in (("", NEW), ("not the password", NEW), (PASSWORD, PASSWORD)):
        assert post_form(stranger, link, current=current, password=new, again=new).status_code == 422
    assert opened_by(stranger) == []

    post_form(stranger, link, current=PASSWORD, password=NEW, again=NEW)
    assert opened_by(stranger) == opened_with(stranger, token_of(stranger)) == ["main", "other"]
    assert opened_by(holder) == []
    assert opened_with(holder, earlier) == ["main"]
    assert app.test_client().get(link).status_code == 404


@pytest.mark.parametrize("first", ["main", "other"])
def test_a_new_student_of_two_courses_uses_their_links_in_either_order(course, other, ann, stranger, first):
    links = {"main": link_from(course)}
    person(other, "ann")
    links["other"] = link_from(other)
    post_form(stranger, links.pop(first), password=PASSWORD, again=PASSWORD)
    assert opened_by(stranger) == [first]
    (second,) = links.values()
    assert post_form(stranger, second, password=NEW, again=NEW).status_code == 422
    post_form(stranger, second, current=PASSWORD, password=NEW, again=NEW)
    assert opened_by(stranger) == ["main", "other"]


def test_a_first_link_for_an_administrator_opens_only_the_course(course, other, ann, staff, stranger):
    own = make_administrator(course, "ann")
    person(other, "ann")
    post_form(stranger, link_in(ask_for_link(staff, ann)), password=PASSWORD, again=PASSWORD)
    assert (opened_by(stranger), stranger.get("/admin").status_code) == (["main"], 403)
    with course.installation.database.reading() as session:
        assert not passwords.link_owner(session, own, NOON).needs_password


def test_guesses_at_the_current_password_are_limited(other, holder, stranger):
    person(other, "ann")
    link = link_from(other)
    answers = (post_form(stranger, link, current=f"guess {n}", password=NEW, again=NEW) for n in range(30))
    assert any(answer.status_code == 429 for answer in answers)


@pytest.mark.parametrize("how", ["removed", "expired", "promoted", "revoked", "replaced"])
def test_the_later_courses_link_ends_like_any_other(other, holder, stranger, how):
    there = person(other, "ann")
    with other.database.writing() as session:
        made_at = clock.now() - timedelta(days=8 if how == "expired" else 0)
        secret = passwords.reset_link(session, Actor("ta", made_at), there)
        if how == "removed":
            roles.remove(session, BY_STAFF, there)
            roles.change(session, BY_STAFF, there, Role.STUDENT)
        elif how == "promoted":
            roles.change(session, BY_STAFF, there, Role.TA)
        elif how == "revoked":
            directory.revoke(session, "ann")
        elif how == "replaced":
            passwords.reset_link(session, BY_COMMAND, there)
    assert stranger.get(f"/set-password/{secret}").status_code == 404


def test_a_commands_link_and_the_university_open_every_course(course, other, holder, stranger):
    person(other, "ann")
    post_form(stranger, link_from(other, BY_COMMAND), password=NEW, again=NEW)
    assert opened_by(stranger) == ["main", "other"]
    with course.installation.database.writing() as session:
        claims = {"iss": "i", "sub": "1", "preferred_username": "ann"}
        assert identities.sign_in(session, course.settings, claims).only_courses is None


def test_a_confined_browser_cannot_see_or_revoke_a_token_of_another_course(other, holder):
    there = person(other, "ann")
    with other.database.writing() as session:
        token = {"Authorization": f"Bearer {tokens.issue(session, there, NOON, 'her laptop')}"}
    assert "her laptop" not in holder.get("/account").text
    assert post_form(holder, "/account/tokens/1/revoke", page="/account").status_code == 404
    assert opened_with(holder, token) == ["main", "other"]


def test_with_one_course_a_new_password_hides_no_token(course, ann, holder):
    token = builders.bearer(course, ann)
    assert post_form(holder, "/account/tokens/1/revoke", page="/account").status_code == 303
    assert opened_with(holder, token) == []


def test_a_first_link_signs_nobody_out_of_another_course(course, other, ann, stranger):
    person(other, "ann")
    with course.installation.database.writing() as session:
        browser = sessions.start(session, "ann"), directory.named(session, "ann").session_key
    post_form(stranger, link_from(course), password=PASSWORD, again=PASSWORD)
    with course.installation.database.reading() as session:
        assert sessions.owner(session, *browser).login == "ann"


def test_one_courses_backup_names_no_other_in_what_a_password_opens(course, other, ann, stranger, tmp_path):
    person(other, "ann")
    post_form(stranger, link_from(other), password=PASSWORD, again=PASSWORD)
    backups.back_up_course(course.installation.database, course.id, "main", tmp_path / "main.zip", NOON)
    with open_installation(CourseSettings(home=tmp_path / "new", database_url=None)) as new:
        backups.restore(new.database, new.home, tmp_path / "main.zip")
        with new.database.reading() as session:
            assert directory.named(session, "ann").only_courses == frozenset()


def test_a_confined_instructor_of_both_courses_makes_no_link_into_the_other(course, other, ann, holder):
    with course.database.writing() as session:
        roles.change(session, BY_COMMAND, ann, Role.INSTRUCTOR)
    person(other, "ann", Role.INSTRUCTOR)
    builders.set_password(other, person(other, "bob"))
    assert ask_for_link(holder, person(course, "bob")).status_code == 403


def test_an_account_that_staff_rename_opens_none_of_its_new_owners_courses(course, other, stranger):
    builders.enrol(course, "login,student_id,name\nmine,7,Ann Lee\n")
    mine = builders.account_of(course, "mine")
    builders.set_password(course, mine)
    post_form(stranger, "/login", login="mine", password=PASSWORD)
    token, link = builders.bearer(course, mine), builders.link(course, mine, clock.now())
    builders.enrol(course, "login,student_id,name\nann,7,Ann Lee\n")
    person(other, "ann")
    assert opened_by(stranger) == opened_with(stranger, token) == ["main"]
    assert stranger.get(f"/set-password/{link}").status_code == 404
    post_form(stranger, "/logout", page="/")
    post_form(stranger, "/login", login="ann", password=PASSWORD)
    assert opened_by(stranger) == ["main"]


def test_the_later_course_still_cannot_reset_a_password_that_opens_it(other, holder, stranger):
    there = person(other, "ann")
    post_form(stranger, link_from(other), current=PASSWORD, password=NEW, again=NEW)
    with pytest.raises(Forbidden), other.database.writing() as session:
        passwords.reset_link(session, BY_STAFF, there)
