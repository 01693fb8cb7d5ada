"""What has been sent, what waits, and what was refused or withheld: for the staff, and for Prometheus."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVarTuple

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session, aliased

from grader.accounts.models import User
from grader.accounts.students import IS_ENROLLED
from grader.changes.models import GradeChange, Reader
from grader.exercises.models import Exercise
from grader.lti.models import Context, Link, Member
from grader.lti.outbox.models import Outbox, Score, State

SHOWN = (State.REFUSED, State.WAITING, State.WITHHELD, State.SENT)
_Columns = TypeVarTuple("_Columns")
_IS_FAILING = (Outbox.failures > 0) & exists().where(
    Score.context_id == Outbox.context_id, Score.next_try_at.is_not(None)
)


@dataclass(frozen=True)
class Entry:
    user_id: int
    login: str
    name: str
    exercise: str
    assignment: str
    lms_course: str
    state: State
    points: float | None
    maximum: float | None
    last_sent: float | None
    """The points that the LMS got last."""
    reason: str
    tries: int
    changed_at: datetime
    tried_at: datetime | None
    next_try_at: datetime | None


@dataclass(frozen=True)
class Filter:
    exercise_id: int | None = None
    user_ids: Sequence[int] | None = None


@dataclass(frozen=True)
class Outage:
    lms_course: str
    problem: str
    since: datetime | None


@dataclass(frozen=True)
class Unsent:
    """An assignment that gets no scores."""

    assignment: str
    exercise: str
    reason: str


@dataclass(frozen=True)
class Overview:
    is_tied: bool
    pauses: list[str]
    """The reasons, if sending is paused."""
    outages: list[Outage]
    unsent: list[Unsent]
    unmatched: int
    """Students who are no user of the LMS yet."""
    has_unread_changes: bool


def overview(session: Session) -> Overview:
    outages = select(Context.title, Outbox.problem, Outbox.failing_since).join_from(Context, Outbox)
    outages = outages.where(_IS_FAILING, Outbox.paused_for.is_(None)).order_by(Context.id)
    links = session.execute(select(Link, Exercise).join(Exercise).order_by(Link.id)).all()
    unmatched = select(func.count(User.id)).where(IS_ENROLLED, User.id.not_in(select(Member.user_id)))
    return Overview(
        is_tied=session.scalar(select(Context.id).limit(1)) is not None,
        pauses=sorted(filter(None, session.scalars(select(Outbox.paused_for).distinct()))),
        outages=[Outage(*row) for row in session.execute(outages)],
        unsent=[Unsent(link.title, each.slug, why) for link, each in links if (why := _why_unsent(link, each))],
        unmatched=session.scalars(unmatched).one(),
        has_unread_changes=session.scalar(select(GradeChange.id).filter_by(reader=Reader.LMS).limit(1)) is not None,
    )


def _why_unsent(link: Link, exercise: Exercise) -> str | None:
    if not exercise.rules.is_in_total:
        return "the exercise is a draft" if exercise.rules.draft else "the exercise is practice"
    return None if link.line_item_url else "it has no column in the LMS's gradebook"


def _scores(columns: Select[*_Columns], chosen: Filter) -> Select[*_Columns]:
    """Nothing is to be done about the refusals of a student who has left."""
    query = (
        columns.select_from(Score)
        .join(Member, Member.id == Score.member_id)
        .join(User, User.id == Member.user_id)
        .join(Link, Link.id == Score.link_id)
        .join(Exercise, Exercise.id == Link.exercise_id)
        .where(Score.state.in_(SHOWN), Score.state.in_([State.WAITING, State.SENT]) | IS_ENROLLED)
    )
    query = query if chosen.exercise_id is None else query.where(Link.exercise_id == chosen.exercise_id)
    return query if chosen.user_ids is None else query.where(Member.user_id.in_(chosen.user_ids))


def counts(session: Session, chosen: Filter) -> dict[State, int]:
    counted = session.execute(_scores(select(Score.state, func.count()), chosen).group_by(Score.state))
    return dict.fromkeys(SHOWN, 0) | dict(counted.all())


def entries(session: Session, state: State, chosen: Filter, *, start: int = 0, limit: int | None = None) -> list[Entry]:
    """Those that wait come oldest first, and the others newest first."""
    sent = aliased(Score)
    in_cell = (sent.member_id == Score.member_id, sent.link_id == Score.link_id, sent.state == State.SENT)
    last_sent = select(sent.points).where(*in_cell).order_by(sent.id.desc()).limit(1).scalar_subquery()
    who = (User.id, User.login, User.name, Exercise.slug, Link.title, Context.title)
    what = (Score.state, Score.points, Score.maximum, last_sent, Score.reason, Score.tries)
    query = _scores(select(*who, *what, Score.changed_at, Score.tried_at, Score.next_try_at), chosen)
    order = [Score.id] if state is State.WAITING else [Score.changed_at.desc(), Score.id.desc()]
    query = query.join(Context, Context.id == Score.context_id).where(Score.state == state).order_by(*order)
    rows: Iterable[Any] = session.execute(query.offset(start).limit(limit))
    return [Entry(*row) for row in rows]


class OutboxMetrics(Collector):
    def __init__(self, session: Session, now: datetime) -> None:
        self._session, self._now = session, now

    def collect(self) -> Iterator[Metric]:
        session = self._session
        scores = GaugeMetricFamily("warpgrade_lms_scores", "Grades in the outbox for the LMS.", labels=["state"])
        for state, count in counts(session, Filter()).items():
            scores.add_metric([state], count)
        yield scores
        oldest = session.scalar(select(func.min(Score.changed_at)).filter_by(state=State.WAITING))
        waited = max(0, (self._now - oldest).total_seconds()) if oldest else 0
        outboxes = select(func.count(Outbox.context_id))
        unread = select(func.count(GradeChange.id)).filter_by(reader=Reader.LMS)
        for name, description, value in (
            ("oldest_wait_seconds", "How long the oldest grade that waits has waited.", waited),
            ("courses_failing", "Courses of an LMS in an outage.", outboxes.where(_IS_FAILING)),
            ("courses_paused", "Courses of an LMS that are paused.", outboxes.where(Outbox.paused_for.is_not(None))),
            ("changes_unread", "Changes that the sender has yet to read.", unread),
        ):
            number = session.scalars(value).one() if isinstance(value, Select) else value
            yield GaugeMetricFamily(f"warpgrade_lms_{name}", description, number)
