"""The tables of accounts and of people in courses, and `Account`, an immutable copy of who someone is in a course."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, String, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.columns import Base, IdSet, InCourse, by_value


class Role(StrEnum):
    STUDENT = "student"
    TA = "ta"
    INSTRUCTOR = "instructor"

    @property
    def label(self) -> str:
        return "TA" if self is Role.TA else self.capitalize()


class Enrolment(StrEnum):
    BY_HAND = "by-hand"
    LISTED = "listed"
    DROPPED = "dropped"
    REMOVED = "removed"
    """Dropped, and unable to open the course."""


OUT_OF_CLASS = (Enrolment.DROPPED, Enrolment.REMOVED)


OnlyCourses = frozenset[int] | None
"""The ids of the courses that a credential opens, where staff may hold it. None if it opens the whole account."""


def opens(only_courses: OnlyCourses, course_id: int) -> bool:
    return only_courses is None or course_id in only_courses


def either(first: OnlyCourses, second: OnlyCourses) -> OnlyCourses:
    return None if first is None or second is None else first | second


@dataclass(frozen=True)
class Account:
    id: int
    """Of the row of `users`."""
    login: str
    role: Role
    is_dropped: bool
    only_courses: OnlyCourses = field(default=None, compare=False, kw_only=True)
    """Of their sign-in, where they are the one who is asking."""

    @property
    def is_staff(self) -> bool:
        return self.role is not Role.STUDENT

    @property
    def is_instructor(self) -> bool:
        return self.role is Role.INSTRUCTOR


def new_session_key() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True)
class Principal:
    """Who is signed in, in whichever course."""

    login: str
    is_administrator: bool
    only_courses: OnlyCourses


class StoredAccount(Base):
    """One for the whole installation."""

    __tablename__ = "accounts"

    id: Mapped[int] = mapped_column(primary_key=True)
    login: Mapped[str] = mapped_column(String(128), unique=True)
    password_hash: Mapped[str | None] = mapped_column(Text)
    session_key: Mapped[str] = mapped_column(String(32), default=new_session_key)
    """Part of every session cookie. A new password replaces it, which signs out every browser."""
    demo: Mapped[bool] = mapped_column(default=False)
    is_administrator: Mapped[bool] = mapped_column(default=False)
    used_staff_link: Mapped[bool] = mapped_column(default=False)
    """Since it was last revoked. Whoever made that link could have used it, and may hold the password or a token."""
    only_courses: Mapped[OnlyCourses] = mapped_column(IdSet)
    """Of the password."""

    def principal(self, only_courses: OnlyCourses) -> Principal:
        return Principal(self.login, self.is_administrator and only_courses is None, only_courses)


class User(InCourse, Base):
    """One person in one course."""

    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("login", "course_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    login: Mapped[str] = mapped_column(ForeignKey("accounts.login", onupdate="CASCADE"))
    role: Mapped[Role] = mapped_column(by_value(Role))
    created_at: Mapped[datetime]

    enrolment: Mapped[Enrolment] = mapped_column(by_value(Enrolment), default=Enrolment.BY_HAND)
    name: Mapped[str] = mapped_column(Text, default="")
    email: Mapped[str] = mapped_column(Text, default="")
    section: Mapped[str] = mapped_column(Text, default="")
    student_id: Mapped[str] = mapped_column(Text, default="")
    canvas_id: Mapped[str] = mapped_column(Text, default="")
    canvas_name: Mapped[str] = mapped_column(Text, default="")
    canvas_login: Mapped[str] = mapped_column(Text, default="")
    """Both as Canvas wrote them: it compares them letter for letter."""
    link_digest: Mapped[str | None] = mapped_column(String(64), index=True)
    """Of a link that sets a password for this course. If the account has one for others, it asks for that."""
    link_expires_at: Mapped[datetime | None]

    def void_link(self) -> None:
        self.link_digest = self.link_expires_at = None

    @property
    def account(self) -> Account:
        return Account(self.id, self.login, self.role, self.enrolment in OUT_OF_CLASS)


class BrowserSession(Base):
    __tablename__ = "browser_sessions"

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id", ondelete="CASCADE"), index=True)
    digest: Mapped[str] = mapped_column(String(64), unique=True)
    only_courses: Mapped[OnlyCourses] = mapped_column(IdSet)


class PasswordLink(Base):
    __tablename__ = "password_links"

    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True)
    digest: Mapped[str] = mapped_column(String(64), unique=True)
    expires_at: Mapped[datetime]
    by_staff: Mapped[bool]
    """Made by the staff of a course, and not by an administrator or a command."""


class ApiToken(Base):
    __tablename__ = "api_tokens"

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id", ondelete="CASCADE"))
    digest: Mapped[str] = mapped_column(String(64), unique=True)
    created_at: Mapped[datetime]
    label: Mapped[str] = mapped_column(String(64), default="")
    only_courses: Mapped[OnlyCourses] = mapped_column(IdSet)


class Identity(Base):
    """An account's subject at the university's provider. Unlike a login, it is never given to someone else."""

    __tablename__ = "identities"

    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True)
    issuer: Mapped[str] = mapped_column(Text)
    client_id: Mapped[str | None] = mapped_column(Text)
    """The registration that the subject was given to. None where that was not recorded."""
    subject: Mapped[str] = mapped_column(Text)


class PasswordAttempt(Base):
    """A password attempt that was wrong, or is still being checked."""

    __tablename__ = "guesses"

    id: Mapped[int] = mapped_column(primary_key=True)
    bucket: Mapped[str] = mapped_column(String(64), index=True)
    made_at: Mapped[datetime] = mapped_column(index=True)
