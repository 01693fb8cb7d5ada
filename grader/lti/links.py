"""Which assignments of the LMS open which exercises, and where their scores go."""

from collections.abc import Mapping, Sequence

from pydantic import Field, RootModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import Role
from grader.exercises import rulebook
from grader.exercises.models import Exercise
from grader.lti import contexts, http
from grader.lti.client import LINE_ITEM_SCOPE, READ_LINE_ITEM_SCOPE, PlatformClient
from grader.lti.deep_linking import TAG
from grader.lti.messages import EXERCISE_PARAMETER, Id, Launch, Message, Text
from grader.lti.models import Context, Link
from grader.storage.database import Database

_LINE_ITEMS = "application/vnd.ims.lis.v2.lineitemcontainer+json"


class LineItem(Message):
    id: str
    label: Text = ""
    tag: Text = ""
    slug: Text = Field(default="", alias="resourceId")
    resource_link_id: Id | None = Field(default=None, alias="resourceLinkId")


def of_course(session: Session) -> Sequence[Link]:
    return session.scalars(select(Link).order_by(Link.exercise_id, Link.id)).all()


def note_launch(session: Session, context: Context, message: Launch) -> str:
    """Store what a launch says of its link. Returns the slug of the exercise to open, if it names one."""
    if message.resource_link is None:
        return ""
    link = session.scalar(select(Link).filter_by(context_id=context.id, resource_link_id=message.resource_link.id))
    slug = message.slug or (link.exercise.slug if link else "")
    if message.slug != message.custom.get(EXERCISE_PARAMETER, "") and message.user.role is Role.STUDENT:
        return slug  # A student may be able to edit a launch's address, and must not decide what a column gets.
    exercise = session.scalar(select(Exercise).filter_by(slug=slug))
    if exercise is None:
        if link:  # It opens something else now, so its column must not get the old exercise's grades.
            session.delete(link)
        return slug
    link = link or Link(context_id=context.id, resource_link_id=message.resource_link.id)
    link.exercise_id, link.title = exercise.id, message.resource_link.title or link.title or slug
    link.line_item_url = (message.grades and message.grades.lineitem) or link.line_item_url
    session.add(link)
    return slug


def fetch_line_items(database: Database) -> dict[int, list[LineItem]]:
    """Those that Deep Linking made, by context. The LMS names one in no other way until somebody launches its link."""
    with database.reading() as session:
        tied = [(each, each.platform) for each in contexts.of_course(session)]
    found = {}
    for context, platform in tied:
        scopes = [each for each in (READ_LINE_ITEM_SCOPE, LINE_ITEM_SCOPE) if each in context.scopes.split()]
        if context.line_items_url and scopes:
            pages = PlatformClient(database, platform).pages(context.line_items_url, scopes[0], _LINE_ITEMS)
            items = [item for page in pages for item in page.parsed(RootModel[list[LineItem]], "its line items").root]
            found[context.id] = [item for item in items if item.tag == TAG]
            for item in found[context.id]:
                http.require_address(item.id, allow_local=http.is_local(platform.token_url))
    return found


def note_line_items(session: Session, found: Mapping[int, Sequence[LineItem]]) -> int:
    """Returns how many links are new. What a launch has said stands."""
    rulebook.lock_course(session)
    known = {(link.context_id, link.resource_link_id) for link in of_course(session)}
    exercises = {exercise.slug: exercise.id for exercise in session.scalars(select(Exercise))}
    new = {
        (context.id, item.resource_link_id): item
        for context in contexts.of_course(session)
        for item in found.get(context.id, ())
        if item.slug in exercises and item.resource_link_id and (context.id, item.resource_link_id) not in known
    }
    for (context_id, link_id), item in new.items():
        where = {"context_id": context_id, "resource_link_id": link_id, "line_item_url": item.id}
        session.add(Link(exercise_id=exercises[item.slug], title=item.label or item.slug, **where))
    return len(new)
