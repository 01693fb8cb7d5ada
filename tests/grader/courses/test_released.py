"""What the released version stored becomes the first course.

released.zip is a backup that commit 2de03a9 made of its `used_course`, with an instructor, a listed student, and the
token and the password link below.
"""

import zipfile
from pathlib import Path

import pytest

from grader.accounts.models import Role
from grader.course import open_course
from grader.portal.app import create_app
from grader.settings import CourseSettings
from grader.storage import backups
from tests.support import builders
from tests.support.builders import PASSWORD, post_form
from tests.support.courses import new_course

RELEASED = Path(__file__).with_name("released.zip")
TOKEN, LINK = {"Authorization": "Bearer wg_released"}, "/set-password/released"


def assert_it_works_beside_a_second(course):
    other = new_course(course)
    builders.person(other, "newcomer")
    builders.person(other, "ann", Role.TA)
    browser = create_app(course.installation).test_client()
    assert [each["score"] for each in browser.get("/api/v1/submissions", headers=TOKEN).json] == [None, 100]
    assert browser.get("/api/v1/courses/other/submissions", headers=TOKEN).json == []
    assert 'value="bob"' in browser.get(LINK).text
    assert post_form(browser, "/login", login="prof", password=PASSWORD).location == "/"
    assert "Look here." in browser.get("/submissions/1").text
    assert "Bob Ng" in browser.get("/staff/gradebook").text
    assert '<option value="Asia/Kolkata" selected>' in browser.get("/staff/settings").text
    assert browser.get("/courses/other/").status_code == 404


def test_its_database(tmp_path):
    with zipfile.ZipFile(RELEASED) as archive:
        archive.extractall(tmp_path)
    with open_course(CourseSettings(home=tmp_path)) as course:
        assert_it_works_beside_a_second(course)


@pytest.mark.exhaustive
def test_its_backup(settings):
    with open_course(settings) as course:
        backups.restore(course.installation.database, course.home, RELEASED)
        assert_it_works_beside_a_second(course)
