"""The stand-in for Canvas and Moodle, in Chromium."""

import re

import pytest

from grader import administration, clock
from grader.accounts.models import Role
from grader.portal.app import create_app
from tests.grader.browser.test_every_page import Inspector
from tests.lti_platforms.steps import connect_and_pick, errors_of, hand_in, picture, tool, use_a_code
from tests.support import builders
from tests.support.browsing import expect, press, sign_in
from tests.support.graded_course import make_graded
from tests.support.lms_course import LmsCourse, register
from tests.support.lms_platform import Canvas, Moodle
from tests.support.servers import eventually

EXERCISE = "Add two integers"


def deploy(stack, lms):
    """A course that is tied already."""
    with stack.course() as course:
        make_graded(course)
        registered = register(course.installation, lms, f"{stack.url}/lti/jwks")
        return LmsCourse(create_app(course.installation), course, lms, registered).tie()


@pytest.mark.parametrize("kind", [Canvas, Moodle])
def test_from_an_invitation_to_a_grade(stack, new_page, kind):
    stack.start_portal()
    stack.add_person("prof", Role.INSTRUCTOR)
    stack.add_person("root", Role.TA)
    with stack.course() as course, course.installation.database.writing() as session:
        administration.add_administrator(session, "root", clock.now())
    with stack.course() as course:
        builders.exercise_rules(course, graded=True)
        builders.enrol(course, "login,name,email\nalee,Ann Lee,ann@example.edu\n")
        builders.set_password(course, builders.account_of(course, "alee"))

    with kind() as lms:
        admin = new_page()
        admin.goto(f"{stack.url}/admin")
        sign_in(admin, "root")
        admin.get_by_role("link", name="Register Canvas, Moodle").click()
        admin.get_by_label("What to call it").fill(kind.__name__)
        press(admin, "Make an invitation")
        admin.goto(lms.registration_page(admin.get_by_label("The invitation").input_value()))
        expect(tool(admin).get_by_role("button", name="Register")).to_be_visible()
        picture(admin, "register")
        tool(admin).get_by_role("button", name="Register").dblclick()
        tool(admin).get_by_role("button", name="Finish").click()
        expect(admin.get_by_text("The tool has finished.")).to_be_visible()
        (registered,) = lms.tools.values()
        registered.is_active = True

        theirs = lms.add_course()
        grace = theirs.enrol(lms.add_user("Grace Hopper", "grace@example.edu"), "Instructor")
        teacher = new_page()
        if kind is Canvas:
            teacher.goto(lms.picker_page(registered, theirs, grace))
            expect(tool(teacher).get_by_text("has not been accepted")).to_be_visible()
            admin.goto(f"{stack.url}/admin/lms")
            picture(admin, "admin")
            press(admin, "Accept")
            expect(admin.get_by_text("The deployment may launch.")).to_be_visible()
        admin.context.close()
        errors = errors_of(teacher)
        teacher.goto(lms.picker_page(registered, theirs, grace))
        portal = connect_and_pick(teacher, "prof", EXERCISE)
        expect(tool(teacher).get_by_text("Links added: 1")).to_be_visible()
        assert errors == []

        (link,), ann = theirs.links, theirs.enrol(lms.add_user("Ann Lee", "ann@example.edu"))
        student = new_page()
        errors = errors_of(student)
        student.goto(lms.launch_page(link, ann))
        expect(tool(student).get_by_role("heading", name="Do you have an account already?")).to_be_visible()
        picture(student, "link")
        portal.goto(f"{stack.url}/staff/lms")
        picture(portal, "staff")
        use_a_code(student, "alee").close()
        expect(tool(student).locator(".who")).to_have_text("alee")
        second = student.context.new_page()
        second.goto(lms.launch_page(link, ann))
        expect(tool(second).get_by_role("heading", name=EXERCISE).first).to_be_visible()
        second.close()
        hand_in(tool(student))
        picture(student, "exercise")
        assert errors == []
        eventually(lambda: link.line_item.cell(ann).grade == 100, "the score", seconds=120)

        for number in range(120):
            theirs.enrol(lms.add_user(f"Student{number} Number{number}", f"s{number}@example.edu"))
        press(portal, "Preview the LMS's roster")
        expect(portal.get_by_text("120 added, 0 changed, 0 dropped, 1 unchanged")).to_be_visible()
        portal.get_by_role("button", name="Import").dblclick()
        expect(portal.get_by_text("The roster is imported: 120 added")).to_be_visible()


