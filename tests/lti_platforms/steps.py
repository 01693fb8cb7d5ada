"""What people do in an LMS's page, where Warpgrade is in a frame named `tool`."""

import os
from pathlib import Path

from tests.support.browsing import expect, press, sign_in
from tests.support.builders import SOURCE

# A frame on another site may not write to the clipboard.
PASTE = """(editor, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


def tool(page):
    return page.frame_locator("iframe[name=tool]")


def errors_of(page):
    """Fills with what a script throws or a policy blocks, in any frame."""
    found = []
    page.on("pageerror", lambda error: found.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and found.append(message.text))
    return found


def picture(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"lti-{name}.png", full_page=True, caret="initial")


def use_a_code(page, login):
    """Returns the tab that it opened, signed in."""
    with page.context.expect_page() as opened:
        tool(page).get_by_role("link", name="Sign in to Warpgrade in a new tab").click()
    tab = opened.value
    sign_in(tab, login)
    press(tab, "Make a code")
    code = tab.get_by_label("Your code").input_value()
    picture(tab, "code")
    tool(page).get_by_label("Code").fill(code)
    tool(page).get_by_role("button", name="Use the code").dblclick()
    return tab


def connect_and_pick(page, login, title):
    """From a teacher's first Deep Linking request. Returns their tab with the portal."""
    expect(tool(page).get_by_role("heading", name="Connect this course")).to_be_visible()
    picture(page, "connect")
    tab = use_a_code(page, login)
    expect(tool(page).get_by_label("Connect it to")).to_be_visible()
    picture(page, "connect-course")
    tool(page).get_by_role("button", name="Connect").dblclick()
    tool(page).get_by_label(title).check()
    picture(page, "pick")
    tool(page).get_by_role("button", name="Add").click()
    return tab


def hand_in(frame):
    """The right answer to `add`, until its report is shown."""
    expect(frame.locator(".cm-content")).to_be_visible()
    frame.locator(".cm-content").press("Control+a")
    frame.locator(".cm-content").evaluate(PASTE, SOURCE.decode())
    frame.get_by_role("button", name="Submit", exact=True).dblclick()
    expect(frame.locator(".badge.passed").first).to_be_visible(timeout=240_000)
