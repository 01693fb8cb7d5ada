"""Deep Linking, a launch, the members and a score, against platform code that we did not write."""

import os
import re
from pathlib import Path

import pytest

from grader.accounts import people
from grader.accounts.models import Role
from grader.grades import manual
from tests.lti_platforms.steps import connect_and_pick, errors_of, hand_in, picture, tool
from tests.support.browsing import expect, press
from tests.support.builders import BY_STAFF
from tests.support.servers import eventually

SITES = Path(__file__).with_name("sites")
TEACHER, STUDENT = 1, 231


@pytest.mark.parametrize("name", ["open_edx", "open_learning"])
def test_a_course_from_its_first_assignment_to_a_grade(stack, new_page, name):
    def run(*arguments):
        done = stack.run(*arguments)
        assert done.returncode == 0, done.stderr

    def ask(path):
        return stack.http.get(f"{url}/{path}", timeout=90).json()

    stack.start_portal()
    site = stack.spawn(os.environ["LTI_PLATFORMS_PYTHON"], str(SITES / f"{name}.py"), str(stack.folder), stack.url)
    url = site.wait_for(r"The site is at (\S+)\n")[1]
    stack.add_person("prof", Role.INSTRUCTOR)
    run("rules", "exercise", "add", "--graded")
    run("lti", "add", name, *(f"--{option}={value}" for option, value in ask("registration").items()))

    teacher = new_page()
    teacher.goto(f"{url}/pick/{TEACHER}")
    portal = connect_and_pick(teacher, "prof", "Add two integers")
    expect(tool(teacher).get_by_text("successfully saved")).to_be_visible()
    (item,) = ask("picked")["items"]
    assert (item["custom"], item["lineItem"]["scoreMaximum"]) == ({"exercise": "add"}, 100)

    student = new_page()
    errors = errors_of(student)
    student.goto(f"{url}/launch/{STUDENT}")
    expect(tool(student).locator(".who")).to_have_text(re.compile(rf"person{STUDENT}\+"))
    hand_in(tool(student))
    picture(student, name)
    assert errors == []
    assert eventually(lambda: ask("gradebook"), "the score", seconds=120) == {str(STUDENT): 1}

    portal.goto(f"{stack.url}/staff/lms")
    press(portal, "Preview the LMS's roster")
    expect(portal.get_by_text("229 added, 0 changed, 0 dropped, 1 unchanged")).to_be_visible()
    assert len(re.findall(r'"GET \S*/members\S* HTTP/1.1" 200', site.output)) == 3
    press(portal, "Import")
    expect(portal.get_by_role("heading", name="Linked people")).to_contain_text("231")

    run("lti", "keys", "--replace")
    login = portal.get_by_role("cell", name=re.compile(r"^person10\+")).inner_text()
    with stack.course() as course:
        for changes in ((10, 90, 40), (55.5,)):
            for points in changes:
                with course.database.writing() as session:
                    manual.override(session, BY_STAFF, people.find(session, login), "add", points, "By hand.")
            share = pytest.approx(changes[-1] / 100)
            eventually(lambda share=share: ask("gradebook").get("10") == share, "a score with no launch", seconds=120)
