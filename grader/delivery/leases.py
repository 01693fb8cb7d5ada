"""Taking a run from queued to done, for either transport: claim it, record its events, and retry it if it is lost.

A claimed run has a lease, which each of its events extends. Only an event with the lease's token counts,
so a worker that was given up for dead cannot write over the result of the one that took its place.
"""

import logging
import secrets
from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, select, true, update
from sqlalchemy.orm import Session

from grader.delivery import timings, turns
from grader.delivery.models import has_gpu_workers
from grader.rules.attempts import REFUNDED
from grader.storage.database import Database
from grader.submissions.marks import awaiting_marks
from grader.submissions.models import TIMINGS, Run, RunKind, RunState, SubmissionFile
from worker.model.report import Report
from worker.queue.messages import Delivery, Done, Dropped, Lease, RunEvent, Timed
from worker.service.job import Job, our_failure

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=15)
MAX_TRIES = 3
IS_TIMING = Run.kind.in_(TIMINGS)
_LEASED = Run.state.in_((RunState.SENT, RunState.RUNNING))


def claim(database: Database, limit: int, now: datetime, *, has_card: bool = False) -> list[Delivery]:
    """Lease up to `limit` queued runs, by priority, and then each course in turn."""
    return _claim(database, true() if has_card else ~Run.needs_gpu | ~has_gpu_workers(now), limit, now)


def claim_for_cards(database: Database, slots: int, now: datetime) -> list[Delivery]:
    """Runs that wait for a card, until as many are out as there are `slots` with one."""
    if slots <= 0 or not _any(database, (Run.state == RunState.QUEUED) & Run.needs_gpu):
        return []
    return _claim(database, Run.needs_gpu.is_(True), slots - sum(in_flight(database, for_cards=True)), now)


def _claim(database: Database, condition: ColumnElement[bool], limit: int, now: datetime) -> list[Delivery]:
    queued = (Run.state == RunState.QUEUED) & ~IS_TIMING & condition
    if limit <= 0 or not _any(database, queued):
        return []
    with database.writing() as session:
        return [_lease(run, now) for run in turns.next_runs(session, queued, limit)]


def claim_timing(database: Database, free_slots: int, now: datetime) -> list[Delivery]:
    """When no grading waits, and only while a slot with a card stays free for the next submission.

    Timings that earn no points go one at a time. One that does may take the last slot, if no other is being timed.
    """
    queued = Run.state == RunState.QUEUED
    if free_slots < 1 or not _any(database, queued & IS_TIMING) or _any(database, queued & ~IS_TIMING):
        return []
    is_timing, has_spare_slot = _any(database, _LEASED & IS_TIMING), free_slots > 1
    if is_timing and not has_spare_slot:
        return []
    wanted = queued & (IS_TIMING if has_spare_slot and not is_timing else IS_TIMING & (Run.kind != RunKind.TIMING))
    if not _any(database, wanted):
        return []
    with database.writing() as session:
        return [_lease(run, now) for run in turns.next_runs(session, wanted, 1)]


def record(database: Database, events: list[RunEvent], now: datetime) -> None:
    """Apply events in order, all or none. A repeated or late event changes nothing."""
    if not (events := [event for event in events if event.lease.kind == "run"]):
        return
    with database.writing() as session:
        for event in events:
            run = _held(session, event.lease)
            if run is None:
                continue
            if run.state is RunState.SENT:
                # Any first event counts the try, since `started` itself may have been lost.
                run.state, run.started_at, run.tries = RunState.RUNNING, now, run.tries + 1
            if isinstance(event, Done) and _must_wait_for_a_card(session, run, event.report, now):
                run.needs_gpu, run.tries = True, run.tries - 1
                _unlease(run, RunState.QUEUED)
                log.info("Submission %d, run %d waits for a GPU.", run.submission_id, run.id, extra=_facts(run))
            elif isinstance(event, Done):
                _finish(session, run, event.report, now)
                timings.after_grading(session, run, now)
            elif isinstance(event, Timed) and not timings.is_settled(event.timing) and _may_retry(run):
                _unlease(run, RunState.QUEUED)
            elif isinstance(event, Timed):
                timings.finish(session, run, event.timing)
            elif isinstance(event, Dropped):
                _retry(session, run, event.cause, now)
            else:
                run.lease_expires_at = now + LEASE


