"""A student's way through an exercise, in Chromium."""

import itertools
import re
from datetime import timedelta

import pytest

from grader import clock
from tests.support import builders
from tests.support.browsing import NARROW, code, complaints_of, editor, expect, paste_code, press, sign_in
from tests.support.builders import SOURCE, exercise_file
from tests.support.servers import free_port
from worker.model.source import MAX_BYTES

RACY = "\n\n" + exercise_file("reduction", "mistakes/no-barrier-between-steps.cu")
_numbers = itertools.count()


@pytest.fixture
def login(served):
    return served.add_person(f"s{next(_numbers)}").login


@pytest.fixture
def at(new_page, served, login):
    def page_at(path, **options):
        page = new_page(**options)
        page.goto(served.url + path)
        sign_in(page, login)
        return page

    return page_at


def test_from_sign_in_through_a_race_and_its_repair_to_the_grade(new_page, served):
    with served.course() as course:
        builders.exercise_rules(course, "reduction", due=clock.now() - timedelta(hours=2), late_penalty=10, attempts=3)
    page, loads = new_page(), []
    complaints = complaints_of(page)
    page.goto(served.url)
    sign_in(page, served.add_person("student").login)
    page.get_by_role("link", name="Sum an array", exact=True).click()
    expect(editor(page).locator(".keyword").first).to_have_text("__global__")
    page.on("request", lambda request: request.is_navigation_request() and loads.append(request.url))
    headline, terms = page.locator("#headline"), page.locator("#terms")

    paste_code(page, RACY)
    editor(page).press("Control+Enter")
    expect(headline).to_have_text("Failed")
    expect(page.locator("#latest h2").first).to_contain_text("Run")
    expect(page.locator(".cases")).not_to_contain_text("hidden")
    expect(terms).to_contain_text("3 of 3 left")
    expect(code(page)).to_have_value(RACY)

    press(page, "Submit")
    expect(page.locator("#latest h2").first).to_contain_text("Submission")
    expect(page.locator("#latest .receipt")).to_contain_text("1 day late")
    expect(headline).to_have_text("Failed")
    expect(terms).to_contain_text("2 of 3 left")
    finding = page.locator(".finding").first
    expect(finding).to_contain_text("data-race")
    expect(finding.locator(".lanes th")).to_have_text([re.compile(r"Thread \d+")] * 2)
    accused = RACY.split("\n")[int(re.search(r"Line (\d+)", finding.inner_text())[1]) - 1]
    expect(page.locator(".marked-error")).to_have_text(accused)
    expect(finding.locator(".quoted").last).to_have_text(accused)

    page.locator(".marked-error").click()
    for key in ("End", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("__syncthreads();")
    press(page, "Submit")
    expect(headline).to_have_text("Passed")
    expect(page.locator(".summary .score")).to_have_text("100 / 100")
    expect(page.locator(".marked-error")).to_have_count(0)
    assert loads == []

    press(page, "Compare")
    expect(page.locator(".diff ins")).to_have_text(["__syncthreads();"])
    page.get_by_role("link", name="Grades").click()
    expect(page.locator("#reduction .score")).to_have_text("90 / 100")
    expect(page.locator("#reduction .working")).to_contain_text("1 day at 10%")
    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert complaints == []


@pytest.mark.exhaustive
def test_the_draft_is_saved_as_one_types_and_as_one_leaves(at):
    page = at("/exercises/add")
    paste_code(page, "// typed")
    expect(page.locator("#saved")).to_have_text("Draft saved")
    expect(code(at("/exercises/add"))).to_have_value("// typed")
    paste_code(page, "// left at once")
    page.get_by_role("link", name="Start over").click()
    expect(code(page)).to_have_value(exercise_file("add", "starter.cu"))
    page.get_by_role("link", name="Back to your draft").click()
    expect(code(page)).to_have_value("// left at once")
    page.get_by_role("link", name="Start over").click()
    expect(page.get_by_role("link", name="Back to your draft")).to_be_visible()
    editor(page).press("x")
    expect(page.locator("#saved")).to_have_text("Draft saved")
    expect(page.get_by_role("link", name="Back to your draft")).to_have_count(0)
    page.get_by_text("Earlier drafts (1)").click()
    page.get_by_role("link", name="Draft of").click()
    expect(code(page)).to_have_value("// left at once")


def test_neither_back_nor_a_hasty_reload_brings_older_code_over_the_draft(at):
    page = at("/exercises/add")
    paste_code(page, "// older")
    page.get_by_role("link", name="Grades").click()
    page.get_by_role("link", name="Add two integers").click()
    paste_code(page, "// newer")
    expect(page.locator("#saved")).to_have_text("Draft saved")
    page.go_back()
    page.go_back()
    expect(editor(page)).to_have_text("// newer")
    page.route("**/exercises/add", lambda route: route.abort())
    paste_code(page, "// unsaved")
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    expect(page.locator("#saved")).to_contain_text("Draft not saved")


def test_an_older_tab_is_told_at_once_and_loses_neither_draft(at):
    old = at("/exercises/add")
    paste_code(old, "// first")
    expect(old.locator("#saved")).to_have_text("Draft saved")
    new = old.context.new_page()
    new.goto(old.url)
    paste_code(new, "// an hour's work")
    expect(old.locator("#saved")).to_have_text("Changed elsewhere")
    paste_code(old, "// typed in the old tab")
    expect(old.locator("#earlier")).to_contain_text("// typed in the old tab")
    expect(new.locator("#saved")).to_have_text("Draft saved")
    press(old, "Make this code my draft")
    expect(old.locator("#saved")).to_have_text("Draft saved")
    expect(old.locator("#earlier")).to_contain_text("// an hour's work")
    new.get_by_role("link", name="Open the newer draft").click()
    expect(code(new)).to_have_value("// typed in the old tab")


@pytest.mark.exhaustive
def test_a_save_whose_answer_was_lost_is_no_conflict(at):
    page = at("/exercises/add")
    editor(page)
    page.route("**/exercises/add", lambda route: (route.fetch(), route.abort()), times=1)
    paste_code(page, "// arrived")
    expect(page.locator("#saved")).to_contain_text("Draft not saved")
    paste_code(page, "// typed next")
    expect(page.locator("#saved")).to_have_text("Draft saved")
    expect(code(at("/exercises/add"))).to_have_value("// typed next")


def test_a_deadline_that_passed_unseen_is_asked_about_and_a_double_click_is_no_answer(at, served):
    page = at("/exercises/vecadd")
    paste_code(page, "not code")
    with served.course() as course:
        builders.exercise_rules(course, "vecadd", due=clock.now() - timedelta(hours=2), late_penalty=50)
    page.get_by_role("button", name="Submit", exact=True).dblclick(delay=100)
    expect(page.locator("#question")).to_contain_text("1 day late. If it counts, it loses 50% of its score.")
    expect(page.locator("#terms")).to_contain_text("50% off a day")
    press(page, "Run")
    expect(page.locator("#headline")).to_have_text("Did not compile")
    expect(page.locator("#history li")).to_have_count(0)
    press(page, "Submit anyway")
    expect(page.locator("#history li")).to_have_count(1)
    press(page, "Submit")
    expect(page.locator("#resent")).to_contain_text("not submitted again")
    expect(page.locator("#history li")).to_have_count(1)


def test_submit_counts_once_when_clicked_twice_and_is_not_lost_behind_a_run(at):
    page = at("/exercises/add")
    paste_code(page, SOURCE.decode())
    page.evaluate("['run', 'submit', 'submit'].forEach((name) => document.querySelector(`[value=${name}]`).click())")
    expect(page.locator("#headline")).to_have_text("Passed")
    press(page, "Run")
    expect(page.locator("#headline")).to_have_text("Passed the visible cases")
    expect(page.locator("#history li")).to_have_count(1)


def drop(page, data, name):
    make = """([data, name]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(data)], name));
        return transfer;
    }"""
    editor(page).dispatch_event("drop", {"dataTransfer": page.evaluate_handle(make, [list(data), name])})


@pytest.mark.exhaustive
def test_a_dropped_file_shows_in_the_editor_and_is_stored_as_sent(at):
    page, text = at("/exercises/add"), "// für\n" + SOURCE.decode()
    saved = text.replace("\n", "\r\n").encode("utf-16")
    drop(page, saved, "my <b> add.cu")
    expect(editor(page)).to_contain_text("// für")
    press(page, "Submit")
    expect(page.locator("#headline")).to_have_text("Passed")
    expect(page.locator(".receipt code")).to_have_text("my <b> add.cu")
    assert (
        page.request.get(page.get_by_role("link", name="Full report").evaluate("a => a.href") + "/file").body() == saved
    )

    drop(page, b"%PDF-1.7", "report.pdf")
    expect(page.get_by_role("alert")).to_contain_text("a PDF")
    page.get_by_label("Or send files").set_input_files({"name": "a", "mimeType": "", "buffer": b"x" * (MAX_BYTES + 1)})
    expect(page.get_by_role("alert")).to_contain_text("256 KiB")
    expect(code(page)).to_have_value(text)

    drop(page, SOURCE + b"// chosen, then thought better of", "add.cu")
    expect(editor(page)).to_contain_text("thought better")
    paste_code(page, "not code")
    press(page, "Run")
    expect(page.locator("#headline")).to_have_text("Did not compile")


def test_a_sign_in_that_ends_costs_no_code_and_gives_it_to_nobody_else(at, served, login):
    page = at("/exercises/add")
    other_tab = page.context.new_page()
    other_tab.goto(served.url)
    press(other_tab, "Sign out")
    paste_code(page, SOURCE.decode())
    press(page, "Submit")
    expect(page.get_by_role("alert")).to_contain_text("You were signed out")
    sign_in(other_tab, served.add_person("next-at-the-desk").login)
    press(page, "Submit")
    expect(page.get_by_role("alert")).to_contain_text("expired")
    press(other_tab, "Sign out")
    sign_in(other_tab, login)
    press(page, "Submit")
    expect(page.locator("#headline")).to_have_text("Passed")


@pytest.mark.exhaustive
def test_the_keyboard_alone_gets_into_the_editor_and_out_to_submit(at):
    page = at("/exercises/add")
    editor(page)
    page.get_by_role("link", name="Start over").focus()
    for key in ("Tab", "Control+a", "Delete", "Tab", "x", "Escape", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(code(page)).to_have_value("    x")
    expect(page.locator("#announcer")).to_have_text("Did not compile")
    expect(page.locator("#latest h2").first).to_contain_text("Submission")


def test_the_plain_text_area_works_where_the_editor_is_not_built(at):
    page = at("/")
    page.route("**/exercises/add", lambda route: route.fulfill(**without_editor(route.fetch())), times=1)
    page.get_by_role("link", name="Add two integers").click()
    expect(page.get_by_text("you can drop them here")).to_be_visible()
    page.get_by_label("Your code").fill(SOURCE.decode())
    press(page, "Run")
    expect(page.locator("#headline")).to_have_text("Passed the visible cases")
    expect(page.locator(".cm-editor, .summary .score")).to_have_count(0)


def without_editor(response):
    return {"response": response, "body": re.sub(r' data-editor="[^"]+"', "", response.text())}


@pytest.mark.exhaustive
def test_a_phone_without_scripts_gets_its_report(at):
    page = at("/exercises/sync-correctness", java_script_enabled=False, viewport=NARROW)
    press(page, "Submit")
    expect(page.locator("#headline")).to_have_text("Failed")
    page.wait_for_load_state()
    remark = page.locator(".remark > span").first.bounding_box()
    assert remark["x"] + remark["width"] < NARROW["width"]


@pytest.mark.exhaustive
def test_the_place_in_the_queue_moves_without_a_reload(new_page, stack):
    stack.env["WARPGRADE_REDIS_URL"] = f"redis://127.0.0.1:{free_port()}"  # Nothing listens, so nothing is graded.
    ann, page = stack.add_person("ann"), new_page()
    stack.start_portal()
    page.goto(f"{stack.url}/exercises/add")
    sign_in(page, "ann")
    with stack.course() as course:
        builders.submission(course, ann)
        editor(page)
        press(page, "Submit")
        expect(page.locator("#place")).to_have_text("2")
        builders.finish_next(course, builders.report())
        expect(page.locator("#place")).to_have_text("1")
        builders.finish_next(course, builders.report(verdict="needs-review", score=None))
        expect(page.locator("#headline")).to_have_text("Needs review")


@pytest.mark.exhaustive
def test_the_universitys_sign_in_leads_back_to_the_page(new_page, stack, provider):
    port = free_port()
    stack.env |= {f"WARPGRADE_{name.upper()}": value for name, value in provider(f"http://127.0.0.1:{port}").items()}
    stack.add_person("ann")
    stack.start_portal("--port", str(port))
    page = new_page()
    page.goto(f"{stack.url}/grades")
    page.get_by_role("link", name="Sign in with your university").click()
    page.get_by_label("Subject").fill("7")
    page.get_by_label("Username").fill("ann")
    press(page, "Continue")
    expect(page.get_by_role("heading", name="Grades")).to_be_visible()
