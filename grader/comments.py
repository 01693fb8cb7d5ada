"""Staff's comments on the lines of a submission. They belong to the submission, so no regrade touches them."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ForeignKey, String, Text, delete, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from grader import audit, user_text
from grader.accounts.models import Account
from grader.audit import Actor, Topic
from grader.errors import NotFound, Refused
from grader.storage.columns import Base, InCourse
from grader.submissions import authors, history
from grader.submissions.history import MAX_LINES, Receipt, line_count
from grader.submissions.models import Submission


class StoredComment(InCourse, Base):
    __tablename__ = "comments"

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), index=True)
    file: Mapped[str | None] = mapped_column(String(255))
    """None for the first file, whose name may change with the exercise."""
    line: Mapped[int]
    text: Mapped[str] = mapped_column(Text)
    author: Mapped[str] = mapped_column(String(128))
    written_at: Mapped[datetime]


@dataclass(frozen=True)
class Comment:
    id: int
    line: int
    text: str
    author: str
    written_at: datetime
    file: str | None = None

    @property
    def place(self) -> str:
        return f"line {self.line}{f' of {self.file}' if self.file else ''}"


def write(
    session: Session,
    staff: Account,
    submission_id: int,
    line: int | None,
    text: str,
    now: datetime,
    file: str | None = None,
) -> int:
    """With no `file`, it is on the first. Returns the file's position among the submission's."""
    first, *others = code = history.code(session, staff, submission_id).code
    chosen = next((each for each in others if each.name == file), None if file else first)
    if chosen is None:
        raise Refused("Choose one of the submission's files.")
    last = min(MAX_LINES, line_count(chosen.text))
    if line is None or not 1 <= line <= last:
        raise Refused(f"Choose a line from 1 to {last}.")
    text = user_text.checked(text, "comment")
    place = {"submission_id": submission_id, "file": file or None, "line": line}
    session.add(StoredComment(**place, text=text, author=staff.login, written_at=now))
    return code.index(chosen)


def lock(session: Session, submission_id: int, comment_id: int) -> Comment:
    """Locks the comment."""
    stored = session.get(StoredComment, comment_id, with_for_update=True)
    if stored is None or stored.submission_id != submission_id:
        raise NotFound("That comment has been removed already.")
    return _comment(stored)


def remove(session: Session, actor: Actor, submission_id: int, comment_id: int) -> None:
    """The audit log keeps its text."""
    comment, submission = lock(session, submission_id, comment_id), session.get_one(Submission, submission_id)
    session.execute(delete(StoredComment).filter_by(id=comment_id))
    detail = f"Submission {submission_id}, {comment.place}, by {comment.author}: {comment.text}"
    audit.record(
        session,
        actor,
        Topic.COMMENT,
        f"Removed a comment in {submission.exercise.slug}",
        detail,
        submission.sender,
        submission.exercise.slug,
    )


def on(session: Session, receipt: Receipt) -> list[Comment]:
    stored = session.scalars(select(StoredComment).filter_by(submission_id=receipt.id).order_by(StoredComment.id))
    return [_comment(each) for each in stored]


def commented(session: Session, account: Account) -> set[int]:
    """The account's submissions that have a comment."""
    mine = select(StoredComment.submission_id).join(Submission).where(authors.is_by([account.id]))
    return set(session.scalars(mine))


def _comment(stored: StoredComment) -> Comment:
    return Comment(stored.id, stored.line, stored.text, stored.author, stored.written_at, stored.file)
