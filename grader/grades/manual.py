"""Grading by staff: overriding a grade, and deciding a submission that the grader gave no score."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from grader import audit, user_text
from grader.accounts import people
from grader.accounts.models import Account
from grader.audit import Actor, Topic
from grader.errors import Conflict, NotFound, Refused
from grader.exercises import catalogue
from grader.exercises.models import StoredOverride
from grader.grades.standing import ExerciseProgress, standing
from grader.rules.terms import Override
from grader.submissions.models import Submission


def lock_grade(session: Session, actor: Actor, student: Account, slug: str) -> ExerciseProgress:
    """Locks the student's grades, and reads this one."""
    catalogue.named(session, slug)
    people.lock(session, student)
    return standing(session, student, actor.at, with_drafts=True).exercises[slug]


def override(session: Session, actor: Actor, student: Account, slug: str, points: float, reason: str) -> None:
    exercise, progress = catalogue.named(session, slug), lock_grade(session, actor, student, slug)
    _check_range(points, progress.max_points)
    grade, reason = progress.grade, user_text.checked(reason, "reason")
    content = Override(points=round(points, 2), reason=reason, by=actor.by, at=actor.at, score_then=grade.top_score)
    session.merge(StoredOverride(user_id=student.id, exercise_id=exercise.id, content=content))
    audit.record(
        session,
        actor,
        Topic.GRADE,
        f"Overrode a grade in {slug}",
        f"{_describe(grade.points)} to {points:g}. {reason}",
        student,
        slug,
    )


def remove_override(session: Session, actor: Actor, student: Account, slug: str) -> None:
    chosen = delete(StoredOverride).filter_by(user_id=student.id, exercise_id=catalogue.named(session, slug).id)
    lifted = session.scalar(chosen.returning(StoredOverride.content))
    if lifted is None:
        raise NotFound("There is no such override. It may be removed already.")
    audit.record(
        session, actor, Topic.GRADE, f"Removed an override in {slug}", f"It was {lifted.points:g}", student, slug
    )


def lock_submission(session: Session, submission_id: int) -> Submission:
    """Locks the submission."""
    submission = session.get(Submission, submission_id, with_for_update={"key_share": True})
    if submission is None:
        raise NotFound(f"There is no submission {submission_id}.")
    return submission


def decide(session: Session, actor: Actor, submission_id: int, score: float | None, reason: str) -> None:
    """Give the submission a score, to which the rules apply as to any; or, with None, give its attempt back."""
    submission = lock_submission(session, submission_id)
    run = submission.current_run
    if submission.practice or run.max_score is None or (run.score is not None and submission.decision is None):
        raise Conflict("Only a submission that was graded and got no score can be decided. Override the grade instead.")
    if score is not None:
        _check_range(score, run.max_score - run.revision.content.settings.rubric.manual_total)
    submission.decision, submission.decided_score = user_text.checked(reason, "reason"), score and round(score, 2)
    submission.refunded |= score is None
    outcome = "attempt given back" if score is None else f"score {score:g}"
    detail = f"Submission {submission_id}: {outcome}. {submission.decision}"
    audit.record(
        session,
        actor,
        Topic.GRADE,
        f"Decided a submission to {submission.exercise.slug}",
        detail,
        submission.sender,
        submission.exercise.slug,
    )


def _check_range(points: float, most: float) -> None:
    if not 0 <= points <= most:
        raise Refused(f"Give from 0 to {most:g} points.")


def _describe(points: float | None) -> str:
    return "No grade" if points is None else f"{points:g}"
