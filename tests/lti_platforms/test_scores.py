"""Scores against platform code that we did not write: several in one second, a zero, and an answer that is lost."""

import os
from pathlib import Path

import pytest

from grader import clock
from grader.exercises import catalogue
from grader.grades import manual
from grader.lti.client import READ_RESULT_SCOPE, SCORE_SCOPE, PlatformClient
from grader.lti.models import Context, Link, Member, Platform, Proof
from grader.lti.outbox import leases, posting, status
from grader.lti.outbox.models import State
from grader.lti.outbox.sender import Sender
from tests.support import builders
from tests.support.servers import free_port
from tests.support.tied_course import actor

SITES = Path(__file__).with_name("sites")


@pytest.mark.parametrize(
    ("name", "column", "subject", "to_a_repeat"),
    [
        ("open_edx", "api/lti_consumer/v1/lti/1/lti-ags/1", "external-10", 400),
        ("open_learning", "lineitems/1", "10", 409),
    ],
)
def test_each_score_arrives(stack, name, column, subject, to_a_repeat):
    stack.env["WARPGRADE_REDIS_URL"] = f"redis://127.0.0.1:{free_port()}"  # So the portal only serves our keys.
    stack.start_portal()
    site = stack.spawn(os.environ["LTI_PLATFORMS_PYTHON"], str(SITES / f"{name}.py"), str(stack.folder), stack.url)
    url = site.wait_for(r"The site is at (\S+)\n")[1]
    registration = stack.http.get(f"{url}/registration", timeout=90).json()
    del registration["deployment"]
    platform = Platform(name=name, **{option.replace("-", "_"): value for option, value in registration.items()})
    context = Context(platform=platform, lms_id="1", title=name, scopes=f"{SCORE_SCOPE} {READ_RESULT_SCOPE}")

    with stack.course() as course:
        ann, sender = builders.person(course), Sender(course.installation.database)
        builders.exercise_rules(course, graded=True)
        with course.database.writing() as session:
            link = {"exercise": catalogue.named(session, "add"), "resource_link_id": "1", "title": "Add"}
            session.add(Link(context=context, line_item_url=f"{url}/{column}", **link))
            session.add(Member(context=context, user_id=ann.id, subject=subject, proof=Proof.OWNER))

        def change(*grades):
            for points in grades:
                with course.database.writing() as session:
                    manual.override(session, actor(), ann, "add", points, "A reason.")
                sender.queue()

        def after_sending():
            sender.send(platform.id)
            with course.database.reading() as session:
                assert status.entries(session, State.WAITING, status.Filter()) == []
                assert status.entries(session, State.REFUSED, status.Filter()) == []
            return stack.http.get(f"{url}/gradebook", timeout=90).json()

        change(10, 90, 62.5)
        assert after_sending() == {"10": 0.625}
        change(0)
        assert after_sending() == {"10": 0}
        assert f'/scores HTTP/1.1" {to_a_repeat}' not in site.output

        change(75)
        # A sender that posted it, and was killed before it could record the answer.
        lease = leases.claim(course.database, context.id, clock.now() - leases.LEASE)
        posting.post(PlatformClient(course.database, platform), lease.posting, lambda _: False)
        assert after_sending() == {"10": 0.75}
        site.wait_for(f'/scores HTTP/1.1" {to_a_repeat}')
