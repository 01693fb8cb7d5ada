"""A program exercise of several files, from Chromium through Celery and back."""

import itertools

import pytest

from grader.accounts.models import Role
from tests.support.browsing import complaints_of, expect, press, sign_in
from tests.support.handins import (
    INTERFACE,
    MARKED,
    PDF,
    RIGHT,
    SCALE,
    TWICE,
    UNGUARDED,
    encoded,
    notebook,
    project,
    publish,
    scale_exercise,
    write,
    zipped,
)
from tests.support.stack import Stack

_numbers = itertools.count()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("served")) as stack:
        with stack.course() as course:
            publish(course, scale_exercise(more=MARKED))
        stack.start_all()
        yield stack


@pytest.fixture
def at(new_page, served):
    def page_at(path, role=Role.STUDENT, **options):
        page = new_page(**options)
        page.goto(served.url + path)
        sign_in(page, served.add_person(f"p{next(_numbers)}", role).login)
        return page

    return page_at


def choose(page, files):
    chosen = [{"name": name, "mimeType": "", "buffer": encoded(data)} for name, data in files.items()]
    page.get_by_label("Or send files").set_input_files(chosen)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    return page.locator(".cm-content:visible")


def text_of(page, name):
    return page.locator(f'.file[data-name="{name}"] textarea')


@pytest.mark.exhaustive
def test_from_a_zip_through_a_fault_in_a_header_to_a_comment_on_its_repair(at):
    page = at("/exercises/scale")
    complaints = complaints_of(page)
    choose(page, {"lab.zip": zipped(project({"src/scale.cu": SCALE, "src/twice.cuh": UNGUARDED}))})
    expect(text_of(page, "twice.cuh")).to_have_value(UNGUARDED)
    press(page, "Run")
    expect(page.locator("#headline")).to_have_text("Failed")
    expect(page.locator(".finding h3").first).to_contain_text("Line 5 of twice.cuh")
    expect(page.locator(".has-findings")).to_have_text("twice.cuh")

    open_tab(page, "twice.cuh").locator(".marked-error").click()
    page.keyboard.press("Home")
    page.keyboard.insert_text("if (i < n) ")
    expect(text_of(page, "twice.cuh")).to_have_value(TWICE)
    page.get_by_role("button", name="Submit", exact=True).dblclick(delay=100)
    expect(page.locator("#question")).to_contain_text("report.pdf is missing")
    choose(page, {"hw3.pdf": PDF})
    expect(page.locator("#attached")).to_contain_text("hw3.pdf")
    page.get_by_role("button", name="Submit", exact=True).dblclick(delay=100)
    expect(page.locator("#headline")).to_have_text("Passed")
    expect(page.locator("#history li")).to_have_count(1)
    assert complaints == []

    staff = at(page.get_by_role("link", name="Full report").get_attribute("href"), Role.TA)
    staff.locator("#F2-L5").click(position={"x": 20, "y": 5})
    staff.keyboard.type("Good.")
    press(staff, "Add the comment")
    expect(staff.locator("#F2-L5 + .margin")).to_contain_text("Good.")


@pytest.mark.exhaustive
def test_tabs_are_added_removed_and_kept_apart_from_an_older_page(at, tmp_path):
    page = at("/exercises/scale")
    complaints = complaints_of(page)
    open_tab(page, "scale.h").press("x")
    expect(text_of(page, "scale.h")).to_have_value(INTERFACE)
    page.get_by_role("tab", name="scale.h").press("ArrowRight")
    expect(page.get_by_role("tab", selected=True)).to_have_text("scale.cu")

    page.get_by_text("Add a file").click()
    page.get_by_label("Its name").fill("more.cu")
    page.get_by_label("Its name").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("a name like *.cuh")
    page.get_by_label("Its name").fill("more.cuh")
    press(page, "Add")
    expect(page.get_by_role("tab", selected=True)).to_have_text("more.cuh")
    open_tab(page, "more.cuh").fill("// Mine.")
    expect(page.locator("#saved")).to_have_text("Draft saved")

    newer = page.context.new_page()
    newer.goto(page.url)
    expect(open_tab(newer, "more.cuh")).to_have_text("// Mine.")
    press(newer, "Remove more.cuh")
    expect(newer.get_by_role("tab")).to_have_text(["scale.cu", "twice.cuh", "scale.h"])
    expect(newer.locator("#earlier")).to_contain_text("// Mine.")
    expect(page.locator("#saved")).to_have_text("Changed elsewhere")

    choose(newer, {"twice.cuh": UNGUARDED})
    expect(newer.locator("#taken")).to_have_text("scale.cu stays as it was in the editor.")
    choose(newer, {"a.zip": zipped({"a/scale.cu": SCALE, "b/scale.cu": "// Another."})})
    expect(newer.get_by_role("alert")).to_contain_text("a/scale.cu and b/scale.cu")
    expect(text_of(newer, "twice.cuh")).to_have_value(UNGUARDED)
    with newer.expect_file_chooser() as chooser:
        press(newer, "Open a folder")
    chooser.value.set_files(write(tmp_path, project(RIGHT | {"a.out": bytes(70 << 20)})) / "lab")
    expect(text_of(newer, "scale.cu")).to_have_value(SCALE)
    expect(text_of(newer, "twice.cuh")).to_have_value(TWICE)
    assert complaints == []


@pytest.mark.exhaustive
def test_a_notebook_and_its_report_without_scripts(at):
    page = at("/exercises/scale", java_script_enabled=False)
    expect(page.get_by_label("twice.cuh")).to_be_visible()
    cells = (f"%%writefile {name}\n{text}" for name, text in RIGHT.items())
    choose(page, {"lab.ipynb": notebook(*cells)})
    press(page, "Submit")
    expect(page.locator("#question")).to_contain_text("report.pdf is missing")
    expect(page.get_by_label("twice.cuh")).to_have_value(TWICE)
    choose(page, {"report.pdf": PDF})
    press(page, "Submit")
    expect(page.locator("#headline")).to_have_text("Passed")
    expect(page.get_by_role("link", name="report.pdf")).to_be_visible()
