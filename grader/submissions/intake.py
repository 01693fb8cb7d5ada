"""Taking a submission in. Once the caller's transaction commits, the work is stored and will be graded."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import PureWindowsPath

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import Account, User
from grader.errors import Refused, TooLarge, TooOften
from grader.exercises import catalogue
from grader.submissions.models import Run, Submission
from worker.source import MAX_BYTES, TOO_LARGE, UnreadableSource, decode

RATE_LIMIT = 20
RATE_WINDOW = timedelta(minutes=1)


@dataclass(frozen=True)
class Upload:
    """Bytes that read as source code. Make it before the transaction: decoding should hold no lock."""

    source: bytes
    filename: str | None = None

    def __post_init__(self) -> None:
        if len(self.source) > MAX_BYTES:
            raise TooLarge(TOO_LARGE)
        try:
            decode(self.source)
        except UnreadableSource as error:
            raise Refused(str(error)) from None


def submit(session: Session, account: Account, slug: str, upload: Upload, now: datetime) -> int:
    """Store the upload with a queued run, and return the submission's id."""
    exercise = catalogue.named(session, slug)
    # One account's submissions pass this point one at a time, which keeps every count of them exact.
    session.execute(select(User.id).where(User.id == account.id).with_for_update(key_share=True))
    _check_rate(session, account, now)
    submission = Submission(
        user_id=account.id,
        exercise=exercise,
        received_at=now,
        filename=None if upload.filename is None else _shown_name(upload.filename),
        source=upload.source,
    )
    submission.current_run = Run(
        submission=submission, revision_hash=exercise.revision_hash, seed=exercise.seed, queued_at=now
    )
    session.add(submission)
    session.flush()
    return submission.id


def _check_rate(session: Session, account: Account, now: datetime) -> None:
    oldest_counted = session.scalar(
        select(Submission.received_at)
        .where(Submission.user_id == account.id, Submission.received_at > now - RATE_WINDOW)
        .order_by(Submission.received_at.desc())
        .offset(RATE_LIMIT - 1)
        .limit(1)
    )
    if oldest_counted is not None:
        wait = math.ceil((oldest_counted + RATE_WINDOW - now).total_seconds())
        raise TooOften(f"The limit is {RATE_LIMIT} submissions a minute. Send this one again in {wait} s.", wait)


def _shown_name(filename: str) -> str:
    """The name is only ever displayed. A Windows path splits on both kinds of slash."""
    printable = "".join(filter(str.isprintable, filename))
    return PureWindowsPath(printable).name[-255:] or "unnamed"
