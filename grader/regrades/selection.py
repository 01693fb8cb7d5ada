"""Which submissions to an exercise a regrade takes. It is stored as JSON, so a field is only ever added."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import StrEnum
from typing import TypeVar
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.orm import Session

from grader.accounts import people, students
from grader.accounts.models import User
from grader.errors import NotFound, Refused
from grader.exercises import rulebook
from grader.rules import times
from grader.submissions import authors
from grader.submissions.models import Run, Submission
from worker.model.findings import Code
from worker.model.report import Verdict
from worker.model.value import Value

_Member = TypeVar("_Member", bound=StrEnum)


class Selection(Value):
    """Every part must hold. Of the values within a part, any may. An empty part takes all."""

    students: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    findings: tuple[Code, ...] = ()
    since: datetime | None = None
    until: datetime | None = None

    def conditions(self) -> Iterable[ColumnElement[bool]]:
        """On a submission and its current run. A team's is taken if one of its authors is."""
        whose: list[ColumnElement[bool]] = [User.login.in_(self.students)] if self.students else []
        whose += [students.in_sections(self.sections)] if self.sections else []
        if whose:
            yield authors.is_by(select(User.id).where(*whose))
        if self.verdicts:
            yield Run.verdict.in_(self.verdicts)
        if self.findings:
            yield or_(*(Run.has_code(code) for code in self.findings))
        if self.since:
            yield Submission.received_at >= self.since
        if self.until:
            yield Submission.received_at < self.until + timedelta(minutes=1)

    def describe(self, zone: ZoneInfo) -> str:
        named = {"students": self.students, "sections": self.sections, "verdicts": self.verdicts}
        parts = [
            f"{name} {', '.join(values)}" for name, values in (named | {"findings": self.findings}).items() if values
        ]
        parts += [
            f"{name} {times.written(at, zone)}" for name, at in (("since", self.since), ("until", self.until)) if at
        ]
        return "; ".join(parts) or "all attempts"


def read_selection(
    session: Session,
    *,
    logins: Iterable[str] = (),
    sections: Iterable[str] = (),
    verdicts: Iterable[str] = (),
    findings: Iterable[str] = (),
    since: str | None = None,
    until: str | None = None,
) -> Selection:
    """From what staff typed. A name that matches nothing is refused: it would quietly regrade too little."""
    zone, known = rulebook.course_rules(session).zone, students.sections(session)
    for section in (sections := sorted(set(sections))):
        if section not in known:
            raise NotFound(f"There is no section {section[:64]!r}. This course has: {', '.join(known) or 'none'}.")
    selection = Selection(
        students=tuple(sorted({people.find(session, login).login for login in logins})),
        sections=tuple(sections),
        verdicts=_members(Verdict, "verdict", verdicts),
        findings=_members(Code, "finding", findings),
        since=times.read_time(since, zone, times.START_OF_DAY) if since else None,
        until=times.read_time(until, zone, times.END_OF_DAY) if until else None,
    )
    if selection.since and selection.until and selection.until < selection.since:
        raise Refused("The dates are the wrong way round: nothing was received since the one and until the other.")
    return selection


def _members(kind: type[_Member], noun: str, names: Iterable[str]) -> tuple[_Member, ...]:
    try:
        return tuple(sorted(set(map(kind, names))))
    except ValueError:
        raise NotFound(f"A {noun} is one of: {', '.join(kind)}.") from None
