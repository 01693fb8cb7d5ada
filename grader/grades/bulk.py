"""Many students' grades at once, in a fixed number of queries."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import Select, case, select
from sqlalchemy.orm import Session

from grader.accounts.models import User
from grader.accounts.students import Student, students
from grader.exercises import rulebook
from grader.exercises.models import Exercise
from grader.rules import attempts
from grader.rules.attempts import Attempt
from grader.rules.grades import Grade, grades
from grader.rules.terms import Terms
from grader.submissions import authors
from grader.submissions.marks import StoredMarks
from grader.submissions.models import Run, Submission

_IS_DECIDED = Submission.decision.is_not(None)
# Adding 0 steers SQLite from the runs' own rows, which are large and far apart, to the index of their results.
_IS_CURRENT = (Run.submission_id == Submission.id) & (Run.id + 0 == Submission.current_run_id)
_SCORE = case((_IS_DECIDED, Submission.decided_score), else_=Run.score)
_ATTEMPT = (Submission.id, Submission.received_at, Run.verdict, _SCORE, Run.max_score, Submission.refunded, _IS_DECIDED)


@dataclass(frozen=True)
class StudentRecord:
    """One student's work. Everything is by slug."""

    student: Student
    terms: dict[str, Terms]
    attempts: dict[str, list[Attempt]]
    """Oldest first."""

    @cached_property
    def grades(self) -> dict[str, Grade]:
        return grades((terms, self.attempts[slug]) for slug, terms in self.terms.items())

    def points(self, slug: str, now: datetime) -> float | None:
        return self.grades[slug].final(self.terms[slug].phase(now))

    def attempts_left(self, slug: str) -> int | None:
        return attempts.left(self.terms[slug], self.attempts[slug])


def records(session: Session, whose: Select[int]) -> Iterator[StudentRecord]:
    """One at a time, so that a class's submissions are never all in memory. `whose` selects the ids of users."""
    found = {student.id: student for student in students(session, User.id.in_(whose))}
    terms = rulebook.terms_of(session, found)
    slugs = {row.id: row.slug for row in session.execute(select(Exercise.id, Exercise.slug))}

    def record(user_id: int, rows: Iterable[Any] = ()) -> StudentRecord:
        sent: dict[str, list[Attempt]] = {slug: [] for slug in slugs.values()}
        for _, exercise_id, untimed, markable, marks, after_closing, *facts in rows:
            attempt = replace(Attempt(*facts), after_closing=True) if after_closing else Attempt(*facts)
            has_lines = untimed or markable or marks is not None
            sent[slugs[exercise_id]].append(attempt.with_lines(untimed, markable, marks) if has_lines else attempt)
        return StudentRecord(found.pop(user_id), terms.pop(user_id), sent)

    work, lines = authors.of(whose), (Run.untimed, Run.markable, StoredMarks.points)
    query = (
        select(work.c.user_id, Submission.exercise_id, *lines, work.c.after_closing, *_ATTEMPT)
        .join_from(work, Submission, Submission.id == work.c.submission_id)
        .join(Run, _IS_CURRENT)
        .outerjoin(StoredMarks, (StoredMarks.submission_id == Submission.id) & StoredMarks.released)
        .where(~Submission.practice)
        .order_by(work.c.user_id, Submission.received_at, Submission.id)
    )
    for user_id, rows in groupby(session.execute(query, execution_options={"yield_per": 200}), itemgetter(0)):
        if user_id in found:  # On PostgreSQL, someone may have been enrolled since the first query.
            yield record(user_id, rows)
    yield from map(record, list(found))
