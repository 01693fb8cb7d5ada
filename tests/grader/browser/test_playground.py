"""The playground, in Chromium."""

import re

import pytest

from tests.support.browsing import code, complaints_of, editor, expect, paste_code, press, sign_in
from tests.support.playground import RACY_STREAMS
from tests.support.servers import eventually


def opened(new_page, served, login, **options):
    page = new_page(**options)
    page.goto(f"{served.url}/playground")
    sign_in(page, served.add_person(login).login)
    return page


@pytest.mark.exhaustive
def test_a_race_between_streams_is_drawn_mended_and_kept(new_page, served):
    page = opened(new_page, served, "ann")
    complaints = complaints_of(page)
    page.get_by_label("Name").fill("Two streams")
    paste_code(page, RACY_STREAMS)
    page.get_by_role("button", name="Run").dblclick(delay=50)
    expect(page.locator("#headline")).to_have_text("Failed")
    expect(page.locator(".streams th")).to_have_text(["Host", "Stream 1", "Stream 2", "Default stream"])
    expect(page.locator(".streams td:nth-child(2) .racing")).to_contain_text(re.compile("line 19.*fill", re.S))
    expect(page.locator(".streams td:nth-child(3) .racing")).to_contain_text(re.compile("line 21.*twice", re.S))
    expect(page.locator(".racing")).to_have_count(2)
    expect(page.get_by_role("link", name="Two streams")).to_have_count(1)

    older = page.context.new_page()
    older.goto(page.url)
    page.locator(".marked-error").click()
    page.keyboard.press("Home")
    page.keyboard.insert_text("cudaStreamSynchronize(first); ")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#headline")).to_have_text("No error found")
    expect(page.get_by_role("group", name="Output")).to_contain_text("62")
    expect(page.locator(".racing")).to_have_count(0)
    expect(editor(page)).to_be_focused()

    paste_code(older, "// typed in the older tab")
    press(older, "Save")
    expect(older.get_by_role("alert")).to_contain_text("Do you still want your change?")
    expect(code(older)).to_have_value("// typed in the older tab")
    assert complaints == []


@pytest.mark.exhaustive
def test_the_first_program_runs_and_is_deleted_without_scripts(new_page, served):
    page = opened(new_page, served, "bo", java_script_enabled=False)
    press(page, "Run")
    eventually(lambda: page.reload() and page.locator("#result[data-state=done]").count(), "the run's end")
    expect(page.get_by_role("group", name="Output")).to_contain_text("0 1 4 9 16 25 36 49 64 81")
    page.get_by_text("Delete this program").click()
    press(page, "Delete it")
    expect(page.get_by_role("heading", name="Your programs")).to_have_count(0)
