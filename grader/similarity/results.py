"""A check's pairs and groups, as one member of staff may see them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from grader.accounts.models import Account
from grader.errors import NotFound
from grader.exercises.models import Exercise
from grader.similarity import sides, terms
from grader.similarity.groups import connected
from grader.similarity.matches import Match
from grader.similarity.models import Kind, StoredPair, StoredWork
from grader.similarity.reviews import Review, Reviews
from grader.similarity.sides import Side


@dataclass(frozen=True)
class ShownPair:
    a_id: int
    b_id: int
    a: Side
    b: Side
    score: float
    flagged: bool
    review: Review

    @property
    def is_open(self) -> bool:
        return self.flagged and not self.review.is_dismissed


@dataclass(frozen=True)
class Group:
    """Three or more that flagged pairs link."""

    members: list[Side]
    """Sources first, and then by the time of submission."""
    pairs: list[ShownPair]


@dataclass(frozen=True)
class Evidence:
    a_texts: dict[str, str]
    b_texts: dict[str, str]
    """In the order in which the matches count their lines."""
    matches: list[Match]
    uncompiled: list[Side]


class Results:
    def __init__(self, session: Session, viewer: Account, exercise: Exercise) -> None:
        self._session = session
        self._of_exercise = StoredWork.exercise_id == exercise.id
        self._works = {work.id: work for work in session.scalars(select(StoredWork).where(self._of_exercise))}
        self.terms = terms.open_to(session, viewer, exercise)
        found = sides.sides(session, exercise, [*map(sides.subject_of, self._works.values())])
        self._sides = {
            number: side
            for number, work in self._works.items()
            if (side := found.get(sides.subject_of(work))) and (not side.course or side.course in self.terms)
        }
        self.reviews = Reviews(session, exercise)

    @cached_property
    def pairs(self) -> list[ShownPair]:
        """Most alike first."""
        return list(self._pairs(StoredPair.a_id.in_(select(StoredWork.id).where(self._of_exercise))))

    @cached_property
    def groups(self) -> list[Group]:
        """Largest first."""
        links = [pair for pair in self.pairs if pair.is_open]
        by_name = {_name(side): side for pair in reversed(links) for side in (pair.a, pair.b)}
        named = [each for each in connected((_name(pair.a), _name(pair.b)) for pair in links) if len(each) > 2]
        groups = [Group(sorted((by_name[name] for name in names), key=_earliest), []) for names in named]
        group_of = {name: group for names, group in zip(named, groups, strict=True) for name in names}
        for pair in links:
            if group := group_of.get(_name(pair.a)):
                group.pairs.append(pair)
        return sorted(groups, key=lambda group: -len(group.members))

    @property
    def submissions(self) -> list[StoredWork]:
        return [work for work in self._works.values() if work.is_wanted and work.kind is Kind.SUBMISSION]

    @property
    def failures(self) -> list[tuple[Side, str]]:
        """What could not be compared at all, and why."""
        works = ((side, self._works[number]) for number, side in self._sides.items())
        return [(side, work.failure) for side, work in works if work.is_wanted and work.failure]

    def pair(self, a_id: int, b_id: int) -> ShownPair:
        for pair in self._pairs((StoredPair.a_id == a_id) & (StoredPair.b_id == b_id)):
            return pair
        raise NotFound("There is no such pair. The check may have been run again since you opened it.")

    def evidence(self, pair: ShownPair) -> Evidence:
        stored = self._session.get_one(StoredPair, (pair.a_id, pair.b_id))
        uncompiled = [self._sides[each] for each in (pair.a_id, pair.b_id) if not self._works[each].is_compiled]
        found = [Match(*each) for each in stored.matches.lines]
        return Evidence(self._texts(pair.a_id), self._texts(pair.b_id), found, uncompiled)

    def _pairs(self, condition: ColumnElement[bool]) -> Iterator[ShownPair]:
        query = select(StoredPair.a_id, StoredPair.b_id, StoredPair.score, StoredPair.flagged).where(condition)
        query = query.order_by(StoredPair.score.desc(), StoredPair.a_id, StoredPair.b_id)
        for a_id, b_id, score, flagged in self._session.execute(query):
            if (a := self._sides.get(a_id)) and (b := self._sides.get(b_id)) and not _are_teammates(a, b):
                yield ShownPair(a_id, b_id, a, b, score, flagged, self.reviews.of(a, b))

    def _texts(self, work_id: int) -> dict[str, str]:
        work = self._works[work_id]
        job = sides.job_of(self._session, sides.subject_of(work), sides.revision_of(self._session, work))
        texts = job.sources.texts()
        # A lone file may have been built under the exercise's name for it.
        return (
            {name: texts.get(name, next(iter(texts.values()))) for name in work.fingerprint.files}
            if work.fingerprint
            else {}
        )


def _name(side: Side) -> tuple[object, ...]:
    """The same for two submissions of one student."""
    return side.name, side.subject.file_id, side.course and side.course.id


def _earliest(side: Side) -> float:
    return side.received_at.timestamp() if side.received_at else 0


def _are_teammates(a: Side, b: Side) -> bool:
    """They may have become so since the check."""
    return any(author.login in a.teammates for author in b.authors)
