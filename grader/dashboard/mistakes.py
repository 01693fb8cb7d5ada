"""What the class gets wrong now: the root causes in each student's latest graded submission."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload, undefer

from grader.accounts.models import User
from grader.accounts.students import IS_ENROLLED
from grader.dashboard.statistics import ExerciseStats
from grader.exercises.models import Exercise
from grader.submissions.models import Run, Submission
from worker.model.findings import Code, Finding

_NOT_THEIRS = {Code.GRADER_ERROR, Code.NOT_SIMULATED}


@dataclass(frozen=True)
class Occurrence:
    login: str
    name: str
    submission: int
    run: int


def mistakes(session: Session, figures: Mapping[str, ExerciseStats]) -> dict[str, dict[str, list[Occurrence]]]:
    """For the exercises in `figures`, by slug and then by code, the commonest first. Manual grades are left out."""
    current = Submission.current_run_id == Run.id
    latest = select(func.max(Submission.id)).join(Run, current).where(~Submission.practice, Run.score.is_not(None))
    latest = latest.where(
        Submission.decision.is_(None), Submission.exercise_id.in_(select(Exercise.id).where(Exercise.slug.in_(figures)))
    )
    query = (
        select(Exercise.slug, Run.causes, User.id, User.login, User.name, Submission.id, Run.id)
        .join_from(Submission, Run, current)
        .join(User, Submission.user_id == User.id)
        .join(Exercise, Submission.exercise_id == Exercise.id)
        .where(IS_ENROLLED, Submission.id.in_(latest.group_by(Submission.exercise_id, Submission.user_id)))
        .order_by(User.login)
    )
    found: dict[str, dict[str, list[Occurrence]]] = defaultdict(lambda: defaultdict(list))
    for exercise, causes, user_id, login, name, number, run in session.execute(query):
        if user_id in figures[exercise].by_hand:
            continue
        for code in set(causes.split()) - _NOT_THEIRS:
            found[exercise][code].append(Occurrence(login, name, number, run))
    return {
        exercise: dict(sorted(by_code.items(), key=lambda item: (-len(item[1]), item[0])))
        for exercise, by_code in found.items()
    }


def examples(session: Session, sightings: list[Occurrence], code: str) -> dict[int, tuple[Finding, str]]:
    """By submission: its first finding with the code, and the text of that finding's file."""
    query = select(Run).where(Run.id.in_(each.run for each in sightings))
    loading = undefer(Run.report), joinedload(Run.submission).selectinload(Submission.code)
    found = {}
    for run in session.scalars(query.options(*loading)):
        if run.report:
            finding = next(each for each in run.report.findings if each.code == code)
            handin = run.submission.handin.named_for(run.revision.content)
            found[run.submission_id] = finding, handin.texts.get(finding.file or handin.code[0].name, "")
    return found
