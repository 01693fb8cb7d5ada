"""Many students' grades at once, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from grader.accounts.models import User
from grader.exercises.models import Exercise
from grader.roster.students import Student, students
from grader.rules import attempts, rulebook
from grader.rules.attempts import Attempt
from grader.rules.grades import Grade, grades
from grader.rules.terms import Terms
from grader.submissions.models import Run, Submission


@dataclass(frozen=True)
class Record:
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

    def regraded(self, slug: str, results: Mapping[int, Mapping[str, object]]) -> "Record":
        """As it would be if some attempts, by id, had other results."""
        changed = [replace(each, **results.get(each.id, {})) for each in self.attempts[slug]]  # type: ignore[arg-type]
        return Record(self.student, self.terms, self.attempts | {slug: changed})


def records(session: Session, whose: Select[int]) -> list[Record]:
    """By login. `whose` selects the ids of users."""
    found = students(session, User.id.in_(whose))
    terms = rulebook.terms_of(session, [student.id for student in found])
    slugs = {exercise_id: slug for exercise_id, slug in session.execute(select(Exercise.id, Exercise.slug))}  # noqa: C416
    sent: dict[tuple[int, str], list[Attempt]] = defaultdict(list)
    of_submission = (Submission.received_at, Submission.refunded, Submission.decision.is_not(None))
    query = (
        select(Submission.user_id, Submission.exercise_id, Submission.id, *of_submission, Submission.decided_score)
        .add_columns(Run.verdict, Run.score, Run.max_score)
        .join(Run, Submission.current_run_id == Run.id)
        .where(Submission.user_id.in_(whose), ~Submission.practice)
    )
    for user_id, exercise_id, number, at, refunded, decided, by_hand, verdict, score, most in session.execute(query):
        attempt = Attempt(number, at, verdict, by_hand if decided else score, most, refunded, decided)
        sent[user_id, slugs[exercise_id]].append(attempt)
    return [
        Record(
            student,
            terms[student.id],
            {slug: sorted(sent[student.id, slug], key=lambda each: each.id) for slug in terms[student.id]},
        )
        for student in found
    ]
