"""Taking a submission in. Once the caller's transaction commits, the work is stored and will be graded."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from grader.accounts import people
from grader.accounts.models import Account
from grader.errors import Forbidden, TooOften
from grader.exercises import catalogue, rulebook, teams
from grader.exercises.models import Exercise
from grader.exercises.teams import Team
from grader.handins.files import HandIn, HandInFile
from grader.rules import attempts
from grader.rules.attempts import Attempt
from grader.rules.terms import Terms
from grader.storage.scoping import ALL_COURSES
from grader.submissions import authors, costs, history
from grader.submissions.models import Run, RunState, Submission, SubmissionFile
from worker.model.report import Verdict

RATE_LIMIT = 20
RATE_WINDOW = timedelta(minutes=1)
TURN_GAP = timedelta(seconds=30)


@dataclass(frozen=True)
class Received:
    id: int
    is_resend: bool


def receive(
    session: Session,
    account: Account,
    slug: str,
    handin: HandIn,
    now: datetime,
    *,
    practice: bool,
    shown_costs: Collection[str] | None = None,
    finds_resend: bool = True,
) -> Received:
    """Accept a submission or a practice run. A resend gets its first receipt, even when a new one would be refused.

    `shown_costs` has the keys of the costs that the sender's page showed. A program has no page, and is not asked.
    """
    terms, exercise = rulebook.admit(session, account, slug, now), catalogue.named(session, slug)
    people.lock(session, account)
    team = None if practice else teams.lock_own(session, account, exercise)
    if practice:
        if not exercise.revision.content.settings.can_be_practised:
            raise Forbidden("This exercise has no visible case to run.")
    else:
        sent = history.attempts(session, account, slug)
        # What a moved member sent for another team is not yet this team's.
        latest = next((each.id for each in sent if team is None or each.team_id == team.id), None)
        if finds_resend and latest and _is_resend(session, handin, session.get_one(Submission, latest)):
            return Received(latest, is_resend=True)
        if cause := obstacle(account, terms, history.charged(session, team, sent), now, team):
            raise Forbidden(cause)
        if shown_costs is not None:
            found = costs.of_submitting(session, account, slug, now, [file.name for file in handin.documents])
            if any(cost.key not in shown_costs for cost in found):
                raise costs.Unconfirmed(found)
    return Received(_store(session, account, exercise, team, handin, now, practice=practice), is_resend=False)


def submit(
    session: Session, account: Account, slug: str, handin: HandIn, now: datetime, *, practice: bool = False
) -> int:
    """The id of a new submission, even where it repeats the last."""
    return receive(session, account, slug, handin, now, practice=practice, finds_resend=False).id


def _is_resend(session: Session, handin: HandIn, latest: Submission) -> bool:
    run = latest.current_run
    if run.revision_hash != latest.exercise.revision_hash or run.verdict is Verdict.ERROR:
        return False
    stored = latest.handin.named_for(latest.exercise.revision.content)
    # The editor shows a file without its encoding and line ends, so typed text can only be compared as text.
    is_same_text = handin.label is None and handin.texts == stored.texts
    is_same_file = [file.data for file in handin.code] == [stored.code[0].data] and len(stored.code) == 1
    if not (is_same_text or is_same_file or _contents(handin.code) == _contents(stored.code)):
        return False
    documents = select(SubmissionFile.name, SubmissionFile.data).filter_by(submission_id=latest.id, is_document=True)
    return _contents(handin.documents) == dict(session.execute(documents).all())


def _contents(files: Sequence[HandInFile]) -> dict[str, bytes]:
    return {file.name: file.data for file in files}


def _store(
    session: Session,
    account: Account,
    exercise: Exercise,
    team: Team | None,
    handin: HandIn,
    now: datetime,
    *,
    practice: bool,
) -> int:
    """With a queued run. `now` is its time of receipt."""
    _check_rate(session, account, now, practice=practice)
    turn = _turn(session, account, now)
    submission = Submission(
        user_id=account.id,
        team_id=team.id if team else None,
        exercise=exercise,
        received_at=now,
        filename=handin.label,
        practice=practice,
    )
    submission.current_run = Run(
        submission=submission, revision_hash=exercise.revision_hash, seed=exercise.seed, queued_at=now, turn=turn
    )
    session.add(submission)
    session.flush()
    for file in (*handin.code, *(() if practice else handin.documents)):
        facts = {"name": file.name, "path": file.path, "is_document": file in handin.documents, "data": file.data}
        session.add(SubmissionFile(submission_id=submission.id, **facts))
    session.flush()
    if team:
        authors.share(session, team, [submission])
    return submission.id


def obstacle(
    account: Account, terms: Terms, charged: Sequence[Attempt], now: datetime, team: Team | None
) -> str | None:
    """Why the account cannot submit for a grade."""
    if account.is_staff:
        return None
    if account.is_dropped:
        return "You are no longer on this course's roster. If that is a mistake, tell the course staff."
    return attempts.obstacle(terms, charged, now, in_team=team is not None)


def _turn(session: Session, account: Account, now: datetime) -> datetime:
    """The run's place in the queue. Unfinished runs of the student or team delay it, so a flood starves nobody."""
    latest = session.scalar(_last_turn_query(), {"author_id": account.id}, execution_options=ALL_COURSES)
    return max(now, latest + TURN_GAP) if latest else now


@cache
def _last_turn_query() -> Select[datetime | None]:
    turns = select(Run.turn).join_from(Submission, Run, Submission.current_run_id == Run.id)
    return turns.where(authors.is_by_one(), Run.state != RunState.DONE).order_by(Run.turn.desc()).limit(1)


def _check_rate(session: Session, account: Account, now: datetime, *, practice: bool) -> None:
    """Practice is counted apart, so that it never stands between a student and a deadline."""
    oldest_counted = session.scalar(
        select(Submission.received_at)
        .where(Submission.user_id == account.id, Submission.received_at > now - RATE_WINDOW)
        # Work from further ahead is from before the clock was set back.
        .where(Submission.practice == practice, Submission.received_at < now + RATE_WINDOW)
        .order_by(Submission.received_at.desc())
        .offset(RATE_LIMIT - 1)
        .limit(1)
    )
    if oldest_counted is not None:
        wait = math.ceil((oldest_counted + RATE_WINDOW - now).total_seconds())
        kind = "runs" if practice else "submissions"
        raise TooOften(f"The limit is {RATE_LIMIT} {kind} a minute. Send this one again in {wait} s.", wait)
