"""Erasing all that the course holds on one student. Their account goes too, unless it is used elsewhere."""

import re
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from grader import audit
from grader.accounts import directory, people, tokens
from grader.accounts.models import Account, ApiToken, Role, StoredAccount, User
from grader.appeals import StoredAppeal
from grader.audit import Actor, StoredAuditEntry, Topic
from grader.comments import StoredComment
from grader.dashboard.refresh import refresh
from grader.errors import Refused
from grader.exercises import catalogue
from grader.exercises.models import DraftDocument, Extension, StoredDraft, StoredOverride
from grader.exercises.teams import StoredTeam
from grader.leaderboards import LeaderboardName
from grader.marking.models import Claim, StoredDeduction
from grader.playground.models import ProgramRun, StoredProgram
from grader.regrades.models import RegradeItem, StoredRegrade
from grader.roster.mentions import Mentions
from grader.similarity.models import AddedFile, StoredReview
from grader.storage import archives
from grader.storage.database import Database
from grader.submissions.marks import StoredMarks
from grader.submissions.models import Run, Submission, SubmissionFile
from grader.teams import membership
from grader.user_text import ERASED

_TYPED: tuple[InstrumentedAttribute[Any], ...] = (
    StoredRegrade.reason,
    StoredAuditEntry.detail,
    StoredAppeal.message,
    StoredAppeal.answer,
    StoredComment.text,
    Submission.decision,
    Submission.filename,
    SubmissionFile.path,
    StoredDeduction.text,
    StoredTeam.name,
    StoredReview.note,
    AddedFile.name,
)
_AUTHORS = (
    StoredAuditEntry.by,
    StoredComment.author,
    StoredRegrade.started_by,
    StoredMarks.marked_by,
    Claim.claimed_by,
    StoredReview.saved_by,
)


def erase(database: Database, actor: Actor, student: Account) -> None:
    """The audit log keeps that things were done, but not to whom, nor the details."""
    if student.is_staff:
        raise Refused(f"{student.login} is on the staff. Only a student can be erased.")
    with database.writing() as session:
        archives.allow_changes(session)
        _delete(session, student)
        audit.record(session, actor, Topic.ROSTER, "Erased a student")
    refresh(database)  # The stored figures hold their grades too.
    database.empty_log()


def _delete(session: Session, student: Account) -> None:
    directory.lock(session, student.login)
    people.lock(session, student)
    membership.erase(session, student)
    session.execute(delete(StoredAppeal).filter_by(asked_by_id=student.id))
    theirs = select(Submission.id).filter_by(user_id=student.id)
    session.execute(update(Submission).filter_by(user_id=student.id).values(current_run_id=None))
    for of_submission in (StoredAppeal, StoredComment, StoredMarks, Claim, RegradeItem, SubmissionFile, Run):
        session.execute(delete(of_submission).where(of_submission.submission_id.in_(theirs)))
    for of_user in (Submission, StoredDraft, DraftDocument, StoredOverride, Extension, LeaderboardName):
        session.execute(delete(of_user).filter_by(user_id=student.id))
    for of_playground in (ProgramRun, StoredProgram):
        session.execute(delete(of_playground).filter_by(user_id=student.id))
    session.execute(update(StoredAuditEntry).filter_by(subject_id=student.id).values(subject_id=None, detail=ERASED))
    session.execute(update(StoredAppeal).filter_by(answered_by_id=student.id).values(answered_by_id=None))
    _remove_mentions(session, session.get_one(User, student.id))
    session.execute(delete(User).filter_by(id=student.id))
    directory.release(session, student.login)


def _remove_mentions(session: Session, user: User) -> None:
    """From all that others have typed, but not from their code, which stays as it was sent."""
    others = session.scalars(select(User).where(User.id != user.id))
    exercises = " ".join(f"{each.statement} {each.solution}" for each in catalogue.all_current(session))
    mentions = Mentions(user, others, {*Role, *catalogue.slugs(session), *re.findall(r"\b[a-z]+\b", exercises)})
    for column in _TYPED:
        table = column.class_
        for row_id, text in session.execute(select(table.id, column).where(column != "")).all():
            if (cleaned := mentions.removed_from(text)) != text:
                cleaned = cleaned[: column.type.length]
                session.execute(update(table).where(table.id == row_id, column == text).values({column: cleaned}))
    for author in _AUTHORS:  # The student may once have been a TA.
        session.execute(update(author.class_).where(author == user.login).values({author: ERASED}))
    classmates = select(StoredAccount.id).join(User).where(User.id != user.id)
    for token in session.scalars(select(ApiToken).where(ApiToken.account_id.in_(classmates))):
        token.label = mentions.removed_from(token.label)[: tokens.MAX_LABEL]
    for document in session.scalars(select(DraftDocument)):
        document.path = mentions.removed_from(document.path)[:255]
    for override in session.scalars(select(StoredOverride).with_for_update()):
        by, reason = override.content.by, mentions.removed_from(override.content.reason)
        changes = {"reason": reason, "by": ERASED if by == user.login else by}
        override.content = override.content.model_copy(update=changes)
    for marks in session.scalars(select(StoredMarks).with_for_update()):
        marks.content = marks.content.reworded(mentions.removed_from)
    for regrade in session.scalars(select(StoredRegrade)):
        if user.login in (named := regrade.selection.students):
            logins = tuple(ERASED if login == user.login else login for login in named)
            regrade.selection = regrade.selection.model_copy(update={"students": logins})
