"""Every route and the reading commands of an archived course that has a row in every table."""

import re

import pytest

from grader.accounts.models import Role
from grader.portal.forms.archived import STILL_OPEN
from grader.storage.archives import KEPT
from tests.support import builders, used_course
from tests.support.rows import rows_of
from tests.support.visits import Visitor, visits

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
READING = (
    *("grades export", "grades marks lab", "teams list add", "exercise list", "regrade list", "roster list"),
    "rules show",
)


@pytest.fixture
def visitors(app, course):
    ann = used_course.fill(course)
    builders.exercise_rules(course, team_size=3)
    return [Visitor(app, course, each) for each in (ann, builders.person(course, "prof", Role.INSTRUCTOR))]


@pytest.mark.exhaustive
def test_all_can_be_read_as_before_and_nothing_can_be_changed(app, course, visitors, warpgrade):
    def read():
        paths = [path for method, path, _ in visits(app, course.slug) if method == "GET"]
        pages = {(n, path): each.open("GET", path).status_code for n, each in enumerate(visitors) for path in paths}
        return pages, {line: (done.exit_code, done.stdout) for line in READING if (done := warpgrade(line))}

    def kept():
        return {name: rows for name, rows in rows_of(course).items() if name in KEPT}

    pages, printed = read()
    assert [line for line, (status, _) in printed.items() if status] == []
    before = kept()
    warpgrade("course archive main")
    assert read() == (pages, printed)
    for method, path, _ in visits(app, course.slug):
        if method == "POST" and not path.endswith("/erase"):
            assert [each for each in visitors if each.open(method, path).status_code >= 500] == [], path
    assert kept() == before


@pytest.mark.exhaustive
def test_a_form_that_would_be_refused_is_disabled(app, course, ann, client, instructor, warpgrade):
    def live_forms(browser, path):
        forms = re.findall(r'(?s)<form [^>]*method="post" action="([^"]+)"(.*?)</form>', browser.get(path).text)
        return [action for action, inside in forms if not re.search("<fieldset[^>]* disabled>", inside)]

    student = f"/staff/students/{ann.id}"
    assert "/exercises/add" in live_forms(client, "/exercises/add")
    builders.exercise_rules(course, team_size=2)
    warpgrade("course archive main")
    assert live_forms(instructor, "/staff/exercises/add/teams") == ["/logout"]
    assert live_forms(client, "/exercises/add") == live_forms(client, "/playground") == ["/logout"]
    assert "You can still run" not in client.get("/exercises/add").text
    assert live_forms(instructor, student) == ["/logout", f"{student}/link", f"{student}/erase"]
    assert [each for each in STILL_OPEN if not any(name.startswith(each) for name in app.view_functions)] == []