def sweep(database: Database, now: datetime) -> None:
    """Queue again the runs whose leases ran out, or end them if they have had all their tries."""
    expired = _LEASED & (Run.lease_expires_at <= now)
    too_long = _LEASED & (Run.lease_expires_at > now + LEASE)  # The clock has been set back.
    if not _any(database, expired | too_long):
        return
    with database.writing() as session:
        session.execute(update(Run).where(too_long).values(lease_expires_at=now + LEASE))
        for run in session.scalars(select(Run).where(expired).with_for_update(skip_locked=True)).all():
            cause = "The worker stopped answering." if run.state is RunState.RUNNING else "No worker received the job."
            _retry(session, run, cause, now)


def release(database: Database, held: Iterable[Lease]) -> None:
    """Queue runs again without counting a try, as when the server stops."""
    with database.writing() as session:
        for lease in held:
            if run := _held(session, lease):
                if run.state is RunState.RUNNING:
                    run.tries -= 1
                _unlease(run, RunState.QUEUED)


def keep_waiting(database: Database, now: datetime) -> None:
    """Extend the leases of runs that are sent but not started, when they are known to be waiting in line."""
    due = (Run.state == RunState.SENT) & (Run.lease_expires_at <= now + LEASE / 2)
    if _any(database, due):
        with database.writing() as session:
            session.execute(update(Run).where(due).values(lease_expires_at=now + LEASE))


def in_flight(database: Database, *, for_cards: bool = False) -> tuple[int, int]:
    """How many runs are sent but not started, and how many are running: of all, or of those that need a card."""
    leased = _LEASED & Run.needs_gpu if for_cards else _LEASED
    with database.reading() as session:
        rows = session.execute(select(Run.state, func.count()).where(leased).group_by(Run.state))
        counts = {state: count for state, count in rows}  # noqa: C416
    return counts.get(RunState.SENT, 0), counts.get(RunState.RUNNING, 0)


def _any(database: Database, condition: ColumnElement[bool]) -> bool:
    """Transports ask several times a second. Looking first keeps an idle one off SQLite's write lock."""
    with database.reading() as session:
        return session.scalar(select(Run.id).where(condition).limit(1)) is not None


def _lease(run: Run, now: datetime) -> Delivery:
    lease = Lease(run=run.id, token=secrets.token_hex(16))
    run.state, run.lease_token, run.lease_expires_at = RunState.SENT, lease.token, now + LEASE
    sources, practice = run.submission.handin.sources(run.revision.content), run.submission.practice
    timing = {"timing": run.kind in TIMINGS, "final": run.kind is RunKind.RETIMING}
    job = Job(sources=sources, revision=run.revision.content, seed=run.seed, practice=practice, **timing)
    return Delivery(lease=lease, job=job)


def _held(session: Session, lease: Lease) -> Run | None:
    return session.scalar(select(Run).where(Run.id == lease.run, Run.lease_token == lease.token).with_for_update())


def _must_wait_for_a_card(session: Session, run: Run, report: Report, now: datetime) -> bool:
    """Only once, so that no run can go round for ever."""
    return report.needs_gpu and not run.needs_gpu and bool(session.scalar(select(has_gpu_workers(now))))


def _unlease(run: Run, state: RunState) -> None:
    run.state, run.lease_token, run.lease_expires_at = state, None, None


def _may_retry(run: Run) -> bool:
    """A timing that earns nothing is not worth a second try."""
    return run.kind is not RunKind.TIMING and run.tries < MAX_TRIES


def _retry(session: Session, run: Run, cause: str, now: datetime) -> None:
    text = "Run %d was lost, with %d of %d tries used. %s"
    log.warning(text, run.id, run.tries, MAX_TRIES, cause, extra=_facts(run))
    if _may_retry(run):
        _unlease(run, RunState.QUEUED)
    elif run.kind in TIMINGS:
        timings.finish(session, run, None)
    else:
        message = f"Grading was started {run.tries} times and never finished. {cause}"
        _finish(session, run, our_failure(run.revision.content, message), now)


def _finish(session: Session, run: Run, report: Report, now: datetime) -> None:
    _unlease(run, RunState.DONE)
    if not run.submission.practice and (lines := run.revision.content.settings.rubric.manual):
        documents = select(SubmissionFile.name).filter_by(submission_id=run.submission_id, is_document=True)
        report = awaiting_marks(report, lines, session.scalars(documents).all())
    run.take(report)
    run.finished_at = now
    if report.verdict in REFUNDED and run.submission.current_run_id == run.id:
        run.submission.refunded = True
    facts = _facts(run) | {"exercise": report.exercise, "verdict": report.verdict}
    log.info("Submission %d, run %d: %s.", run.submission_id, run.id, report.verdict, extra=facts)


def _facts(run: Run) -> dict[str, object]:
    return {"submission": run.submission_id, "run": run.id, "tries": run.tries}
