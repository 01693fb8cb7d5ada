"""The tables of LTI. Contexts, and what hangs on them, belong to a course; the rest are the installation's."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, LargeBinary, String, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.accounts.models import OnlyCourses, Role, User
from grader.changes.watching import WATCHED, Watch
from grader.exercises.models import Exercise
from grader.storage.columns import Base, IdSet, InCourse, by_value

MAX_ID = 255
"""The standard's limit on the ids of users, deployments, contexts and links."""


class ToolKey(Base):
    __tablename__ = "lti_keys"

    kid: Mapped[str] = mapped_column(String(64), primary_key=True)
    private_pem: Mapped[str] = mapped_column(Text)
    signs_from: Mapped[datetime]


class Platform(Base):
    """One registration. Every hosted Canvas has the same issuer, so the client id is part of its identity."""

    __tablename__ = "lti_platforms"
    __table_args__ = (UniqueConstraint("issuer", "client_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(String(100))
    issuer: Mapped[str] = mapped_column(Text)
    client_id: Mapped[str] = mapped_column(String(MAX_ID))
    auth_url: Mapped[str] = mapped_column(Text)
    token_url: Mapped[str] = mapped_column(Text)
    jwks_url: Mapped[str] = mapped_column(Text)
    token_audience: Mapped[str] = mapped_column(Text, default="")
    """Where the token endpoint wants an audience other than its own address."""
    key_set: Mapped[str] = mapped_column(Text, default="")
    """Its public keys as JSON, as last fetched."""
    keys_fetched_at: Mapped[datetime | None]
    keys_asked_at: Mapped[datetime | None]


class Deployment(Base):
    __tablename__ = "lti_deployments"

    platform_id: Mapped[int] = mapped_column(ForeignKey("lti_platforms.id", ondelete="CASCADE"), primary_key=True)
    deployment_id: Mapped[str] = mapped_column(String(MAX_ID), primary_key=True)
    is_accepted: Mapped[bool]
    """False for one that a refused launch named, which waits for an administrator."""


class Invitation(Base):
    """An administrator's consent to one dynamic registration."""

    __tablename__ = "lti_invitations"

    digest: Mapped[str] = mapped_column(String(64), primary_key=True)
    name: Mapped[str] = mapped_column(String(100))
    expires_at: Mapped[datetime]
    is_used: Mapped[bool] = mapped_column(default=False)


class StoredLaunch(Base):
    """A verified launch, kept while its nonce could be sent again and while its pages are in use."""

    __tablename__ = "lti_launches"

    nonce: Mapped[str] = mapped_column(String(64), primary_key=True)
    ticket_digest: Mapped[str | None] = mapped_column(String(64), unique=True)
    """None once the launch has signed someone in."""
    content: Mapped[bytes] = mapped_column(LargeBinary)
    """Encrypted with the ticket, which only the browser has."""
    expires_at: Mapped[datetime] = mapped_column(index=True)


class Context(InCourse, Base):
    """A course of the LMS that is tied to this course. A course may have several."""

    __tablename__ = "lti_contexts"
    __table_args__ = (UniqueConstraint("platform_id", "lms_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    platform_id: Mapped[int] = mapped_column(ForeignKey("lti_platforms.id"))
    lms_id: Mapped[str] = mapped_column(String(MAX_ID))
    title: Mapped[str] = mapped_column(Text)
    members_url: Mapped[str | None] = mapped_column(Text)
    line_items_url: Mapped[str | None] = mapped_column(Text)
    scopes: Mapped[str] = mapped_column(Text, default="")
    """What the latest launch allowed of Assignment and Grade Services, between spaces."""

    platform: Mapped[Platform] = relationship()


class Link(InCourse, Base):
    """An assignment of the LMS that opens an exercise. An exercise may have several."""

    __tablename__ = "lti_links"
    __table_args__ = (UniqueConstraint("context_id", "resource_link_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    context_id: Mapped[int] = mapped_column(ForeignKey("lti_contexts.id", ondelete="CASCADE"))
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), index=True)
    resource_link_id: Mapped[str] = mapped_column(String(MAX_ID))
    title: Mapped[str] = mapped_column(Text)
    line_item_url: Mapped[str | None] = mapped_column(Text)
    """Its column in the LMS's gradebook, if it has one."""

    context: Mapped[Context] = relationship()
    exercise: Mapped[Exercise] = relationship()


class Proof(StrEnum):
    """Why a user of the LMS may sign in to an account."""

    CREATED = "created"
    """The account was made for them."""
    OWNER = "owner"
    STAFF = "staff"


class Member(InCourse, Base):
    """Who a person of this course is in a context. It signs them in, and their scores go to it."""

    __tablename__ = "lti_members"
    __table_args__ = (
        UniqueConstraint("context_id", "subject"),
        UniqueConstraint("context_id", "user_id"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    context_id: Mapped[int] = mapped_column(ForeignKey("lti_contexts.id", ondelete="CASCADE"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    subject: Mapped[str] = mapped_column(String(MAX_ID), index=True)
    """The launch's `sub`, and a score's `userId`."""
    proof: Mapped[Proof] = mapped_column(by_value(Proof))
    is_confined: Mapped[bool] = mapped_column(default=False)
    """The staff could have made this link for a user of their own, so it opens this course alone."""
    lms_role: Mapped[Role | None] = mapped_column(by_value(Role))
    """The role that the LMS gave them here. None where our staff chose it, and the LMS does not change it."""

    context: Mapped[Context] = relationship()
    user: Mapped[User] = relationship()


# A column or a user that appears, or changes, gets the grades that there are.
WATCHED[Link] = Watch(("exercise_id", "line_item_url"))
WATCHED[Member] = Watch(("subject",), user="user_id")


class LinkRequest(InCourse, Base):
    """A user of the LMS who resembles a person of this course, and waits for the staff to say whether they are."""

    __tablename__ = "lti_link_requests"
    __table_args__ = (UniqueConstraint("context_id", "subject"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    context_id: Mapped[int] = mapped_column(ForeignKey("lti_contexts.id", ondelete="CASCADE"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    subject: Mapped[str] = mapped_column(String(MAX_ID))
    lms_user: Mapped[str] = mapped_column(Text)
    """An `LmsUser` as JSON."""

    context: Mapped[Context] = relationship()
    user: Mapped[User] = relationship()


class LinkCode(Base):
    """Made by someone who is signed in here and typed into a launch, it shows that both are one person."""

    __tablename__ = "lti_link_codes"

    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True)
    digest: Mapped[str] = mapped_column(String(64), unique=True)
    expires_at: Mapped[datetime]
    only_courses: Mapped[OnlyCourses] = mapped_column(IdSet)
    """Of the sign-in that made it."""
