"""One student's grades and attempts in every exercise. Every page and route that shows a grade takes it from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import Session

from grader.accounts.models import Account
from grader.exercises import catalogue, rulebook, teams
from grader.exercises.teams import Team
from grader.rules import attempts
from grader.rules.attempts import Attempt
from grader.rules.grades import Grade, ScoredAttempt, grades
from grader.rules.terms import CourseRules, Phase, Terms
from grader.storage import archives
from grader.submissions import history, intake
from grader.submissions.history import Receipt
from worker.exercise.revision import Revision


@dataclass(frozen=True)
class ExerciseProgress:
    """A student's state in one exercise."""

    revision: Revision
    terms: Terms
    receipts: list[Receipt]
    """Newest first."""
    team: Team | None
    charged: Sequence[Attempt]
    """What the limit on attempts counts."""
    grade: Grade
    phase: Phase
    is_readable: bool
    days_late: int
    """Of work that would be sent now."""
    obstacle: str | None

    @property
    def attempts_used(self) -> int:
        return attempts.used(self.charged)

    @property
    def attempts_left(self) -> int | None:
        return attempts.left(self.terms, self.charged)

    @property
    def max_points(self) -> float:
        counted = self.grade.counted
        return (counted and counted.attempt.max_score) or self.revision.settings.rubric.total

    def worth(self, submission_id: int) -> ScoredAttempt | None:
        """What a submission is worth if it is the one that counts. None if it has no score."""
        return next((each for each in self.grade.scored if each.attempt.id == submission_id), None)

    def may_count(self, submission_id: int) -> bool:
        """False for what a teammate sent after the exercise had closed for this student."""
        return all(attempts.may_count(self.terms, each) for each in self.receipts if each.id == submission_id)

    def counts(self, submission_id: int) -> bool:
        counted = self.grade.counted
        return self.grade.is_by_attempt and counted is not None and counted.attempt.id == submission_id


@dataclass(frozen=True)
class Standing:
    course: CourseRules
    exercises: dict[str, ExerciseProgress]
    """By slug, in teaching order."""

    @property
    def grace_days_left(self) -> int:
        return self.course.grace_days - sum(progress.grade.grace_days for progress in self.exercises.values())

    @property
    def settled(self) -> list[ExerciseProgress]:
        """What the total is made of: graded exercises that have a grade, or that closed with nothing sent."""
        counting = (each for each in self.exercises.values() if each.terms.rules.is_in_total)
        return [each for each in counting if each.grade.final(each.phase) is not None]

    @property
    def points(self) -> float:
        return sum(progress.grade.points or 0 for progress in self.settled)


def standing(session: Session, account: Account, now: datetime, *, with_drafts: bool = False) -> Standing:
    terms = (rulebook.terms if with_drafts else rulebook.known_terms)(session, account)
    sent = history.attempts(session, account)
    receipts = {slug: [receipt for receipt in sent if receipt.exercise == slug] for slug in terms}
    earned = grades((terms[slug], receipts[slug]) for slug in terms)
    is_archived = archives.is_archived(session)
    has_teams = not account.is_staff and any(each.rules.team_size > 1 for each in terms.values())
    own_teams = teams.of_student(session, account) if has_teams else {}

    def progress(revision: Revision, slug: str) -> ExerciseProgress:
        team = own_teams.get(slug)
        charged = history.charged(session, team, receipts[slug])
        return ExerciseProgress(
            revision=revision,
            terms=terms[slug],
            receipts=receipts[slug],
            team=team,
            charged=charged,
            grade=earned[slug],
            phase=terms[slug].phase(now),
            is_readable=rulebook.may_read(account, terms[slug], now),
            days_late=terms[slug].days_late(now),
            obstacle=archives.ARCHIVED if is_archived else intake.obstacle(account, terms[slug], charged, now, team),
        )

    revisions = [revision for revision in catalogue.all_current(session) if revision.slug in terms]
    return Standing(rulebook.course_rules(session), {each.slug: progress(each, each.slug) for each in revisions})
