"""Each page, wide and narrow, light and dark: axe finds nothing serious, and nothing spills past the screen.

With SCREENSHOTS set to a folder, a picture of each is saved there.
"""

import os
from pathlib import Path

import pytest

from grader import clock, leaderboards
from grader.accounts.models import Role
from tests.support import builders, handins, lab, sample_term
from tests.support.browsing import NARROW, WIDE, complaints_of, editor, paste_code, press, sign_in
from tests.support.playground import RACY_STREAMS
from tests.support.provider import node_package
from tests.support.servers import free_port
from tests.support.stack import ROOT

LOOKS = (("wide", WIDE, "light"), ("narrow", NARROW, "dark"))
OTHER_LOOKS = (("wide", WIDE, "dark"), ("narrow", NARROW, "light"))


class Inspector:
    def __init__(self, page, url):
        self.page, self._url, self.faults = page, url, complaints_of(page)
        self._axe = (node_package("axe-core") / "axe.min.js").read_text()

    def visit(self, name, path):
        self.page.goto(self._url + path)
        self.look(name)

    def look(self, name):
        page, folder = self.page, os.environ.get("SCREENSHOTS")
        page.wait_for_load_state()
        if page.locator("[data-editor]").count():
            editor(page)
        if not folder:
            page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        page.evaluate(self._axe)
        for width, viewport, scheme in LOOKS + OTHER_LOOKS * bool(folder):
            page.set_viewport_size(viewport)
            page.evaluate("scrollTo(0, 0)")
            page.emulate_media(color_scheme=scheme)
            if folder:
                page.screenshot(
                    path=ROOT / Path(folder) / f"{name}-{width}-{scheme}.png", full_page=True, caret="initial"
                )
            if page.evaluate("document.documentElement.scrollWidth") > viewport["width"]:
                self.faults.append((name, width, "scrolls sideways"))
            for found in page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })")["violations"]:
                if found["impact"] in ("serious", "critical"):
                    self.faults.append(
                        (name, width, scheme, found["id"], [node["html"] for node in found["nodes"][:3]])
                    )


@pytest.mark.exhaustive
def test_every_page(new_page, stack, provider):
    port = free_port()
    stack.env |= {f"WARPGRADE_{name.upper()}": value for name, value in provider(f"http://127.0.0.1:{port}").items()}
    stack.start_portal("--port", str(port))
    sent, page = sample_term.fill(stack), new_page()
    inspector = Inspector(page, stack.url)
    with stack.course() as course:
        secret = builders.link(course, builders.person(course, "newcomer"), clock.now())

    inspector.visit("set-password", f"/set-password/{secret}")
    inspector.visit("sign-in", "/")
    sign_in(page, "student")
    inspector.look("exercises")
    for name, number in sent.items():
        inspector.visit(f"report-{name}", f"/submissions/{number}")
    inspector.visit("compare", f"/submissions/compare?old={sent['race']}&new={sent['passed']}")
    inspector.visit("grades", "/grades")
    inspector.visit("not-found", "/exercises/nope")
    page.goto(f"{stack.url}/account")
    page.get_by_label("Name of a new token").fill("laptop")
    press(page, "Make a token")
    page.wait_for_selector("#secret")
    inspector.look("account")
    inspector.visit("playground-new", "/playground")
    paste_code(page, RACY_STREAMS)
    press(page, "Run")
    page.locator(".streams").wait_for(timeout=90_000)
    inspector.look("playground-race")
    with stack.course() as course:
        handins.publish(course, handins.scale_exercise(more=handins.MARKED))
    inspector.visit("exercise-files", "/exercises/scale")
    inspector.visit("exercise-late", "/exercises/reduction")
    inspector.visit("exercise-open", "/exercises/sync-correctness")
    page.goto(f"{stack.url}/exercises/vecadd")
    paste_code(page, "// too late")
    press(page, "Submit")
    page.get_by_role("alert").wait_for()
    inspector.look("exercise-refused")

    page.context.clear_cookies()
    page.evaluate("document.getElementById('desk').submit()")
    page.get_by_role("heading", name="You were signed out").wait_for()
    inspector.look("signed-out")
    page.goto(f"{stack.url}/staff/inbox")
    sign_in(page, "ta")
    inspector.look("staff-inbox")
    inspector.visit("staff-student", "/staff/students/1")
    inspector.visit("staff-answer", f"/submissions/{sent['needs-review']}")

    stack.portal.stop()
    stack.env["WARPGRADE_REDIS_URL"] = f"redis://127.0.0.1:{free_port()}"  # Nothing listens, so work waits.
    stack.start_portal("--port", str(port))
    inspector.visit("report-waiting", f"/submissions/{stack.submit('sync-correctness', 'int x;', stack.new_token())}")
    with stack.course() as course:
        inspector.visit("staff-regrade-running", f"/staff/regrades/{builders.regraded(course, slug='reduction')}")
    assert inspector.faults == []