def test_frames_windows_and_cookies(stack, new_page):
    stack.start_portal()
    with Moodle() as lms, Moodle(host="127.0.0.1") as same_site:
        site, page = deploy(stack, lms), new_page()
        ann, errors = site.enrol("Ann Lee"), errors_of(page)
        page.goto(lms.launch_page(site.link, ann))
        tool(page).get_by_role("link", name="Playground").click()
        expect(tool(page).locator(".who")).to_have_text(re.compile(r"ann\+"))
        expect(tool(page).locator(".cm-content")).to_be_visible()
        # The setting is in force: an ordinary third-party cookie is not kept.
        keep = "document.cookie = 'plain=1; SameSite=None; Secure'; document.cookie"
        assert "plain" not in page.frame("tool").evaluate(keep)
        assert errors == []

        outside = page.context.new_page()
        outside.goto(stack.url)
        expect(outside.get_by_role("heading", name="Sign in")).to_be_visible()
        tool(page).get_by_role("button", name="Sign out").click()
        expect(tool(page).get_by_role("heading", name="Sign in")).to_be_visible()

        page.goto(lms.launch_page(site.link, ann, window=True))
        expect(page.locator(".who")).to_have_text(re.compile(r"ann\+"))
        assert page.url == f"{stack.url}/exercises/add"

        nearby = deploy(stack, same_site)
        page.goto(same_site.launch_page(nearby.link, nearby.teacher))
        tool(page).get_by_role("link", name="Dashboard").click()
        expect(tool(page).locator(".who")).to_have_text("prof")

        # Another site cannot frame the pages, although the browser has launched.
        with Moodle(host="127.0.0.1") as stranger:
            page.goto(f"{stranger.url}/storage")
            with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
                page.set_content(f'<iframe src="{stack.url}/"></iframe>')

        none_in_frames = {"content_settings": {"exceptions": {"cookies": {"127.0.0.1,localhost": {"setting": 2}}}}}
        strict = new_page(none_in_frames)
        strict.goto(lms.launch_page(site.link, ann))
        with strict.context.expect_page() as opened:
            tool(strict).get_by_role("link", name="Open Warpgrade").click()
        expect(opened.value.locator(".who")).to_have_text(re.compile(r"ann\+"))
        picture(strict, "window")


def test_every_page_through_axe(stack, new_page):
    stack.start_portal()
    stack.add_person("prof", Role.INSTRUCTOR)
    with Moodle(host="127.0.0.1") as lms:
        site, page = deploy(stack, lms), new_page()
        builders.enrol(site.course, "login,name,email\nalee,Ann Lee,ann@example.edu\n")
        with site.course.installation.database.writing() as session:
            administration.add_administrator(session, "prof", clock.now())
        untied = LmsCourse(site.app, site.course, lms, site.registered)
        inspector = Inspector(page, stack.url)
        for name, launch in {
            "link": lms.launch(site.link, site.enrol("Ann Lee")),
            "pick": lms.picking(site.tool, site.theirs, site.teacher),
            "tie": lms.launch(untied.link, untied.teacher),
            "refused": lms.launch(untied.link, untied.enrol("Bo Chan")),
            "exercise": lms.launch(site.link, site.teacher),
        }.items():
            page.goto(lms.page_of(launch, window=True))
            expect(page.locator(".brand")).to_be_visible()
            inspector.look(f"lti-{name}")
        for name, path in {"code": "/lti/code", "admin": "/admin/lms", "staff": "/staff/lms"}.items():
            inspector.visit(f"lti-{name}", path)
        press(page, "Preview the LMS's roster")
        expect(page.get_by_role("heading", name="Preview")).to_be_visible()
        inspector.look("lti-roster")
    assert inspector.faults == []
