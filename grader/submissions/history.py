"""Reading submissions back. Who may see which, and how much of its report, is decided here alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

from sqlalchemy import ColumnElement, Select, bindparam, func, select, tuple_
from sqlalchemy.orm import Session, joinedload

from grader.accounts.models import Account
from grader.errors import NotFound
from grader.exercises import rulebook
from grader.exercises.models import Exercise
from grader.exercises.teams import Team
from grader.handins.files import HandIn
from grader.rules.attempts import Attempt, used
from grader.storage.scoping import ALL_COURSES
from grader.submissions import authors
from grader.submissions.models import TIMINGS, WAITING, Author, Run, RunState, Submission, SubmissionFile
from grader.user_text import ERASED
from worker.model.report import Report, Verdict

MAX_LINES = 20_000
"""Of a source, as it is shown. A file of nothing but line ends would otherwise make a page of 20 MB."""


@dataclass(frozen=True, kw_only=True)
class Receipt(Attempt):
    """A submission or a practice run, with its state and score."""

    exercise: str
    login: str
    """The sender's."""
    team_id: int | None
    filename: str | None
    practice: bool
    state: RunState
    decision: str | None

    @property
    def name(self) -> str:
        return f"{'Run' if self.practice else 'Submission'} {self.id}"


@dataclass(frozen=True)
class SubmissionDetails:
    """All of one submission that its reader may see."""

    receipt: Receipt
    report: Report | None
    handin: HandIn
    """Its code, under the names that the report has."""
    documents: list[str]
    authors: list[Account]
    student: Account
    """The author whose deadline and grade are shown: the reader, or for staff the first."""
    days_late: int
    place: int | None
    waits_for_gpu: bool


@dataclass(frozen=True)
class PastRun:
    id: int
    is_current: bool
    revision: str
    queued_at: datetime
    state: RunState
    verdict: Verdict | None
    score: float | None
    max_score: float | None
    is_decided: bool
    """It is the current run, and the score is the staff's."""


def receipt(session: Session, reader: Account, submission_id: int) -> Receipt:
    return _receipt(_readable(session, reader, submission_id))


def result(session: Session, reader: Account, submission_id: int) -> tuple[Receipt, Report | None]:
    """The receipt and, if it says done, the report, whose files are named as in the hand-in."""
    submission = _readable(session, reader, submission_id)
    run = submission.current_run
    if report := _report(reader, run):
        report = submission.handin.named_for(run.revision.content).located(report)
    return _receipt(submission), report


def details(session: Session, reader: Account, submission_id: int, run_id: int | None = None) -> SubmissionDetails:
    """Staff may ask for the report of any of its runs. Students get only the current one."""
    submission = _readable(session, reader, submission_id)
    run = session.get(Run, run_id) if run_id and reader.is_staff else submission.current_run
    if run is None or run.submission_id != submission_id:
        raise NotFound(f"Submission {submission_id} has no such run.")
    owners = authors_of(session, submission)
    student = next((each for each in owners if each.id == reader.id), owners[0])
    terms = rulebook.terms(session, student)[submission.exercise.slug]
    return SubmissionDetails(
        receipt=_receipt(submission),
        report=_report(reader, run),
        handin=submission.handin.named_for(run.revision.content),
        documents=_document_names(session, submission),
        authors=owners,
        student=student,
        days_late=0 if submission.practice else terms.days_late(submission.received_at),
        place=_place(session, submission.current_run),
        waits_for_gpu=submission.current_run.needs_gpu and submission.current_run.state in WAITING,
    )


def runs(session: Session, reader: Account, submission_id: int) -> list[PastRun]:
    """Every grading of a submission, newest first. A student gets none: some are previews."""
    if not reader.is_staff:
        return []
    query = (
        select(Run, Submission.current_run_id == Run.id, Submission.decision.is_not(None), Submission.decided_score)
        .join(Run.submission)
        .where(Submission.id == submission_id, Run.kind.not_in(TIMINGS))
        .order_by(Run.id.desc())
    )
    return [_past_run(*row) for row in session.execute(query)]


def code(session: Session, reader: Account, submission_id: int) -> HandIn:
    """Under the names that the exercise has for its files now."""
    submission = _readable(session, reader, submission_id)
    return submission.handin.named_for(submission.exercise.revision.content)


def documents(session: Session, reader: Account, submission_id: int) -> list[str]:
    """The names of those that were handed in with the code."""
    return _document_names(session, _readable(session, reader, submission_id))


def document(session: Session, reader: Account, submission_id: int, name: str) -> bytes:
    if name not in documents(session, reader, submission_id):
        raise NotFound(f"Submission {submission_id} has no such file.")
    query = select(SubmissionFile.data).filter_by(submission_id=submission_id, name=name, is_document=True)
    return session.scalars(query).one()


def line_count(source: str) -> int:
    return source.removesuffix("\n").count("\n") + 1


def place(session: Session, reader: Account, submission_id: int) -> int | None:
    """Its place among the runs that no worker has started, from 1."""
    return _place(session, _readable(session, reader, submission_id).current_run)


def authors_of(session: Session, submission: Submission) -> list[Account]:
    if submission.team_id is None and submission.sender:
        return [submission.sender]
    return authors.by_submission(session, Submission.id == submission.id)[submission.id]


