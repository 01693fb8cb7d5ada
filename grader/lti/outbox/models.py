"""The tables of the outbox."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, String, Text, exists, func, select
from sqlalchemy.orm import Mapped, Session, aliased, mapped_column

from grader.lti.models import Context
from grader.storage.columns import Base, InCourse, by_value


class State(StrEnum):
    WAITING = "waiting"
    REFUSED = "refused"
    WITHHELD = "withheld"
    """There is no grade to send. The LMS keeps the last that it got."""
    SENT = "sent"
    REPLACED = "replaced"
    """A later row stands in its place. It is kept until that one is sent, as the LMS may have stored this one."""


class Score(InCourse, Base):
    """One change of one student's grade in one column. Once it is sent, the rows before it are deleted."""

    __tablename__ = "lti_scores"
    __table_args__ = (
        Index(None, "member_id", "link_id"),
        Index(None, "context_id", "next_try_at"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    context_id: Mapped[int] = mapped_column(ForeignKey("lti_contexts.id", ondelete="CASCADE"))
    link_id: Mapped[int] = mapped_column(ForeignKey("lti_links.id", ondelete="CASCADE"), index=True)
    member_id: Mapped[int] = mapped_column(ForeignKey("lti_members.id", ondelete="CASCADE"))
    target: Mapped[str] = mapped_column(String(64))
    """A digest of the exercise, the column and the LMS's user, any of which a link or a member may change."""
    points: Mapped[float | None]
    maximum: Mapped[float | None]
    submitted_at: Mapped[datetime | None]
    changed_at: Mapped[datetime]
    state: Mapped[State] = mapped_column(by_value(State))
    reason: Mapped[str] = mapped_column(Text, default="")
    """Why it is not sent."""
    timestamp: Mapped[datetime | None]
    """What every try tells the LMS. Once it is sent, the latest time that the LMS may have recorded for it."""
    tries: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    """The tries that failed for this score alone, and not in an outage."""
    tried_at: Mapped[datetime | None]
    next_try_at: Mapped[datetime | None]


class Outbox(InCourse, Base):
    """The state of sending to one course of the LMS, which takes one score at a time."""

    __tablename__ = "lti_outboxes"

    context_id: Mapped[int] = mapped_column(ForeignKey("lti_contexts.id", ondelete="CASCADE"), primary_key=True)
    paused_for: Mapped[str | None] = mapped_column(Text)
    """The reason, while nothing may be sent."""
    lease: Mapped[str | None] = mapped_column(String(32))
    free_at: Mapped[datetime | None]
    """When the lease ends, or the wait after a failure."""
    failures: Mapped[int] = mapped_column(default=0)
    failing_since: Mapped[datetime | None]
    problem: Mapped[str] = mapped_column(Text, default="")


_other = aliased(Score)
_SAME_CELL = (_other.member_id == Score.member_id, _other.link_id == Score.link_id)
IS_LATEST = ~exists().where(*_SAME_CELL, _other.id > Score.id)
IS_FIRST_IN_LINE = ~exists().where(*_SAME_CELL, _other.id < Score.id, _other.state == State.WAITING)


def lock_outboxes(session: Session) -> Sequence[Outbox]:
    """Of the course. Whoever changes scores holds their outbox's lock. A context that has none yet gets one."""
    missing = select(Context.id).where(~exists().where(Outbox.context_id == Context.id))
    if session.scalars(missing.order_by(Context.id).with_for_update(key_share=True)).all():
        pause = session.scalar(select(func.max(Outbox.paused_for)))
        # Asked again, as another transaction may have added them while this one waited for the lock.
        session.add_all([Outbox(context_id=each, paused_for=pause) for each in session.scalars(missing)])
    return session.scalars(select(Outbox).order_by(Outbox.context_id).with_for_update()).all()
