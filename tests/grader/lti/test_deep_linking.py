"""Picking exercises. The stand-in checks our signature and each claim of the response."""

import pytest

from tests.support import builders
from tests.support.html_forms import form_in, forms_in
from tests.support.lms_course import step, words
from tests.support.lms_platform.records import DEEP_LINKING

SETTINGS = DEEP_LINKING + "deep_linking_settings"


def handed_back(site, page):
    (form,) = forms_in(page)
    answer = site.lms.http.post(form.action, data=form.fields, timeout=60)
    assert answer.ok, answer.text
    return site.theirs.links[1:]


@pytest.mark.parametrize("lms", ["canvas", "moodle"], indirect=True)
def test_a_picked_exercise_gets_a_column_and_opens(site):
    launch = site.lms.picking(site.tool, site.theirs, site.teacher)
    launch.claims[SETTINGS]["data"] = "to be sent back"
    (link,) = handed_back(site, step(site.send(launch), "pick", exercise="vecadd"))
    assert (link.line_item.maximum, link.line_item.resource_id) == (100, "vecadd")
    assert site.open(site.enrol("Ann Lee"), link=link).request.path == "/exercises/vecadd"


@pytest.mark.exhaustive
def test_practice_gets_no_column_and_an_unopened_assignment_is_found(site, staff):
    builders.exercise_rules(site.course, "reduction", graded=False)
    graded, practice = handed_back(site, step(site.pick(site.teacher), "pick", exercise=["reduction", "vecadd"]))
    assert practice.line_item is None
    for message in ("Found 1 new assignment.", "Found 0 new assignments."):
        form_in(staff.get("/staff/lms"), "/staff/lms/assignments").send(staff)
        assert message in words(page := staff.get("/staff/lms"))
    assert f"{graded.title} Parallel programming vecadd It has a column" in words(page)


@pytest.mark.parametrize("lms", ["canvas"], indirect=True)
@pytest.mark.exhaustive
def test_wrong_choices_and_cancelling(site):
    page = site.pick(site.teacher)
    assert "Choose an exercise." in words(step(page, "pick"))
    assert "takes one exercise" in words(step(page, "pick", exercise=["add", "vecadd"]))
    assert "no exercise 'gone'" in words(step(page, "pick", exercise="gone"))
    assert handed_back(site, step(page, "cancel")) == []


def test_a_student_cannot_pick(site):
    page = site.pick(site.enrol("Ann Lee"))
    assert page.status_code == 403
    assert page.browser.post(page.request.path, data={"step": "pick", "exercise": "add"}).status_code == 403


@pytest.mark.exhaustive
def test_a_place_that_takes_no_link_and_a_script_as_the_way_back(site):
    for change, message in (
        ({"accept_types": ["file"]}, "takes no exercise"),
        ({"deep_link_return_url": "javascript:alert(1)"}, "is not an address"),
    ):
        launch = site.lms.picking(site.tool, site.theirs, site.teacher)
        launch.claims[SETTINGS] |= change
        assert message in words(site.send(launch))