def attempts(session: Session, account: Account, slug: str | None = None) -> list[Receipt]:
    """The graded submissions of the account and its teams, to one exercise or to all, newest first."""
    query, asked = _attempts_query(of_one_exercise=slug is not None), {"author_id": account.id, "slug": slug}
    found = [*map(_receipt, session.scalars(query, asked, execution_options=ALL_COURSES))]
    if not any(each.team_id for each in found):
        return found
    closed = set(session.scalars(select(Author.submission_id).filter_by(user_id=account.id, after_closing=True)))
    return [replace(each, after_closing=each.id in closed) for each in found]


@cache
def _attempts_query(*, of_one_exercise: bool) -> Select[Submission]:
    of_exercise = [Submission.exercise.has(Exercise.slug == bindparam("slug"))] if of_one_exercise else []
    return _with_runs(authors.is_by_one(), ~Submission.practice, *of_exercise)


def charged(session: Session, team: Team | None, own: Sequence[Receipt]) -> Sequence[Attempt]:
    """What the limit on attempts counts, for a student with these submissions to one exercise.

    That is the longest history in the team, which is longer than the rest where staff have moved somebody into it.
    """
    if team is None:
        return own
    moved = authors.moved_members(session, [team.id]).get(team.id, ())
    return max([own, *(attempts(session, each, team.slug) for each in team.members if each.id in moved)], key=used)


def newest(session: Session, account: Account, slug: str) -> int | None:
    """The last thing that the account or its team sent to an exercise, for practice or for a grade."""
    mine = authors.is_by([account.id]) & Submission.exercise.has(Exercise.slug == slug)
    return session.scalar(select(func.max(Submission.id)).where(mine))


def unscored(session: Session, limit: int) -> list[Receipt]:
    """The oldest submissions that were graded, got no score, and have not been decided. For staff."""
    runs = select(Run.id).where(Run.verdict.in_((Verdict.NEEDS_REVIEW, Verdict.ERROR)))
    waits = Submission.current_run_id.in_(runs) & Submission.decision.is_(None) & ~Submission.practice
    oldest = select(Submission.id).where(waits).order_by(Submission.id).limit(limit)
    return [_receipt(submission) for submission in reversed(_find(session, Submission.id.in_(oldest)))]


def _readable(session: Session, reader: Account, submission_id: int) -> Submission:
    for found in _find(session, Submission.id == submission_id):
        is_known = rulebook.may_know(reader, found.exercise.rules)
        if reader.is_staff or (is_known and any(each.id == reader.id for each in authors_of(session, found))):
            return found
    # Another student's submission gets the same answer as one that does not exist.
    raise NotFound(f"There is no submission {submission_id} that you may read.")


def _document_names(session: Session, submission: Submission) -> list[str]:
    query = select(SubmissionFile.name).filter_by(submission_id=submission.id, is_document=True)
    return list(session.scalars(query.order_by(SubmissionFile.id)))


def _find(session: Session, *conditions: ColumnElement[bool]) -> list[Submission]:
    return list(session.scalars(_with_runs(*conditions)))


def _with_runs(*conditions: ColumnElement[bool]) -> Select[Submission]:
    query = select(Submission).where(*conditions).order_by(Submission.id.desc())
    related = (Submission.current_run, Submission.exercise, Submission.user, Submission.marks)
    return query.options(*map(joinedload, related))


def _past_run(run: Run, is_current: bool, has_decision: bool, decided_score: float | None) -> PastRun:
    is_decided = is_current and has_decision
    score = decided_score if is_decided else run.score
    return PastRun(
        run.id, is_current, run.revision_hash, run.queued_at, run.state, run.verdict, score, run.max_score, is_decided
    )


def _report(reader: Account, run: Run) -> Report | None:
    """With the marks, once they are released. Students get no data of hidden cases."""
    report, marks = run.report if run.state is RunState.DONE else None, run.submission.marks
    if report and marks and marks.released:
        report = marks.content.added_to(report)
    return report.for_student() if report and not reader.is_staff else report


def _place(session: Session, run: Run) -> int | None:
    if run.state not in WAITING:
        return None
    waiting = Run.state.in_(WAITING) & (Run.needs_gpu == run.needs_gpu)
    ahead = waiting & (tuple_(*Run.queue_order()) < (run.priority, run.turn, run.id))
    own = session.scalars(select(func.count()).where(ahead, Run.course_id == run.course_id)).one()
    # Each other course sends one run for each of ours, and all of its more urgent ones.
    others = select(Run.priority, func.count()).where(waiting, Run.course_id != run.course_id)
    others = others.where(Run.priority <= run.priority).group_by(Run.course_id, Run.priority)
    lines = session.execute(others, execution_options=ALL_COURSES)
    return 1 + own + sum(min(count, own) if priority == run.priority else count for priority, count in lines)


def _receipt(submission: Submission) -> Receipt:
    run, marks = submission.current_run, submission.marks
    return Receipt(
        id=submission.id,
        exercise=submission.exercise.slug,
        login=submission.user.login if submission.user else ERASED,
        team_id=submission.team_id,
        received_at=submission.received_at,
        filename=submission.filename,
        practice=submission.practice,
        refunded=submission.refunded,
        state=RunState.QUEUED if run.state is RunState.SENT else run.state,
        verdict=run.verdict,
        score=run.score if submission.decision is None else submission.decided_score,
        is_decided=submission.decision is not None,
        decision=submission.decision,
        max_score=run.max_score,
    ).with_lines(run.untimed, run.markable, marks.points if marks and marks.released else None)
