"""A student's way through the demo course, in Chromium."""

import pytest

from tests.support.builders import exercise_file
from tests.support.servers import program
from worker.source import MAX_BYTES

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=90_000)

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def browser():
    chromium = program("chromium", "chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


def signed_in_page(browser, stack, **options):
    password = stack.start_portal("--demo").wait_for(r"student +(\w+)\n")[1]
    page = browser.new_page(**options)
    page.goto(stack.url)
    page.get_by_label("Login").fill("student")
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    return page


def test_from_sign_in_through_a_race_and_its_repair(browser, stack):
    page = signed_in_page(browser, stack)
    complaints, loads = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: request.is_navigation_request() and loads.append(request.url))

    page.get_by_role("link", name="Sum an array").click()
    expect(page.get_by_label("Your code")).to_have_value(exercise_file("reduction", "starter.cu"))
    racy = "\n\n" + exercise_file("reduction", "mistakes/no-barrier-between-steps.cu")
    page.get_by_label("Or send a file").set_input_files(upload("chosen, and then thought better of"))
    page.get_by_label("Your code").fill(racy)
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#headline")).to_have_text("Failed")
    assert loads.count(f"{stack.url}/submissions/1") == 1
    expect(page.locator(".finding").first).to_contain_text("data-race")
    marked = page.locator(".line.error").first
    assert marked.text_content() == racy.split("\n")[int(marked.get_attribute("data-number")) - 1]

    page.get_by_role("link", name="Back to the exercise").click()
    page.get_by_label("Or send a file").set_input_files(upload("x" * (MAX_BYTES + 1)))
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("alert")).to_contain_text("256 KiB")
    expect(page.get_by_label("Your code")).to_have_value(racy)
    page.get_by_label("Or send a file").set_input_files(upload(exercise_file("reduction", "solution.cu")))
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#headline")).to_have_text("Passed")
    expect(page.locator(".summary .score")).to_have_text("100 / 100")

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert complaints == []


def test_a_phone_without_scripts_gets_its_report(browser, stack):
    page = signed_in_page(browser, stack, java_script_enabled=False, viewport={"width": 360, "height": 740})
    page.get_by_role("link", name="Repair a prefix sum").click()
    expect(page.get_by_label("Your code")).to_be_visible()
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#headline")).to_have_text("Failed")
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    remark = page.locator(".remark > span").first.bounding_box()
    assert remark["x"] + remark["width"] < 360


def upload(text):
    return {"name": "my kernel.cu", "mimeType": "text/plain", "buffer": text.encode()}
