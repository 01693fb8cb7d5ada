"""Tying a course of the LMS to one of ours."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from grader import audit
from grader.audit import Actor, Topic
from grader.errors import Conflict, NotFound
from grader.lti.launches import Verified
from grader.lti.messages import Launch
from grader.lti.models import Context


def of_launch(session: Session, launch: Verified) -> Context | None:
    return session.scalar(select(Context).filter_by(platform_id=launch.platform.id, lms_id=launch.message.context.id))


def of_course(session: Session) -> Sequence[Context]:
    return session.scalars(select(Context).order_by(Context.id)).all()


def with_id(session: Session, context_id: int) -> Context:
    if context := session.scalar(select(Context).filter_by(id=context_id)):
        return context
    raise NotFound("No such course of an LMS is tied to this one.")


def tie(session: Session, actor: Actor, launch: Verified) -> Context:
    """The actor is an instructor of the session's course."""
    context = Context(platform_id=launch.platform.id, lms_id=launch.message.context.id)
    note_launch(context, launch.message)
    session.add(context)
    try:
        session.flush()
    except IntegrityError:
        raise Conflict("This course of the LMS has just been tied. Open the link again.") from None
    audit.record(session, actor, Topic.ACCESS, "Tied a course of an LMS", f"{context.title}, at {launch.platform.name}")
    return context


def untie(session: Session, actor: Actor, context_id: int) -> None:
    """Its links and its users' ways to sign in go with it. People and their work stay."""
    context = with_id(session, context_id)
    detail = f"{context.title}, at {context.platform.name}"
    audit.record(session, actor, Topic.ACCESS, "Untied a course of an LMS", detail)
    session.delete(context)


def note_launch(context: Context, message: Launch) -> None:
    """What a launch leaves out stays: Open edX names no service in a Deep Linking request."""
    context.title = message.course_title
    if message.members and message.members.context_memberships_url:
        context.members_url = message.members.context_memberships_url
    if message.grades:
        context.line_items_url = message.grades.lineitems or context.line_items_url
        context.scopes = " ".join(sorted(message.grades.scope))
