"""More courses beside the first."""

import re

from grader import administration
from grader.audit import COMMAND_LINE, Actor
from tests.support.builders import NOON, post_form
from tests.support.graded_course import make_graded

BY_COMMAND = Actor(COMMAND_LINE, NOON)


def new_course(beside, slug="other", title=None):
    """Its exercises are graded, as the fixture `course`'s are."""
    with beside.installation.database.writing() as session:
        administration.create_course(session, BY_COMMAND, slug, title)
    make_graded(course := beside.installation.course(slug))
    return course


def make_administrator(course, login="root"):
    with course.installation.database.writing() as session:
        return administration.add_administrator(session, login, NOON)


def ask_for_link(browser, owner):
    return post_form(browser, f"/staff/students/{owner.id}/link", page="/")


def link_in(page):
    return re.search(r'id="secret"[^>]* value="[^"]*(/set-password/[^"]+)"', page.text)[1]
