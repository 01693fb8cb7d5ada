"""Start, apply, undo and discard. Each is one transaction, which locks the exercise."""

from collections.abc import Mapping

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from grader import audit, user_text
from grader.audit import Actor, Topic
from grader.errors import Conflict
from grader.exercises import catalogue
from grader.exercises.models import Exercise
from grader.regrades import queries
from grader.regrades.models import RegradeItem, RegradeStage, StoredRegrade
from grader.regrades.preview import RunSummary, preview
from grader.regrades.selection import Selection
from grader.rules.attempts import REFUNDED
from grader.submissions.models import Run, RunKind, Submission

DEFAULT_REASON = "The course staff had this exercise graded again."


def start(session: Session, actor: Actor, slug: str, selection: Selection, reason: str | None = None) -> int:
    """Starting the same regrade again continues it, and adds only what has been submitted since."""
    exercise = catalogue.lock(session, slug)
    alike = select(StoredRegrade).filter_by(
        exercise=exercise, revision_hash=exercise.revision_hash, stage=RegradeStage.OPEN
    )
    stored = next((each for each in session.scalars(alike) if each.selection == selection), None)
    if stored is None:
        stored = StoredRegrade(
            exercise=exercise,
            revision_hash=exercise.revision_hash,
            selection=selection,
            reason=DEFAULT_REASON,
            started_by=actor.by,
            started_at=actor.at,
        )
        session.add(stored)
    _set_reason(stored, reason)
    session.flush()
    _queue(session, actor, exercise, stored)
    return stored.id


def apply(session: Session, actor: Actor, regrade_id: int, *, never_lower: bool, reason: str | None = None) -> str:
    """Returns what it changed, in words."""
    stored = _at_stage(session, regrade_id, RegradeStage.OPEN, "applied")
    seen = preview(session, regrade_id, actor.at)
    if not seen.progress.is_done:
        raise Conflict(
            f"Regrade {regrade_id} is still running: {seen.progress.done} of {seen.progress.total} are done."
        )
    if seen.regrade.is_outdated:
        raise Conflict(
            f"{seen.regrade.exercise} has been published again since. Discard this regrade and start another."
        )
    spared = seen.to_spare if never_lower else set()
    taken = {pair.submission: pair for pair in seen.pairs if not pair.is_kept and spared.isdisjoint(pair.logins)}
    items = [
        {"regrade_id": regrade_id, "submission_id": pair.submission, "old_run_id": pair.old_run}
        | {"taken": pair.submission in taken}
        for pair in seen.pairs
    ]
    if items:
        session.execute(update(RegradeItem), items)
    _make_current(session, {number: (pair.new_run, pair.new) for number, pair in taken.items()})
    _set_reason(stored, reason)
    stored.stage, stored.applied_at = RegradeStage.APPLIED, actor.at
    detail = f"{sum(pair.differs for pair in taken.values())} of {len(seen.pairs)} submissions changed"
    if never_lower:
        count = len(seen.losers)
        detail += f"; {count} {'student was' if count == 1 else 'students were'} spared a lower grade"
    audit.record(
        session,
        actor,
        Topic.GRADE,
        f"Applied regrade {regrade_id} of {seen.regrade.exercise}",
        f"{detail}. {stored.reason}",
        exercise=stored.exercise.slug,
    )
    return detail


def undo(session: Session, actor: Actor, regrade_id: int) -> None:
    stored = _at_stage(session, regrade_id, RegradeStage.APPLIED, "undone")
    mine = select(RegradeItem.new_run_id).filter_by(regrade_id=regrade_id, taken=True)
    later = (
        select(RegradeItem.regrade_id)
        .join(StoredRegrade)
        .where(StoredRegrade.stage == RegradeStage.APPLIED, RegradeItem.taken)
    )
    if blocking := session.scalar(later.where(RegradeItem.old_run_id.in_(mine)).limit(1)):
        raise Conflict(f"Regrade {blocking} has since replaced some of these results. Undo it first.")
    pairs = preview(session, regrade_id, actor.at).pairs
    _make_current(session, {pair.submission: (pair.old_run, pair.old) for pair in pairs if not pair.is_kept})
    stored.stage = RegradeStage.UNDONE
    audit.record(
        session,
        actor,
        Topic.GRADE,
        f"Undid regrade {regrade_id} of {stored.exercise.slug}",
        exercise=stored.exercise.slug,
    )


def discard(session: Session, regrade_id: int) -> None:
    """Delete its runs, which never counted. A worker that is still on one finds its lease gone."""
    stored = _at_stage(session, regrade_id, RegradeStage.OPEN, "discarded")
    runs = session.scalars(delete(RegradeItem).filter_by(regrade_id=regrade_id).returning(RegradeItem.new_run_id)).all()
    for start_at in range(0, len(runs), 1000):
        some = runs[start_at : start_at + 1000]
        session.execute(delete(Run).where(Run.id.in_(some) | Run.timed_run_id.in_(some)))
    stored.stage = RegradeStage.DISCARDED


def _set_reason(stored: StoredRegrade, reason: str | None) -> None:
    if reason and reason.strip():
        stored.reason = user_text.checked(reason, "reason")


def _queue(session: Session, actor: Actor, exercise: Exercise, stored: StoredRegrade) -> None:
    """Each new run has its submission's old seed, so an unchanged exercise regrades to no change."""
    chosen = session.execute(
        select(Submission.id, Run.seed)
        .join(Run, Submission.current_run_id == Run.id)
        .where(Submission.exercise_id == exercise.id, ~Submission.practice, *stored.selection.conditions())
        .where(Submission.id.not_in(select(RegradeItem.submission_id).filter_by(regrade_id=stored.id)))
        .order_by(Submission.id)
    ).all()
    if chosen:
        shared = {"revision_hash": stored.revision_hash, "kind": RunKind.REGRADE, "queued_at": actor.at}
        runs = [{"submission_id": number, "seed": seed, **shared} for number, seed in chosen]
        made = session.execute(insert(Run).returning(Run.submission_id, Run.id), runs)
        items = [{"regrade_id": stored.id, "submission_id": number, "new_run_id": run} for number, run in made]
        session.execute(insert(RegradeItem), items)


def _at_stage(session: Session, regrade_id: int, stage: RegradeStage, becoming: str) -> StoredRegrade:
    catalogue.lock(session, queries.regrade(session, regrade_id).exercise)
    stored = session.get_one(StoredRegrade, regrade_id, populate_existing=True)
    if stored.stage is not stage:
        now = "has not been applied" if stored.stage is RegradeStage.OPEN else f"has been {stored.stage}"
        raise Conflict(
            f"Regrade {regrade_id} {now}, so it cannot be {becoming}{' again' * (stored.stage == becoming)}."
        )
    return stored


def _make_current(session: Session, runs: Mapping[int, tuple[int, RunSummary]]) -> None:
    """Make these runs current, by submission. An attempt may be given back by this, but is never charged."""
    for is_refunded in (False, True):
        changes = [
            {"id": number, "current_run_id": run, **({"refunded": True} if is_refunded else {})}
            for number, (run, side) in runs.items()
            if (side.verdict in REFUNDED) == is_refunded
        ]
        if changes:
            session.execute(update(Submission), changes)
