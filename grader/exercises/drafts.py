"""What a student has in the editor. It is kept on the server: lab computers are shared, and laptops are lost.

Typing changes the draft in place. When anything else replaces it, the old code is kept as an earlier draft.
"""

import json
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts import people
from grader.accounts.models import Account
from grader.errors import Refused, TooLarge
from grader.exercises import catalogue, rulebook
from grader.exercises.code import Code
from grader.exercises.models import CURRENT_DRAFT, StoredDraft
from grader.handins import names, selection
from worker.model.source import MAX_BYTES, TOO_LARGE

MAX_EARLIER = 20
"""For each student and exercise. The one that was put aside longest ago goes first."""
# UTF-8 can take three times the bytes of the file that the text came from.
_MAX_STORED = 3 * MAX_BYTES
_MANY_LINES = 3


@dataclass(frozen=True)
class Draft:
    number: int
    code: Code
    saved_at: datetime

    def first_line_not_in(self, other: Code | None) -> str:
        """A line to label this draft with in a list."""
        known = _lines(other.joined if other else "")
        return next((line for line in map(str.strip, self.code.joined.split("\n")) if line and line not in known), "")


@dataclass(frozen=True)
class SaveResult:
    version: str
    """For the editor's next save."""
    is_conflict: bool
    """The draft was changed elsewhere, and stays as it is. The text is kept as an earlier draft."""
    has_kept: bool
    """The earlier drafts may have changed."""


def save(
    session: Session, account: Account, slug: str, code: Code, now: datetime, *, version: str | None, replaces: bool
) -> SaveResult:
    """`version` is of the draft that the editor last showed or saved. With None, the text wins over any draft.

    `replaces` says that the text is no edit of that version, but comes from a file, a submission or the starter.
    """
    stored = _lock(session, account, slug, code, now)
    current, edited = stored.current, None if replaces else version
    is_conflict = has_kept = False
    if current is None:
        stored.add(CURRENT_DRAFT, code, now)
    elif (old := _code(current)) == code:
        current.saved_at = now
    elif version not in (None, old.version):
        is_conflict = has_kept = True
        # A tab that goes on typing keeps one earlier draft up to date, so that it crowds out no other.
        stored.forget([each for each in stored.earlier if _is_edit(_code(each), edited, code)])
        stored.keep(code, now)
    else:
        if version is None:
            has_kept = True
            stored.forget([each for each in stored.earlier if _code(each) == code])
        if not _is_edit(old, edited, code) and old.joined.strip() and old != stored.starter:
            has_kept = True
            stored.keep(old, current.saved_at)
        current.text, current.other_files, current.saved_at = code.text.encode(), code.stored_others, now
    return SaveResult(code.version, is_conflict, has_kept)


def keep(session: Session, account: Account, slug: str, code: Code, now: datetime) -> None:
    """Keep text as an earlier draft, unless it is stored already or holds no work."""
    stored = _lock(session, account, slug, code, now)
    if code.joined.strip() and code != stored.starter and not (stored.current and _code(stored.current) == code):
        stored.keep(code, now)


def saved(session: Session, account: Account, slug: str) -> tuple[Draft | None, list[Draft]]:
    """The draft, and the earlier ones, from the one put aside last."""
    stored = _Drafts(session, account, slug)
    return _draft(stored.current) if stored.current else None, [_draft(each) for each in stored.earlier]


class _Drafts:
    """One student's rows for one exercise."""

    def __init__(self, session: Session, account: Account, slug: str) -> None:
        self._session, self._exercise = session, catalogue.named(session, slug)
        self._owner = {"user_id": account.id, "exercise_id": self._exercise.id}
        rows = session.scalars(select(StoredDraft).filter_by(**self._owner).order_by(StoredDraft.number.desc())).all()
        self.current = next((row for row in rows if row.number == CURRENT_DRAFT), None)
        self.earlier = [row for row in rows if row is not self.current]
        self._next_number = 1 + max((row.number for row in rows), default=CURRENT_DRAFT)

    @property
    def starter(self) -> Code:
        return Code.starter(self._exercise.revision.content)

    def add(self, number: int, code: Code, saved_at: datetime) -> None:
        texts = {"text": code.text.encode(), "other_files": code.stored_others}
        self._session.add(StoredDraft(**self._owner, **texts, number=number, saved_at=saved_at))

    def keep(self, code: Code, saved_at: datetime) -> None:
        self.forget([row for row in self.earlier if _code(row) == code])
        self.forget(self.earlier[MAX_EARLIER - 1 :])
        self.add(self._next_number, code, saved_at)

    def forget(self, rows: list[StoredDraft]) -> None:
        for row in rows:
            self.earlier.remove(row)
            self._session.delete(row)


def _lock(session: Session, account: Account, slug: str, code: Code, now: datetime) -> _Drafts:
    rulebook.admit(session, account, slug, now)
    if any(len(text.encode()) > _MAX_STORED for text in (code.text, *code.others.values())):
        raise TooLarge(TOO_LARGE)
    if len(code.others) >= selection.MAX_FILES or len(code.joined) > selection.MAX_TOTAL_BYTES + selection.MAX_FILES:
        raise selection.too_many()
    if odd := [name for name in code.others if not all(map(selection.is_usable_name, name.split("/", 8)))]:
        raise Refused(f"A source file cannot be called {names.shown(odd[0])!r}.")
    people.lock(session, account)
    return _Drafts(session, account, slug)


def _is_edit(old: Code, version: str | None, code: Code) -> bool:
    """Whether the code is an edit of the old. Replacing most of a file's lines does not count as one."""
    pairs = [(text, code.others.get(name, "")) for name, text in old.others.items() if text.strip()]
    return old.version == version and all(_keeps_most(*pair) for pair in [(old.text, code.text), *pairs])


def _keeps_most(old: str, new: str) -> bool:
    lines = _lines(old)
    lost = len(lines - _lines(new))
    return (bool(new.strip()) or not lines) and (lost < _MANY_LINES or 2 * lost < len(lines))


def _lines(text: str) -> set[str]:
    return set(map(str.strip, text.split("\n"))) - {""}


def _code(row: StoredDraft) -> Code:
    return Code(row.text.decode(), json.loads(row.other_files or "{}"))


def _draft(row: StoredDraft) -> Draft:
    return Draft(row.number, _code(row), row.saved_at)
