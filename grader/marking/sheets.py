"""Marking one submission. Every change locks the exercise, so it never meets a release or a changed deduction."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, aliased

from grader import audit, user_text
from grader.accounts import people
from grader.accounts.models import Account
from grader.audit import Actor, Topic
from grader.errors import NotFound, Refused
from grader.exercises import catalogue
from grader.marking import deductions
from grader.marking.models import Claim
from grader.submissions import authors, history
from grader.submissions.marks import LineMark, Marks, StoredMarks, not_handed_in
from grader.submissions.models import Submission, SubmissionFile
from worker.exercise.rubric import Deduction, ManualLine


@dataclass(frozen=True)
class SheetLine:
    line: ManualLine
    offered: list[Deduction]
    missing: LineMark | None
    """Its mark, where its file was not handed in."""
    mark: LineMark | None
    """As stored; or else as given to an earlier submission with the same file."""
    is_unchanged: bool
    """The student's submission that was marked before had the same file."""


@dataclass(frozen=True)
class Sheet:
    submission_id: int
    slug: str
    authors: list[Account]
    lines: list[SheetLine]
    stored: StoredMarks | None
    earlier: StoredMarks | None
    """The latest marks of another submission of theirs."""

    @property
    def student(self) -> Account:
        """The one whom the audit log names."""
        return self.authors[0]


@dataclass(frozen=True)
class Choices:
    """What a marker has entered for one line."""

    keys: Collection[str] = ()
    """Of the deductions that apply."""
    new_text: str = ""
    new_points: float | None = None
    other: float | None = None
    comment: str = ""


def sheet(session: Session, staff: Account, slug: str, submission_id: int) -> Sheet:
    exercise, receipt = catalogue.named(session, slug), history.receipt(session, staff, submission_id)
    lines = exercise.revision.content.settings.rubric.manual
    if receipt.exercise != slug or not receipt.markable or not lines:
        raise NotFound(f"Submission {submission_id} has nothing to mark in {slug}.")
    submission, documents = session.get_one(Submission, submission_id), history.documents(session, staff, submission_id)
    stored = session.get(StoredMarks, submission_id, populate_existing=True)
    owners = history.authors_of(session, submission)
    theirs = authors.is_by([each.id for each in owners]) & (Submission.exercise_id == exercise.id)
    others = select(StoredMarks).join(Submission).where(theirs)
    earlier = session.scalar(
        others.where(Submission.id != submission_id).order_by(StoredMarks.marked_at.desc()).limit(1)
    )
    same = _same_documents(session, submission_id, earlier.submission_id) if earlier else set()
    offered = deductions.offered(session, exercise)

    def sheet_line(line: ManualLine) -> SheetLine:
        source = stored or (earlier if line.file in same else None)
        mark = source.content.line(line.name) if source else None
        return SheetLine(line, offered[line.name], not_handed_in(line, documents), mark, line.file in same)

    return Sheet(submission_id, slug, owners, [*map(sheet_line, lines)], stored, earlier)


def lock(session: Session, staff: Account, slug: str, submission_id: int) -> Sheet:
    catalogue.lock(session, slug)
    found = sheet(session, staff, slug, submission_id)
    people.lock(session, found.student)  # Against an erasure.
    return found


def save(session: Session, actor: Actor, locked: Sheet, choices: Mapping[str, Choices]) -> Marks:
    """`choices` are by line. Marks that are released stay so, and the student sees the change at once."""
    marks = Marks(lines=tuple(each.missing or _mark(each, choices[each.line.name]) for each in locked.lines))
    session.execute(delete(Claim).filter_by(submission_id=locked.submission_id))
    if locked.stored and locked.stored.content == marks:
        return marks
    deductions.remember(session, catalogue.named(session, locked.slug), marks)
    before = f"{locked.stored.points:g} to " if locked.stored else ""
    row = locked.stored or StoredMarks(submission_id=locked.submission_id)
    row.take(marks)
    row.marked_by, row.marked_at = actor.by, actor.at
    session.add(row)
    told = " ".join(f"{each.name}, {each.points:g}: {'; '.join(each.detail.splitlines())}." for each in marks.lines)
    what = f"{'Changed released marks' if row.released else 'Marked a submission'} in {locked.slug}"
    detail = f"Submission {locked.submission_id}: {before}{marks.points:g}. {told}"
    audit.record(session, actor, Topic.MARKS, what, detail, locked.student, locked.slug)
    return marks


def _mark(shown: SheetLine, choices: Choices) -> LineMark:
    line, offered = shown.line, {deductions.key(each): each for each in shown.offered}
    if set(choices.keys) - offered.keys():
        raise Refused(f"A deduction that you ticked for {line.name} has since been reworded or removed. Look again.")
    chosen = {key: each for key, each in offered.items() if key in choices.keys}
    if choices.new_text.strip() or choices.new_points is not None:
        new = deductions.checked(line, choices.new_text, choices.new_points)
        if offered.get(deductions.key(new), new) != new:
            raise Refused(f"{line.name} has that deduction already, with other points. Tick it, or reword yours.")
        chosen[deductions.key(new)] = new
    other = round(choices.other or 0, 2)
    if not 0 <= other <= line.points:
        raise Refused(f"Take from 0 to {line.points:g} other points off {line.name}.")
    if other and not choices.comment.strip():
        raise Refused(f"Say in the comment on {line.name} why other points come off.")
    comment = user_text.checked(choices.comment, "comment") if choices.comment.strip() else ""
    return LineMark(
        name=line.name, max_points=line.points, deductions=(*chosen.values(),), other=other, comment=comment
    )


def _same_documents(session: Session, one: int, other: int) -> set[str]:
    ours, theirs = aliased(SubmissionFile), aliased(SubmissionFile)
    alike = (theirs.submission_id == other) & (theirs.name == ours.name) & (theirs.data == ours.data)
    return set(
        session.scalars(select(ours.name).join(theirs, alike).where(ours.submission_id == one, ours.is_document))
    )
