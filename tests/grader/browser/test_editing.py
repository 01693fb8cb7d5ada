"""Staff's forms in Chromium: two tabs, a double click, and text that is typed but not yet sent."""

import pytest

from grader import appeals
from grader.accounts.models import Role
from tests.grader.browser.test_every_page import Inspector
from tests.support import builders
from tests.support.browsing import expect, press, sign_in
from tests.support.builders import NOON, scoring
from tests.support.stack import Stack


@pytest.fixture(scope="module")
def portal(tmp_path_factory):
    """Ann is student 1. Her submission 1 has a regrade request."""
    with Stack(tmp_path_factory.mktemp("editing")) as stack:
        ann = stack.add_person("ann")
        stack.add_person("ta", Role.TA)
        stack.add_person("prof", Role.INSTRUCTOR)
        with stack.course() as course:
            builders.person(course, "newcomer")
            builders.graded(course, ann, scoring(30))
            with course.database.writing() as session:
                appeals.ask(session, ann, 1, "Why only 30?", NOON)
        stack.start_portal()
        yield stack


@pytest.fixture
def tab(new_page, portal):
    def opened(login, path, **options):
        page = new_page(**options)
        page.goto(portal.url + path)
        sign_in(page, login)
        return page

    return opened


def override(page, points, reason):
    page.locator("#add").get_by_text("Override the grade").click()
    page.locator("#add-points").fill(points)
    page.locator("#add-reason").fill(reason)


@pytest.mark.exhaustive
def test_an_older_tab_asks_even_with_its_text_brought_back_by_a_reload(tab, portal):
    ta, prof = tab("ta", "/staff/students/1"), tab("prof", "/staff/students/1")
    inspector = Inspector(ta, portal.url)
    override(ta, "40", "Copied.")
    override(prof, "85", "Cleared.")
    press(prof, "Save")
    expect(prof.get_by_text("The override is saved.")).to_be_visible()
    ta.reload()
    expect(ta.locator("#add-points")).to_have_value("40")
    press(ta, "Save")
    expect(ta.get_by_role("alert")).to_contain_text("Points: 85")
    expect(ta.get_by_role("alert")).to_be_in_viewport()
    expect(ta).to_have_url(f"{portal.url}/staff/students/1")
    inspector.look("staff-conflict")
    ta.get_by_role("link", name="leave things as they are").click()
    expect(ta.locator("#add-points")).to_have_value("85")
    assert inspector.faults == []


@pytest.mark.exhaustive
def test_an_answer_outlasts_a_line_comment_until_it_is_discarded_or_its_writer_signs_out(tab, portal):
    ta = tab("ta", "/submissions/1")
    inspector, answer = Inspector(ta, portal.url), ta.get_by_label("Your answer")
    answer.fill("Half of an answer")
    ta.get_by_label("Comment, which").fill("See here.")
    ta.get_by_label("Line", exact=True).fill("3")
    press(ta, "Add the comment")
    expect(ta.locator(".margin")).to_contain_text("See here.")
    expect(answer).to_have_value("Half of an answer")
    expect(ta.get_by_label("Comment, which")).to_have_value("")
    ta.locator(".margin summary").click()
    inspector.look("staff-unsent")
    press(ta, "Remove the comment")
    expect(ta.get_by_text("The comment is removed.")).to_be_visible()
    expect(answer).to_have_value("Half of an answer")
    press(ta, "Discard it")
    expect(answer).to_have_value("")
    answer.fill("Private")
    press(ta, "Sign out")
    ta.wait_for_function("() => sessionStorage.length === 0")
    assert inspector.faults == []


@pytest.mark.exhaustive
@pytest.mark.parametrize("has_script", [True, False])
def test_opening_another_file_loses_no_edit(tab, has_script):
    page = tab("ta", "/staff/exercises/add/files", java_script_enabled=has_script)
    harness = page.get_by_label("harness.py")
    harness.fill("def run(:")
    page.get_by_role("link", name="solution.cu").click()
    expect(harness).to_be_hidden()
    expect(page.get_by_label("solution.cu")).to_be_visible()
    press(page, "Check and publish")
    expect(page.get_by_role("alert")).to_contain_text("harness.py, line 1")
    expect(harness).to_be_visible()
    expect(harness).to_have_value("def run(:")


@pytest.mark.exhaustive
def test_a_form_sent_again_with_no_script_makes_one_token_and_shows_it(tab):
    page = tab("ann", "/account", java_script_enabled=False)
    page.get_by_role("button", name="Make a token").dblclick()
    token = page.locator("#secret").input_value()
    page.reload()
    expect(page.locator("#secret")).to_have_value(token)
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)


@pytest.mark.exhaustive
def test_a_button_is_busy_until_its_download_arrives(tab):
    page = tab("ta", "/staff/roster")
    page.evaluate("addEventListener('submit', (event) => (window.whenSent = event.submitter.className))")
    with page.expect_download():
        press(page, "Make the links")
    assert page.evaluate("whenSent") == "quiet busy"
    expect(page.locator(".busy")).to_have_count(0)
