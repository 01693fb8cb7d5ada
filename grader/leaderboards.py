"""Who is fastest on a speed line, and the names under which students choose to appear."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import ForeignKey, String, UniqueConstraint, delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Mapped, Session, mapped_column

from grader import audit
from grader.accounts import people
from grader.accounts.models import Account, User
from grader.accounts.students import ENROLLED
from grader.audit import Actor, Topic
from grader.errors import NotFound, Refused
from grader.exercises import rulebook
from grader.exercises.models import Exercise
from grader.rules.terms import Phase
from grader.storage.columns import Base, InCourse
from grader.submissions import authors
from grader.submissions.models import Run, Submission
from grader.user_text import listed

LEADERS = 10
MAX_NAME = 32
_TAKEN = "That name is taken. Choose another."


class LeaderboardName(InCourse, Base):
    __tablename__ = "leaderboard_names"
    __table_args__ = (UniqueConstraint("course_id", "folded"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    name: Mapped[str] = mapped_column(String(MAX_NAME))
    folded: Mapped[str] = mapped_column(String(255))


@dataclass(frozen=True)
class Entrant:
    user_id: int
    login: str
    name: str | None
    """None for a student who is shown to nobody but themselves and the staff."""


@dataclass(frozen=True)
class Entry:
    entrants: tuple[Entrant, ...]
    """The authors for whom it was in time, by login."""
    submission_id: int
    run_id: int
    ratio: float
    card: str
    is_retimed: bool
    may_be_retimed: bool

    @property
    def name(self) -> str | None:
        """A team appears under the names of those members who have chosen one."""
        return listed(each.name for each in self.entrants if each.name) or None

    def is_of(self, account: Account) -> bool:
        return any(each.user_id == account.id for each in self.entrants)


def boards(session: Session, exercise: Exercise) -> dict[str, list[Entry]]:
    """By line, the fastest first: one entry for each enrolled student or team, from work that was sent in time."""
    names = [line.name for line in exercise.revision.content.settings.rubric.speed if line.leaderboard]
    work = authors.of(ENROLLED)
    rows = session.execute(
        select(User.id, User.login, LeaderboardName.name, Submission, Run.id, Run.ratios, work.c.after_closing)
        .join_from(work, Submission, Submission.id == work.c.submission_id)
        .join(Run, Submission.current_run_id == Run.id)
        .join(User, work.c.user_id == User.id)
        .outerjoin(LeaderboardName, LeaderboardName.user_id == User.id)
        .where(Submission.exercise_id == exercise.id, Run.ratios.is_not(None))
    ).all()
    terms = rulebook.terms_of(session, {row[0] for row in rows})
    in_time = defaultdict[int, list[Entrant]](list)
    for user_id, login, name, sent, _, _, after_closing in sorted(rows, key=lambda row: row.login):
        own = terms[user_id][exercise.slug]
        is_closed = after_closing and own.phase(sent.received_at) is Phase.CLOSED
        if not (is_closed or own.days_late(sent.received_at)):
            in_time[sent.id].append(Entrant(user_id, login, name))
    timed: dict[str, dict[tuple[bool, int], list[Entry]]] = {name: defaultdict(list) for name in names}
    for _, _, _, sent, run_id, ratios, _ in rows:
        if ratios and (entrants := in_time.pop(sent.id, None)):
            whose = sent.team_id is None, sent.team_id or entrants[0].user_id
            for line in ratios.by_line.keys() & timed.keys():
                facts = ratios.by_line[line], ratios.card, ratios.retiming == "done", ratios.retiming is None
                timed[line][whose].append(Entry(tuple(entrants), sent.id, run_id, *facts))
    return {name: sorted(map(_best, by_owner.values()), key=_order) for name, by_owner in timed.items()}


def _order(entry: Entry) -> tuple[float, int]:
    return entry.ratio, entry.submission_id


def _best(own: list[Entry]) -> Entry:
    """A student's earlier work does not displace what was timed again: of many tries, one is always lucky."""
    retimed = max((each.submission_id for each in own if each.is_retimed), default=0)
    return min((each for each in own if each.is_retimed or each.submission_id > retimed), key=_order)


def leaders(board: list[Entry]) -> set[Entry]:
    """Those who lead the class, and those who lead the board that students see."""
    return {*board[:LEADERS], *[each for each in board if each.name][:LEADERS]}


def name_of(session: Session, account: Account) -> str | None:
    return session.scalar(select(LeaderboardName.name).filter_by(user_id=account.id))


def choose_name(session: Session, account: Account, text: str) -> str | None:
    """For all the course's leaderboards. With no text, the student appears on none."""
    people.lock(session, account)
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(name) > MAX_NAME or not name.isprintable() or len(_folded(name)) > 255:
        raise Refused(f"A name has at most {MAX_NAME} characters, all of them visible.")
    session.execute(delete(LeaderboardName).filter_by(user_id=account.id))
    if not name:
        return None
    others = session.execute(select(User.login, User.name, User.email).where(User.id != account.id))
    own = session.execute(select(User.login, User.name, User.email).where(User.id == account.id)).one()
    # Nobody may appear as somebody else, though two people may have one name.
    if _folded(name) in {_folded(each) for row in others for each in row} - set(map(_folded, own)):
        raise Refused(_TAKEN)
    session.add(LeaderboardName(user_id=account.id, name=name, folded=_folded(name)))
    try:
        session.flush()
    except IntegrityError:
        raise Refused(_TAKEN) from None
    return name


def remove_name(session: Session, actor: Actor, student: Account) -> None:
    chosen = delete(LeaderboardName).filter_by(user_id=student.id).returning(LeaderboardName.name)
    if (name := session.scalar(chosen)) is None:
        raise NotFound("That student has no name on the leaderboards. It may be removed already.")
    audit.record(session, actor, Topic.LEADERBOARD, "Removed a name from the leaderboards", name, student)


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())
