"""Which passes are timed, and what becomes of their times. Each is a run of its own, so no verdict waits for it."""

from datetime import datetime, timedelta

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session, aliased

from grader import leaderboards
from grader.exercises import catalogue
from grader.exercises.models import Exercise
from grader.rules import times
from grader.storage.columns import StoredCourse
from grader.storage.database import Database
from grader.storage.scoping import in_course
from grader.submissions.models import Ratios, Run, RunKind, RunState, Submission
from worker.exercise.revision import Revision
from worker.exercise.timing import is_timed_alike
from worker.model.report import EngineName, Report, Verdict
from worker.model.timing import Timing

_LOOK_EVERY = timedelta(minutes=1)
_timing = aliased(Run)
HAS_TIMING_QUEUED = exists().where(_timing.timed_run_id == Run.id)


def after_grading(session: Session, run: Run, now: datetime) -> None:
    report, sent = run.report, run.submission
    if not report or report.verdict is not Verdict.PASSED or sent.practice:
        return
    revision = run.revision.content
    if revision.settings.rubric.speed:
        if not _keep_times(run, report, revision):
            _queue(session, run, RunKind.SPEED, now)
    elif run.kind is RunKind.LIVE and EngineName.GPU in report.engines and revision.settings.timed_case:
        # It earns nothing, so it replaces any that waits for the same student or team, and exercise.
        whose = {"team_id": sent.team_id} if sent.team_id else {"user_id": sent.user_id}
        theirs = select(Submission.id).filter_by(**whose, exercise_id=sent.exercise_id)
        earlier = Run.submission_id.in_(theirs.where(Submission.id < sent.id))
        session.execute(delete(Run).where(Run.kind == RunKind.TIMING, Run.state == RunState.QUEUED, earlier))
        _queue(session, run, RunKind.TIMING, now)


def _keep_times(run: Run, report: Report, revision: Revision) -> bool:
    """A regrade scores the old ratios anew where it would time the same things, so that no points move by chance."""
    old = run.submission.current_run
    timing = old.report.timing if old is not run and old.report else None
    if not timing or not is_settled(timing) or not is_timed_alike(old.revision.content, revision):
        return False
    speeds = tuple(
        speed if speed.ratio is None else line.scored(speed.ratio, speed.on_host)
        for line, speed in zip(revision.settings.rubric.speed, timing.speeds, strict=True)
    )
    if old.revision_hash != run.revision_hash and any(speed.ratio is None for speed in speeds):
        return False  # What was too slow for any points may earn some now.
    run.take(report.with_timing(timing.model_copy(update={"speeds": speeds})))
    run.ratios = old.ratios
    return True


def is_settled(timing: Timing | None) -> bool:
    """False where a failure of ours has left a speed line open."""
    return timing is not None and not any(speed.is_pending for speed in timing.speeds)


def finish(session: Session, run: Run, timing: Timing | None) -> None:
    """Puts the times where they belong, and deletes the run that took them."""
    graded = session.get(Run, run.timed_run_id, with_for_update=True) if run.timed_run_id else None
    if graded and graded.ratios and run.kind is RunKind.RETIMING:
        failed = graded.ratios.model_copy(update={"retiming": "failed"})
        graded.ratios = (
            _ratios(timing).model_copy(update={"retiming": "done"}) if timing and is_settled(timing) else failed
        )
    elif graded and graded.report and timing:
        graded.take(graded.report.with_timing(timing))
        graded.ratios = _ratios(timing) if timing.speeds else None
    session.delete(run)


def _ratios(timing: Timing) -> Ratios:
    return Ratios(card=timing.card, by_line={each.name: each.ratio for each in timing.speeds if each.ratio is not None})


def queue_again(session: Session, slug: str, now: datetime) -> int:
    """Whatever was given up after our failures. Returns how many submissions that is."""
    of_exercise = Submission.exercise_id == catalogue.lock(session, slug).id
    current = select(Run).join(Submission, Submission.current_run_id == Run.id)
    runs = session.scalars(current.where(of_exercise, Run.untimed > 0, ~HAS_TIMING_QUEUED)).all()
    for run in runs:
        _queue(session, run, RunKind.SPEED, now)
    return len(runs)


class LeaderWatch:
    """Has the leaders timed again once an exercise's deadline has passed, and whoever then moves up among them."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._looked_at: datetime | None = None

    def step(self, now: datetime) -> None:
        if self._looked_at and abs(now - self._looked_at) < _LOOK_EVERY:
            return
        self._looked_at = now
        with self._database.reading() as session:
            exercises = session.scalars(select(Exercise).join(StoredCourse).where(StoredCourse.archived_at.is_(None)))
            due = {run for exercise in exercises for run in _to_retime(session, exercise, now)}
        if due:
            with self._database.writing() as session:
                for run in session.scalars(select(Run).where(Run.id.in_(due), ~HAS_TIMING_QUEUED)).all():
                    _queue(session, run, RunKind.RETIMING, now)


def _to_retime(session: Session, exercise: Exercise, now: datetime) -> set[int]:
    deadline = exercise.rules.deadline
    if not deadline or not times.is_past(deadline, now):
        return set()
    if not exercise.revision.content.settings.rubric.has_leaderboard:
        return set()
    unfinished = select(Run.id).join(Run.submission).where(Submission.exercise_id == exercise.id)
    if session.scalar(unfinished.where(Run.state != RunState.DONE).limit(1)):  # The leaders are not known yet.
        return set()
    with in_course(session, exercise.course_id):
        boards = leaderboards.boards(session, exercise).values()
    return {each.run_id for board in boards for each in leaderboards.leaders(board) if each.may_be_retimed}


def _queue(session: Session, graded: Run, kind: RunKind, now: datetime) -> None:
    shared = {"submission_id": graded.submission_id, "revision_hash": graded.revision_hash, "seed": graded.seed}
    session.add(Run(course_id=graded.course_id, timed_run_id=graded.id, kind=kind, queued_at=now, **shared))
