"""A student hands in code and a report, two TAs mark by keyboard, and the student sees the marks and a leaderboard."""

import pytest

from grader.accounts.models import Role
from tests.support import builders, lab
from tests.support.browsing import complaints_of, expect, press, sign_in


def signed_in(new_page, stack, login, path):
    page = new_page()
    page.goto(stack.url + path)
    sign_in(page, login)
    return page


@pytest.mark.exhaustive
def test_two_tas_mark_and_release(new_page, stack):
    students = [stack.add_person(login) for login in ("ann", "bob", "cy")]
    for login in ("ta", "other"):
        stack.add_person(login, Role.TA)
    with stack.course() as course:
        lab.publish(course, lab.MANUAL + 'file = "notes.txt"\n')
        for student in students[:2]:
            lab.send(course, student, documents={"report.pdf": lab.pdf(), "notes.txt": "Größe <b>".encode("utf-16")})
        token = builders.bearer(course, students[2])
    stack.start_portal()
    files = [("file", each) for each in (("k.cu", builders.SOURCE), ("report.pdf", lab.pdf()), ("notes.txt", b"Mine"))]
    stack.http.post(f"{stack.url}/api/v1/exercises/lab/submissions", headers=token, files=files, timeout=90)
    cy = signed_in(new_page, stack, "cy", "/submissions/3")
    expect(cy.get_by_text("up to 20 more points may come")).to_be_visible()

    mine, theirs = (signed_in(new_page, stack, login, "/staff/marking/lab") for login in ("ta", "other"))
    complaints = complaints_of(mine)
    for page, login in ((mine, "ann"), (theirs, "bob")):
        page.get_by_role("button", name="Next unmarked").dblclick()
        expect(page.get_by_role("heading", level=1)).to_contain_text(login)
        expect(page.locator("#keys")).to_be_visible()
    expect(mine.get_by_text("Größe <b>")).to_be_visible()
    panes = [pane.bounding_box() for pane in mine.locator(".pane").all()]
    assert len({pane["y"] for pane in panes}) == 1

    mine.keyboard.type("12c2 loops")
    expect(mine.locator("output").first).to_have_text("9.5")
    mine.keyboard.press("Escape")
    mine.keyboard.type("1")
    mine.keyboard.press("Control+Enter")
    expect(mine.get_by_text("Saved: 18.5 of 20 for ann.")).to_be_visible()
    expect(mine.get_by_role("heading", level=1)).to_contain_text("cy")

    mine.locator("#save-and-next").dispatch_event("click", {"detail": 2})
    theirs.goto(mine.url)
    expect(theirs.get_by_text("ta is marking this.")).to_be_visible()
    mine.get_by_label("New deduction").first.fill("No error bars")
    mine.get_by_label("Points off").first.fill("3")
    mine.get_by_role("button", name="Save and next").dblclick()
    expect(mine.get_by_text("Saved: 17 of 20 for cy.")).to_be_visible()
    theirs.get_by_label("No plot").check()
    press(theirs, "Save")
    expect(theirs.get_by_role("alert")).to_contain_text("3 off: No error bars")
    expect(theirs.get_by_label("No plot")).to_be_checked()

    press(mine, "Release 2 submissions")
    expect(mine.get_by_text("The marks of 2 submissions are released.")).to_be_visible()
    cy.reload()
    expect(cy.get_by_text("3 off: No error bars")).to_be_visible()
    expect(cy.locator("#stake .score")).to_have_text("117 / 120")
    assert complaints == []


@pytest.mark.exhaustive
def test_a_student_joins_and_leaves_a_leaderboard(new_page, stack):
    ann, _ = stack.add_person("ann"), stack.add_person("bob")
    with stack.course() as course:
        lab.publish(course, lab.SPEED)
        lab.send(course, ann, documents={})
        lab.time_next(course, 0.875)
    stack.start_portal()
    hers, his = (signed_in(new_page, stack, login, "/exercises/lab") for login in ("ann", "bob"))
    for page in (hers, his):
        page.get_by_role("link", name="Leaderboard").click()
    expect(his.get_by_text("Nobody is on it yet.")).to_be_visible()
    hers.get_by_label("Name", exact=True).fill("Warp 9")
    hers.get_by_role("button", name="Save the name").dblclick()
    expect(hers.get_by_text("You appear as Warp 9.")).to_be_visible()
    his.reload()
    expect(his.get_by_role("row").last).to_contain_text("1 Warp 9 0.875")
    press(hers, "Do not show me")
    expect(hers.get_by_text("Only you and the staff see this")).to_be_visible()
    his.reload()
    expect(his.get_by_text("Nobody is on it yet.")).to_be_visible()
