"""Keeping a person's programs, and queueing their runs. Nobody else can read them, not even the staff."""

import math
import shlex
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from grader.accounts import people
from grader.accounts.models import Account
from grader.errors import NotFound, Refused, TooLarge, TooOften
from grader.playground.models import Program, ProgramRun, StoredProgram
from grader.submissions.models import RunState
from worker.model import source
from worker.model.errors import WarpgradeError
from worker.model.playground import PlaygroundJob, build_flags
from worker.model.program import ProgramReport

MAX_PROGRAMS = 100
MAX_TITLE = 100
MAX_LINE = 1000
"""The characters of the arguments, and of the flags."""
RATE_LIMIT = 10
RATE_WINDOW = timedelta(minutes=1)


@dataclass(frozen=True)
class LatestRun:
    id: int
    state: RunState
    queued_at: datetime
    job: PlaygroundJob
    report: ProgramReport | None


def listed(session: Session, account: Account) -> list[StoredProgram]:
    """From the one saved last."""
    mine = select(StoredProgram).filter_by(user_id=account.id)
    return list(session.scalars(mine.order_by(StoredProgram.saved_at.desc(), StoredProgram.id.desc())))


def find(session: Session, account: Account, program_id: int) -> StoredProgram:
    stored = session.get(StoredProgram, program_id)
    if stored is None or stored.user_id != account.id:
        raise NotFound(f"You have no program {program_id} in the playground.")
    return stored


def lock(session: Session, account: Account, program_id: int) -> StoredProgram:
    people.lock(session, account)
    return find(session, account, program_id)


def create(session: Session, account: Account, title: str, program: Program, now: datetime) -> StoredProgram:
    people.lock(session, account)
    if len(listed(session, account)) >= MAX_PROGRAMS:
        raise Refused(f"You have {MAX_PROGRAMS} programs, which is the limit. Delete one first.")
    stored = StoredProgram(user_id=account.id)
    save(stored, title, program, now)
    session.add(stored)
    session.flush()
    return stored


def save(stored: StoredProgram, title: str, program: Program, now: datetime) -> None:
    title = " ".join("".join(filter(str.isprintable, title)).split()) or "Untitled"
    if len(title) > MAX_TITLE:
        raise Refused(f"The name has {len(title):,} characters; the limit is {MAX_TITLE}.")
    for what, text in (("program", program.source), ("standard input", program.stdin)):
        if len(text.encode()) > source.MAX_BYTES:
            raise TooLarge(f"The {what} is over the limit of {source.MAX_BYTES >> 10} KiB.")
    if max(len(program.arguments), len(program.flags)) > MAX_LINE:
        raise TooLarge(f"The arguments and the flags may each have {MAX_LINE:,} characters.")
    stored.title, stored.content, stored.saved_at = title, program, now


def run(session: Session, stored: StoredProgram, now: datetime) -> None:
    """It takes the place of the program's last run. Take the account's lock first."""
    job = _job(stored.content)
    _check_rate(session, stored.user_id, now)
    _forget_runs(session, stored, now)
    session.add(ProgramRun(user_id=stored.user_id, program_id=stored.id, queued_at=now, job=job))


def remove(session: Session, stored: StoredProgram, now: datetime) -> None:
    _forget_runs(session, stored, now)
    session.delete(stored)


def state(session: Session, stored: StoredProgram) -> RunState | None:
    found = session.scalar(select(ProgramRun.state).filter_by(program_id=stored.id))
    return RunState.QUEUED if found is RunState.SENT else found


def latest_run(session: Session, stored: StoredProgram) -> LatestRun | None:
    columns = (ProgramRun.id, ProgramRun.state, ProgramRun.queued_at, ProgramRun.job, ProgramRun.report)
    for number, found, queued_at, job, report in session.execute(select(*columns).filter_by(program_id=stored.id)):
        assert job
        return LatestRun(number, RunState.QUEUED if found is RunState.SENT else found, queued_at, job, report)
    return None


def _job(program: Program) -> PlaygroundJob:
    if not program.source.strip():
        raise Refused("There is no program to run. Write or paste one first.")
    arguments, flags = _words(program.arguments, "arguments"), _words(program.flags, "flags")
    try:
        build_flags(flags)
    except WarpgradeError as error:
        raise Refused(str(error)) from None
    return PlaygroundJob(source=program.source, stdin=program.stdin, arguments=arguments, flags=flags)


def _words(line: str, what: str) -> tuple[str, ...]:
    """As a shell splits them."""
    try:
        return tuple(shlex.split(line.replace("\0", "")))
    except ValueError:
        raise Refused(f"The {what} have a quote that is never closed, or end in a backslash.") from None


def _check_rate(session: Session, user_id: int, now: datetime) -> None:
    # A run from further ahead is from before the clock was set back.
    recent = (ProgramRun.queued_at > now - RATE_WINDOW) & (ProgramRun.queued_at < now + RATE_WINDOW)
    query = select(func.count(), func.min(ProgramRun.queued_at)).where(ProgramRun.user_id == user_id, recent)
    count, oldest = session.execute(query).one()
    if count >= RATE_LIMIT:
        wait = math.ceil((oldest + RATE_WINDOW - now).total_seconds())
        raise TooOften(f"The playground takes {RATE_LIMIT} runs a minute. Run this one again in {wait} s.", wait)


def _forget_runs(session: Session, stored: StoredProgram, now: datetime) -> None:
    """One that a worker has keeps its lease, so that its owner's next waits for it."""
    own = update(ProgramRun).filter_by(program_id=stored.id)
    session.execute(own.filter_by(state=RunState.QUEUED).values(state=RunState.DONE))
    session.execute(own.values(program_id=None, job=None, report=None))
    spent = delete(ProgramRun).filter_by(user_id=stored.user_id, program_id=None, state=RunState.DONE)
    session.execute(spent.where(ProgramRun.queued_at <= now - RATE_WINDOW))
