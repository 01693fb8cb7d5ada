"""A row in each table of LTI, for the tests of backups."""

from grader.lti import keys, linking
from grader.lti.models import (
    Context,
    Deployment,
    Invitation,
    Link,
    LinkRequest,
    Member,
    Platform,
    Proof,
    StoredLaunch,
)
from grader.lti.outbox.models import Outbox, Score, State


def add_lti_rows(session, student, now):
    site = "https://lms.example"
    addresses = {"auth_url": f"{site}/auth", "token_url": f"{site}/token", "jwks_url": f"{site}/keys"}
    platform = Platform(name="LMS", issuer=site, client_id="1", **addresses)
    context = Context(platform=platform, lms_id="7", title="GPU Programming")
    link = Link(context=context, exercise_id=1, resource_link_id="3", title="One", line_item_url=f"{site}/items/3")
    member = Member(context=context, user_id=student.id, subject="12", proof=Proof.OWNER)
    session.add_all([link, member, LinkRequest(context=context, user_id=student.id, subject="13", lms_user="{}")])
    session.flush()
    session.add(Deployment(platform_id=platform.id, deployment_id="1", is_accepted=True))
    session.add(Invitation(digest="0" * 64, name="Moodle", expires_at=now))
    session.add(StoredLaunch(nonce="n", content=b"\0", expires_at=now))
    linking.new_code(session, student.login, now)
    cell = {"context_id": context.id, "link_id": link.id, "member_id": member.id, "target": "0" * 64}
    session.add(Score(**cell, points=12.5, maximum=100, changed_at=now, state=State.SENT, timestamp=now, tried_at=now))
    session.add(Outbox(context_id=context.id))
    keys.rotate(session, now)
    return link, member
