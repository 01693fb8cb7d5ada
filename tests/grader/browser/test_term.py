"""A TA's way through a term, in Chromium."""

import csv
import io

import pytest

from grader.accounts.models import Role
from tests.support.browsing import complaints_of, expect, paste_code, press, sign_in
from tests.support.builders import PASSWORD
from tests.support.faulty_exercise import HALF_RIGHT, LAX_HARNESS, RIGHT_HARNESS, ROSTER
from tests.support.graded_course import make_graded


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()


def downloaded(page, click):
    with page.expect_download() as download:
        click()
    return list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def publish(page, harness):
    follow(page, "Dashboard", "Add two integers", "Files")
    page.get_by_label("harness.py").fill(harness)
    press(page, "Check and publish")


@pytest.mark.exhaustive
def test_import_submit_fix_a_harness_regrade_preview_apply_undo_export(new_page, served):
    with served.course() as course:
        make_graded(course)
    ta, student = new_page(), new_page()
    complaints = complaints_of(ta)
    ta.goto(served.url)
    sign_in(ta, served.add_person("ta", Role.TA).login)
    follow(ta, "Dashboard", "Roster")
    ta.get_by_label("A Canvas, Moodle").set_input_files({"name": "r.csv", "mimeType": "", "buffer": ROSTER.encode()})
    press(ta, "Preview")
    expect(ta.get_by_role("group", name="Added")).to_contain_text("=1+1")
    press(ta, "Import")
    expect(ta.get_by_text("The roster is imported: 2 added")).to_be_visible()
    links = {row["login"]: row["link"] for row in downloaded(ta, lambda: press(ta, "Make the links"))}
    publish(ta, LAX_HARNESS)
    expect(ta.get_by_text("Published.")).to_be_visible()

    student.goto(links["two"])
    for label in ("New password", "The same again"):
        student.get_by_label(label).fill(PASSWORD)
    press(student, "Set password")
    follow(student, "Add two integers")
    paste_code(student, HALF_RIGHT)
    press(student, "Submit")
    expect(student.locator("#headline")).to_have_text("Passed")

    publish(ta, "def run(:")
    expect(ta.get_by_role("alert")).to_contain_text("harness.py, line 1")
    expect(ta.get_by_label("harness.py")).to_have_value("def run(:")
    publish(ta, RIGHT_HARNESS)
    expect(ta.get_by_text("Published.")).to_be_visible()
    follow(ta, "Regrade")
    ta.get_by_label("Why, as students").fill("Negative numbers were never tried.")
    press(ta, "Start")
    expect(ta.locator("#effects tbody td")).to_have_text(["100", "30", "-70", "\N{EN DASH}"])

    def assert_grade(points):
        follow(student, "Grades")
        expect(student.locator("#add .score")).to_have_text(f"{points} / 100")

    assert_grade(100)
    press(ta, "Apply")
    expect(ta.locator("#headline")).to_have_text("Applied")
    assert_grade(30)
    expect(student.locator("#add")).to_contain_text("Negative numbers were never tried.")
    press(ta, "Undo")
    expect(ta.locator("#headline")).to_have_text("Undone")
    assert_grade(100)

    follow(ta, "Gradebook")
    rows = downloaded(ta, lambda: follow(ta, "Export CSV"))
    assert [(row["name"], row["add"]) for row in rows] == [("Student One", ""), ("'=1+1", "100")]
    follow(ta, "100")
    ta.locator("#L1").click(position={"x": 30, "y": 5})
    ta.keyboard.type("Why abs?")
    press(ta, "Add the comment")
    expect(ta.locator(".margin")).to_contain_text("Why abs?")
    follow(ta, "Dashboard", "Audit log")
    expect(ta.locator("tbody tr").first).to_contain_text("Undid regrade 1 of add")
    assert complaints == []
