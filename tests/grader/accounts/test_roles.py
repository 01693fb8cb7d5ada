"""Removing someone from the course."""

import pytest

from grader import comments
from grader.accounts import identities
from grader.errors import Forbidden
from tests.support import builders
from tests.support.builders import NOON, PASSWORD, post_form, scoring, words
from tests.support.html_forms import form_in


def remove(instructor, member):
    return form_in(instructor.get("/staff/settings"), f"/staff/roles/{member.id}/remove").send(instructor)


def sign_in_through_the_university(course, login):
    with course.database.writing() as session:
        return identities.sign_in(session, course.settings, {"iss": "i", "sub": login, "preferred_username": login})


def test_a_removed_ta_has_no_way_in_and_is_in_no_list(course, instructor, staff, stranger, ta):
    token = builders.bearer(course, ta)
    assert remove(instructor, ta).status_code == 303
    assert staff.get("/").status_code == 302
    assert stranger.get("/api/v1/exercises", headers=token).status_code == 401
    assert post_form(stranger, "/login", login="ta", password=PASSWORD).status_code == 422
    with pytest.raises(Forbidden, match="no longer in this course"):
        sign_in_through_the_university(course, "ta")
    assert "was removed" in post_form(instructor, f"/staff/students/{ta.id}/link", page="/").text
    for page in ("settings", "gradebook", "gradebook?dropped=on", "exercises/add"):
        assert f'/staff/students/{ta.id}"' not in instructor.get(f"/staff/{page}").text
    assert len(instructor.get("/staff/grades/csv.csv").text.splitlines()) == 1
    assert "Removed an account" in instructor.get("/staff/audit").text


def test_what_a_removed_ta_wrote_stays(course, instructor, client, ann, ta):
    number = builders.graded(course, ann, scoring(30))
    with course.database.writing() as session:
        comments.write(session, ta, number, 1, "Look here.", NOON)
    remove(instructor, ta)
    assert "ta on Fri 1 Mar 2030, 12:00 UTC Look here." in words(client.get(f"/submissions/{number}"))


@pytest.mark.parametrize("way", ["a role", "a roster"])
def test_a_removed_ta_can_be_let_in_again(course, instructor, ta, way):
    remove(instructor, ta)
    if way == "a role":
        form_in(instructor.get("/staff/settings"), "/staff/roles").send(instructor, login="ta", role="ta")
    else:
        builders.enrol(course, "login\nta\n")
    account = builders.account_of(course, sign_in_through_the_university(course, "ta").login)
    assert (account.is_staff, account.is_dropped) == (way == "a role", False)


@pytest.mark.exhaustive
def test_the_command_removes_too(stack):
    stack.add_person("old")
    assert stack.run("user", "remove", "old").returncode == 0
    assert "was removed from the course" in stack.run("user", "link", "old").stderr
