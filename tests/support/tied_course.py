"""A course that is tied to a course of the stand-in LMS, with the rows that launches would leave."""

from functools import cache

from joserfc.jwk import RSAKey
from sqlalchemy import select

from grader import clock
from grader.audit import Actor
from grader.exercises import catalogue
from grader.grades import manual
from grader.lti import keys
from grader.lti.models import Context, Link, Member, Platform, Proof, ToolKey
from grader.lti.outbox import status
from grader.lti.outbox.models import State
from grader.lti.outbox.sender import Sender
from tests.support import builders


@cache
def _private_key():
    return RSAKey.generate_key(2048).as_pem(private=True).decode()


def add_key(session):
    """One for all tests, as making one is slow."""
    session.merge(ToolKey(kid="test", private_pem=_private_key(), signs_from=clock.now()))


def actor():
    return Actor("ta", clock.now())


class TiedCourse:
    def __init__(self, course, lms, beside=None):
        """`beside` is another that shares its registration."""
        self.course, self.lms = course, lms
        self.sender = Sender(course.installation.database)
        self.tool = beside.tool if beside else lms.register("", "", lambda: keys.key_set(course.database, clock.now()))
        self.theirs = lms.add_course()
        self.users, self.items = {}, {}
        addresses = {"auth_url": lms.auth_url, "token_url": lms.token_url, "jwks_url": lms.jwks_url}
        with course.database.writing() as session:
            add_key(session)
            platform = session.scalar(select(Platform).filter_by(client_id=self.tool.client_id))
            platform = platform or Platform(
                name=lms.NAME, issuer=lms.issuer, client_id=self.tool.client_id, **addresses
            )
            names = {"lms_id": self.theirs.id, "title": self.theirs.title, "scopes": " ".join(self.tool.scopes)}
            session.add(context := Context(platform=platform, **names))
        self.context_id, self.platform_id = context.id, platform.id

    def link(self, slug="add", maximum=100):
        link = self.theirs.add_link(self.tool, f"Homework: {slug}", maximum=maximum)
        with self.course.database.writing() as session:
            names = {"resource_link_id": link.id, "title": link.title}
            exercise_id, url = catalogue.named(session, slug).id, self.lms.line_item_url(link.line_item)
            session.add(Link(context_id=self.context_id, exercise_id=exercise_id, line_item_url=url, **names))
        self.items[slug] = link.line_item
        return link.line_item

    def join(self, account):
        self.users[account.login] = user = self.theirs.enrol(self.lms.add_user(account.login))
        with self.course.database.writing() as session:
            session.add(Member(context_id=self.context_id, user_id=account.id, subject=user.id, proof=Proof.OWNER))
        return account

    def student(self, login):
        return self.join(builders.person(self.course, login))

    def override(self, account, points, slug="add"):
        """Changes a grade, and queues it."""
        with self.course.database.writing() as session:
            manual.override(session, actor(), account, slug, points, "A reason.")
        self.sender.queue()

    def remove_override(self, account, slug="add"):
        with self.course.database.writing() as session:
            manual.remove_override(session, actor(), account, slug)
        self.sender.queue()

    def send(self):
        """One round of what the server does in the background."""
        self.sender.queue()
        self.sender.send(self.platform_id)

    def cell(self, login="ann", slug="add"):
        return self.items[slug].cell(self.users[login])

    def arrived(self, login="ann", slug="add"):
        return [score["scoreGiven"] for score in self.cell(login, slug).scores]

    def edit(self, grade, login="ann", slug="add"):
        self.lms.edit_grade(self.items[slug], self.users[login], grade)

    def entries(self, state):
        with self.course.database.reading() as session:
            return status.entries(session, State(state), status.Filter())

    def counts(self):
        with self.course.database.reading() as session:
            return {str(state): count for state, count in status.counts(session, status.Filter()).items() if count}

    def overview(self):
        with self.course.database.reading() as session:
            return status.overview(session)

    def change(self, model, **values):
        """Of the first row, through the ORM as a launch would."""
        with self.course.database.writing() as session:
            row = session.scalars(select(model)).first()
            for name, value in values.items():
                setattr(row, name, value)