@pytest.mark.exhaustive
def test_the_pages_of_marks_and_speed(new_page, stack):
    student, ta = stack.add_person("student"), stack.add_person("ta", Role.TA)
    with stack.course() as course:
        lab.publish(course, lab.SPEED + lab.MANUAL + 'file = "notes.txt"\n')
        builders.exercise_rules(course, "lab", due=builders.NOON)
        documents = {"report.pdf": lab.pdf(), "notes.txt": b"I tried three block sizes. " * 40}
        for account, ratio in ((student, 1.37), (builders.person(course, "bob"), 0.94)):
            lab.send(course, account, documents=documents)
            lab.time_next(course, ratio)
            with course.database.writing() as session:
                leaderboards.choose_name(session, account, f"Warp {account.id}")
        lab.mark(course, ta, 1, "No plot", "No units", other=1, comment="Name your variables.")
        lab.release(course)
        lab.mark(course, ta, 2)
        lab.send(course, student, documents=documents)
    stack.start_portal()
    inspector = Inspector(page := new_page(), stack.url)
    page.goto(f"{stack.url}/exercises/lab/leaderboard")
    sign_in(page, "student")
    inspector.look("leaderboard")
    inspector.visit("report-marked", "/submissions/1")
    inspector.visit("report-provisional", "/submissions/3")
    page.context.clear_cookies()
    page.goto(f"{stack.url}/staff/marking")
    sign_in(page, "ta")
    inspector.look("staff-marking")
    inspector.visit("staff-marking-exercise", "/staff/marking/lab")
    inspector.visit("staff-marking-sheet", "/staff/marking/lab/3")
    inspector.visit("staff-leaderboard", "/exercises/lab/leaderboard")
    assert inspector.faults == []


@pytest.mark.exhaustive
def test_the_dashboard_of_the_demo(new_page, stack):
    regrade_id = sample_term.graded_demo(stack)
    password, page = stack.start_portal("--demo").wait_for(r"instructor +(\w+)\n")[1], new_page()
    inspector = Inspector(page, stack.url)
    page.goto(f"{stack.url}/staff")
    sign_in(page, "instructor", password)
    inspector.look("staff-overview")
    page.get_by_role("link", name="Sum an array", exact=True).click()
    inspector.look("staff-exercise")
    page.locator(".ranking a").first.click()
    assert page.locator(".line.error").count() > 1
    inspector.look("staff-finding")
    for name in ("gradebook", "regrades", "queue", "audit", "settings", "roster"):
        inspector.visit(f"staff-{name}", f"/staff/{name}")
    roster = b"login,name,section\ndemo-01,Demo Student 1,C\nnew,New Student,A\ninstructor,,\n"
    page.get_by_label("A Canvas, Moodle").set_input_files({"name": "r.csv", "mimeType": "", "buffer": roster})
    press(page, "Preview")
    inspector.look("staff-roster-preview")
    inspector.visit("staff-regrade", f"/staff/regrades/{regrade_id}")
    inspector.visit("staff-left-out", "/staff/grades/moodle.csv")
    for name in ("rules", "files"):
        inspector.visit(f"staff-{name}", f"/staff/exercises/reduction/{name}")
    assert inspector.faults == []
