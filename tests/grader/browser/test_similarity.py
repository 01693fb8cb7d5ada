"""A TA runs a check on real workers, reads a pair and dismisses it."""

import pytest

from grader.accounts.models import Role
from tests.grader.browser.test_every_page import Inspector
from tests.support import builders
from tests.support.browsing import WIDE, expect, press, sign_in
from tests.support.similarity import COPY, HONEST, ORIGINAL, SLUG


@pytest.mark.exhaustive
def test_from_a_run_to_a_dismissal(new_page, stack):
    stack.add_person("ta", Role.TA)
    with stack.course() as course:
        for hour, (login, text) in enumerate({"ann": ORIGINAL, "bob": COPY, "cy": HONEST[0]}.items()):
            student, now = builders.person(course, login), builders.NOON.replace(hour=hour)
            builders.graded(course, student, builders.report(), text.encode(), slug=SLUG, now=now)
    stack.start_portal()
    inspector = Inspector(page := new_page(), stack.url)
    page.goto(f"{stack.url}/staff/similarity")
    sign_in(page, "ta")
    page.goto(f"{stack.url}/staff/similarity/{SLUG}")
    page.get_by_label("Source files").set_input_files({"name": "web.cu", "mimeType": "", "buffer": COPY.encode()})
    page.get_by_role("button", name="Add", exact=True).dblclick()
    expect(page.get_by_text("Added 1 file")).to_be_visible()
    page.get_by_role("button", name="Run", exact=True).dblclick()
    expect(page.get_by_role("progressbar")).to_be_visible()
    link = page.get_by_role("link", name="ann and bob")
    link.wait_for(timeout=400_000)
    inspector.look("staff-similarity")
    link.click()
    inspector.look("staff-similar-pair")

    page.set_viewport_size(WIDE)
    last = page.locator(".match-numbers a[id^=a]").last
    last.click()
    expect(page.locator(last.get_attribute("href"))).to_be_in_viewport()
    (other := page.context.new_page()).goto(page.url)
    page.get_by_label("Dismiss this pair").check()
    page.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_text("The pair is dismissed.")).to_be_visible()
    other.get_by_label("A note").fill("From the second tab")
    press(other, "Save")
    expect(other.get_by_text("Do you still want your change?")).to_be_visible()
    press(other, "Save")
    expect(other.get_by_text("The pair is dismissed.")).to_be_visible()
    expect(other.get_by_label("A note")).to_have_value("From the second tab")
    assert inspector.faults == []
