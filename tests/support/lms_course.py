"""A course of the stand-in LMS beside one of ours, with launches through the portal's test client."""

import re

from markupsafe import Markup
from sqlalchemy import select

from grader import administration, clock
from grader.accounts.models import Role, User
from grader.lti import keys, linking, platforms
from grader.lti.addresses import ToolAddresses
from grader.lti.models import Member
from grader.lti.platforms import Registration
from tests.support import builders
from tests.support.html_forms import forms_in


def registration_of(lms, tool, name="Our LMS"):
    return Registration(name, lms.issuer, tool.client_id, lms.auth_url, lms.token_url, lms.jwks_url)


def register(installation, lms, jwks=None):
    """Both sides, as two administrators do by hand. Returns the LMS's tool and the id of our platform."""
    ours = ToolAddresses(installation.url)
    tool = lms.register(ours.login, ours.launch, jwks or (lambda: keys.key_set(installation.database, clock.now())))
    tool.custom = {"username": "$User.username"}
    with installation.database.writing() as session:
        return tool, platforms.add(session, registration_of(lms, tool)).id


def other_course(course, slug):
    with course.installation.database.writing() as session:
        administration.create_course(session, builders.BY_STAFF, slug)
    return course.installation.course(slug)


def words(page):
    """Its text, with a space between a table's cells."""
    return " ".join(Markup(page.text.replace("</td>", " ")).striptags().split())


def signed_in_as(browser):
    found = re.search(r'class="who">([^<]+)<', browser.get("/", follow_redirects=True).text)
    return found and found[1]


class LmsCourse:
    """Its deployment is accepted. It is not tied yet."""

    def __init__(self, app, course, lms, registered=None, title="Parallel programming"):
        self.app, self.course, self.lms = app, course, lms
        self.tool, self.platform_id = self.registered = registered or register(course.installation, lms)
        self.theirs = lms.add_course(title)
        self.link = self.theirs.add_link(self.tool, "First steps", custom={"exercise": "add"})
        self.teacher = self.enrol("Grace Hopper", "Instructor")
        with course.installation.database.writing() as session:
            platforms.accept(session, self.platform_id, self.theirs.deployment_id(self.tool))

    def enrol(self, name, role="Learner", **details):
        details = {"email": f"{name.split()[0].lower()}@example.edu"} | details
        return self.theirs.enrol(self.lms.add_user(name, **details), role)

    def authorised(self, browser, launch):
        """The form that the LMS has the browser post to us."""
        answer = browser.post("/lti/login", data=launch.login)
        assert answer.status_code == 302, answer.text
        return self.lms.authorize(answer.location)

    def send(self, launch, browser=None):
        """The last answer. It knows its `browser`."""
        browser = browser or self.app.test_client()
        answer = browser.post("/lti/launch", data=self.authorised(browser, launch), follow_redirects=True)
        answer.browser = browser
        return answer

    def open(self, user, browser=None, link=None):
        return self.send(self.lms.launch(link or self.link, user), browser)

    def pick(self, user):
        return self.send(self.lms.picking(self.tool, self.theirs, user))

    def code_of(self, login):
        with self.course.installation.database.writing() as session:
            return linking.new_code(session, login, clock.now())

    def tie(self, login="prof"):
        if login not in self.people():
            builders.person(self.course, login, Role.INSTRUCTOR)
        page = self.open(self.teacher)
        done = step(step(page, "code", code=self.code_of(login)), "tie", course=self.course.slug)
        assert done.request.path.endswith("/exercises/add"), done.text
        return self

    def people(self):
        with self.course.database.reading() as session:
            return {user.login: user for user in session.scalars(select(User))}

    def person(self, user):
        """Whom this user of the LMS is linked to, if anybody."""
        with self.course.database.reading() as session:
            return session.scalar(select(User).join(Member).where(Member.subject == user.id).limit(1))


def step(page, name, **typed):
    """Send the form of a launch's page that takes this step."""
    form = next(each for each in forms_in(page) if each["step"] in (name, None))
    answer = page.browser.post(form.action, data=form.fields | {"step": name} | typed, follow_redirects=True)
    answer.browser = page.browser
    return answer
