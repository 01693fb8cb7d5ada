"""Taking the next score from an outbox, and recording what became of it.

One sender at a time holds an outbox, for one score. A student's scores in a column go in the order of their ids.
"""

import logging
import random
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, exists, select
from sqlalchemy.orm import Session

from grader.lti.client import READ_RESULT_SCOPE
from grader.lti.models import Context, Link, Member
from grader.lti.outbox.models import IS_FIRST_IN_LINE, IS_LATEST, Outbox, Score, State
from grader.lti.outbox.posting import Ending, Outcome, Posting, next_second
from grader.storage.columns import StoredCourse
from grader.storage.database import Database

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Backoff:
    first: timedelta
    longest: timedelta

    def after(self, failures: int) -> timedelta:
        """It doubles. It is shortened at random, so that scores that failed together do not come back together."""
        wait: timedelta = min(self.first * 2 ** min(failures - 1, 20), self.longest)
        return wait * random.uniform(0.75, 1)


LEASE = timedelta(minutes=2)
AFTER_OUTAGE = Backoff(timedelta(seconds=2), timedelta(minutes=5))
AFTER_FAILURE = Backoff(timedelta(seconds=2), timedelta(hours=1))
AFTER_REFUSAL = Backoff(timedelta(minutes=10), timedelta(days=1))
"""The cause often goes by itself: an assignment is published, or a student enrolled."""
REFUSALS_TRIED_FOR = timedelta(days=30)
LONGEST_PAUSE = timedelta(hours=1)
"""The most that an LMS can ask for. An outbox that is taken for longer shows that the clock was set back."""


@dataclass(frozen=True)
class Lease:
    token: str
    context_id: int
    score_id: int
    posting: Posting


def _is_free(now: datetime) -> ColumnElement[bool]:
    is_over = Outbox.free_at.is_(None) | (Outbox.free_at <= now) | (Outbox.free_at > now + LONGEST_PAUSE + LEASE)
    return Outbox.paused_for.is_(None) & is_over


def _is_due(now: datetime) -> ColumnElement[bool]:
    is_time = Score.next_try_at.is_not(None) & ((Score.failures == 0) | (Score.next_try_at <= now))
    return is_time & IS_FIRST_IN_LINE


def ready(session: Session, now: datetime) -> Sequence[Context]:
    """The courses of any LMS to which a score can be sent now."""
    has_work = exists().where(Score.context_id == Outbox.context_id, _is_due(now))
    return session.scalars(select(Context).join(Outbox).where(_is_free(now), has_work).order_by(Context.id)).all()


def claim(database: Database, context_id: int, now: datetime) -> Lease | None:
    with database.writing() as session:
        outbox = session.scalar(select(Outbox).filter_by(context_id=context_id).where(_is_free(now)).with_for_update())
        if outbox is None:
            return None
        due = (
            select(Score, Link, Member).join(Link, Link.id == Score.link_id).join(Member, Member.id == Score.member_id)
        )
        due = due.where(Score.context_id == context_id, _is_due(now)).order_by(Score.next_try_at, Score.id).limit(1)
        if (found := session.execute(due.with_for_update(of=Score)).first()) is None:
            return None
        score, link, member = found
        posting = _posting(session, score, link, member)
        score.timestamp = posting.timestamp
        score.tries, score.tried_at = score.tries + 1, now
        outbox.lease, outbox.free_at = (token := secrets.token_hex(16)), now + LEASE
        return Lease(token, context_id, score.id, posting)


def _posting(session: Session, score: Score, link: Link, member: Member) -> Posting:
    assert score.points is not None
    assert score.maximum is not None
    tried = [each for each in session.scalars(select(Score).where(_in_cell(score))) if each.timestamp]
    # The time of the change, so that a teacher's later edit wins. But it must follow our own earlier scores.
    first_time = max([score.changed_at, *(next_second(each.timestamp) for each in tried if each.timestamp)])
    return Posting(
        line_item_url=link.line_item_url or "",
        subject=member.subject,
        points=score.points,
        maximum=score.maximum,
        submitted_at=score.submitted_at,
        timestamp=score.timestamp if score.tries and score.timestamp else first_time,
        is_retry=score.tries > 0,
        earlier_shares=tuple(each.points / each.maximum for each in tried if each.points is not None and each.maximum),
        may_read_results=READ_RESULT_SCOPE in link.context.scopes.split(),
    )


def redate(database: Database, lease: Lease, timestamp: datetime, now: datetime) -> bool:
    """False if the lease is lost or the score withdrawn. A later timestamp could then put it over a newer score."""
    with database.writing() as session:
        outbox, score = _locked(session, lease)
        if outbox is None or score is None or score.state is State.REPLACED:
            return False
        outbox.free_at, score.timestamp = now + LEASE, timestamp
        return True


def finish(database: Database, lease: Lease, outcome: Outcome, now: datetime) -> None:
    """Does nothing if the lease is lost: whoever has it now sends the score again."""
    with database.writing() as session:
        outbox, score = _locked(session, lease)
        if outbox:
            _release(outbox, outcome, now)
        if score and outcome.ending is Ending.SENT:
            score.state, score.reason, score.next_try_at = State.SENT, "", None
            # Moodle dates a grade by its arrival, whatever the timestamp says.
            score.timestamp = max(filter(None, (score.timestamp, outcome.stored_by)))
            session.execute(delete(Score).where(_in_cell(score), Score.id < score.id))
        elif score and score.state is not State.REPLACED:
            _put_back(session, score, outcome, now)


def _in_cell(score: Score) -> ColumnElement[bool]:
    return (Score.member_id == score.member_id) & (Score.link_id == score.link_id)


def _locked(session: Session, lease: Lease) -> tuple[Outbox | None, Score | None]:
    outbox = session.scalar(select(Outbox).filter_by(context_id=lease.context_id, lease=lease.token).with_for_update())
    return outbox, session.get(Score, lease.score_id, with_for_update=True) if outbox else None


def _release(outbox: Outbox, outcome: Outcome, now: datetime) -> None:
    outbox.lease = None
    if outcome.ending is Ending.OUTAGE:
        if not outbox.failures:
            log.warning("Grades for an LMS are safe, and wait: %s", outcome.reason)
        outbox.failures, outbox.problem = outbox.failures + 1, outcome.reason
        outbox.failing_since = outbox.failing_since or now
        outbox.free_at = now + max(AFTER_OUTAGE.after(outbox.failures), min(outcome.retry_after, LONGEST_PAUSE))
    else:
        outbox.failures, outbox.problem, outbox.failing_since, outbox.free_at = 0, "", None, None


def _put_back(session: Session, score: Score, outcome: Outcome, now: datetime) -> None:
    if outcome.ending is Ending.OUTAGE:
        score.next_try_at = now  # Behind the others, in case it is this score that the LMS cannot answer.
        return
    score.failures, score.reason = score.failures + 1, outcome.reason
    if outcome.ending is Ending.FAILED:
        score.state, score.next_try_at = State.WAITING, now + AFTER_FAILURE.after(score.failures)
    elif session.scalar(select(Score.id).where(Score.id == score.id, IS_LATEST)) is None:
        score.state, score.next_try_at = State.REPLACED, None
    else:
        is_archived = session.get_one(StoredCourse, score.course_id).archived_at is not None
        is_final = outcome.ending is Ending.EDITED or is_archived or now > score.changed_at + REFUSALS_TRIED_FOR
        score.state, score.next_try_at = State.REFUSED, None if is_final else now + AFTER_REFUSAL.after(score.failures)
