"""Staff follow grades to the LMS, with the server's own sender."""

import pytest

from grader.accounts.models import Role
from tests.grader.browser.test_every_page import Inspector
from tests.support import builders
from tests.support.browsing import expect, press, sign_in
from tests.support.lms_platform import Moodle
from tests.support.servers import eventually
from tests.support.tied_course import TiedCourse


@pytest.mark.exhaustive
def test_an_instructor_sees_why_and_sends_again(new_page, stack):
    stack.add_person("prof", Role.INSTRUCTOR)
    with Moodle(host="127.0.0.1") as lms, stack.course() as course:
        builders.exercise_rules(course, graded=True)
        tied = TiedCourse(course, lms)
        tied.link()
        tied.link("vecadd")
        students = [tied.student(login) for login in ("ann", "bo", "cy", "di", "ed")]
        builders.person(course, "flo")
        tied.theirs.remove(tied.users["bo"])
        tied.cell("cy").is_locked = True
        for number, student in enumerate(students):
            tied.override(student, 72.5 + number)
        tied.edit(95, "ed")
        stack.start_portal()
        eventually(lambda: tied.counts() == {"refused": 2, "waiting": 1, "sent": 2}, "the first tries")
        tied.remove_override(students[3])

        inspector = Inspector(page := new_page(), stack.url)
        page.goto(f"{stack.url}/staff/lms")
        sign_in(page, "prof")
        page.get_by_role("link", name="Grades for the LMS").click()
        expect(page.get_by_text("changed in the LMS to 95 of 100")).to_be_visible()
        for state in ("Waiting", "Withheld", "Sent", "Refused"):
            page.get_by_role("link", name=state).click()
            inspector.look(f"staff-lms-{state.lower()}")

        older_tab = page.context.new_page()
        older_tab.goto(page.url)
        tied.theirs.enrol(tied.users["bo"])
        press(page, "Pause")
        for tab in (page, older_tab):
            tab.get_by_role("button", name="Send again: bo").dblclick()
            expect(tab.get_by_text("once sending is resumed: 1.")).to_be_visible()
        inspector.look("staff-lms-paused")
        lms.faults.is_down = True
        press(page, "Resume")
        eventually(lambda: tied.overview().outages, "the outage")
        page.reload()
        inspector.look("staff-lms-outage")
        lms.faults.is_down = False
        press(page, "Try all unsent again")
        eventually(lambda: tied.counts() == {"refused": 1, "waiting": 1, "withheld": 1, "sent": 3}, "bo's grade")
        assert tied.arrived("bo") == [73.5]
    assert inspector.faults == []
