"""What becomes of earlier submissions when students come together."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from grader.exercises.models import Exercise
from grader.submissions import authors
from grader.submissions.models import Author, Submission


@dataclass(frozen=True)
class Sent:
    id: int
    team_id: int | None
    uses_attempt: bool
    author_ids: frozenset[int]
    sent_alone_by: int | None
    """The author who sent it before joining the team."""


@dataclass(frozen=True)
class History:
    """What a team has once it is formed."""

    shared: list[Sent]
    attempts_used: int


class Work:
    """Some students' submissions to one exercise."""

    def __init__(self, session: Session, exercise: Exercise, whose: Collection[int] | Select[int]) -> None:
        chosen = Submission.exercise_id == exercise.id, ~Submission.practice, authors.is_by(whose)
        owners = authors.by_submission(session, *chosen)
        alone = select(Author.submission_id, Author.user_id).join(Submission).where(*chosen, Author.sent_alone)
        senders = dict(session.execute(alone).all())
        self._sent: dict[int, Sent] = {}
        self._by_author: dict[int, list[int]] = {}
        query = select(Submission.id, Submission.team_id, Submission.refunded).where(*chosen)
        for number, team_id, refunded in session.execute(query):
            author_ids = frozenset(each.id for each in owners.get(number, ()))
            self._sent[number] = Sent(number, team_id, not refunded, author_ids, senders.get(number))
            for user_id in author_ids:
                self._by_author.setdefault(user_id, []).append(number)

    def of(self, user_id: int) -> list[Sent]:
        return [self._sent[n] for n in self._by_author.get(user_id, ()) if user_id in self._sent[n].author_ids]

    def separate(self, user_id: int, team_id: int) -> None:
        """Foresee `membership.separate_work`. Nothing stored changes."""
        for each in self.of(user_id):
            if each.team_id == team_id and each.sent_alone_by == user_id:
                self._sent[each.id] = replace(each, team_id=None, author_ids=frozenset({user_id}))
            elif each.team_id == team_id and (others := each.author_ids - {user_id}):
                self._sent[each.id] = replace(each, author_ids=others)

    def together(self, team_id: int | None, member_ids: Collection[int]) -> History:
        """The team gets its own submissions and those that are nobody else's. Another team's stay with their authors.

        They still use attempts, so that moving gains none.
        """
        every = {sent for user_id in member_ids for sent in self.of(user_id)}
        shared = {each for each in every if (team_id and each.team_id == team_id) or each.author_ids <= {*member_ids}}
        used = (sum(each.uses_attempt for each in {*shared, *self.of(user_id)}) for user_id in member_ids)
        return History(sorted(shared, key=lambda each: each.id), max(used, default=0))
