"""All that a page shows of one submission, such as its source with the findings on their lines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from markupsafe import Markup
from sqlalchemy.orm import Session

from grader import comments
from grader.accounts.models import Account
from grader.comments import Comment
from grader.portal.display.text import source_lines
from grader.portal.display.warp_picture import WarpPicture, picture
from grader.submissions import history
from grader.submissions.history import MAX_LINES, SubmissionDetails, line_count
from worker.model.findings import Finding, Severity
from worker.model.profile import Profile

_ACCESSES = {"read": "read", "write": "write", "atomic": "atomic update"}
_BARRIER_STATES = {"waiting": "waited at this barrier, not the one", "exited": "branched here and missed the barrier"}


@dataclass(frozen=True)
class ListingLine:
    number: int
    html: Markup
    findings: tuple[Finding, ...]
    related: bool
    """A finding on another line also points here."""
    roles: tuple[str, ...]
    """What other threads do here, in a race or at a barrier that is reported on another line."""

    @property
    def mark(self) -> str | None:
        present = {finding.severity for finding in self.findings}
        return next((severity for severity in Severity if severity in present), "related" if self.related else None)


def _listing(source: str, findings: tuple[Finding, ...]) -> list[ListingLine]:
    related = {number for finding in findings for number in finding.related_lines}
    placed = (finding for finding in findings if finding.line)
    roles = dict.fromkeys(role for finding in placed for role in _roles(finding) if role[0] != finding.line)
    return [
        ListingLine(
            number,
            html,
            findings=tuple(finding for finding in findings if finding.line == number),
            related=number in related,
            roles=tuple(words for line, words in roles if line == number),
        )
        for number, html in enumerate(source_lines(source)[:MAX_LINES], 1)
    ]


def _roles(finding: Finding) -> Iterator[tuple[int | None, str]]:
    if race := finding.race:
        access = _ACCESSES[race.first.kind]
        yield race.first.line, f"the {access} of `{race.element}` that races with line {finding.line}"
    for party in finding.parties:
        who = "1 thread" if party.count == 1 else f"{party.count} threads"
        yield party.line, f"{who} {_BARRIER_STATES[party.state]} on line {finding.line}"


@dataclass(frozen=True)
class Presentation(SubmissionDetails):
    lines: list[ListingLine]
    is_cut: bool
    comments: list[Comment]

    @property
    def profile(self) -> Profile | None:
        profile = self.report.profile if self.report else None
        return profile if profile and profile.is_telling else None

    @property
    def warp_picture(self) -> WarpPicture | None:
        return picture(self.profile.worst) if self.profile and self.profile.worst else None


def present(session: Session, reader: Account, submission_id: int, run_id: int | None = None) -> Presentation:
    found = history.details(session, reader, submission_id, run_id)
    report, source = found.report, found.handin.code[0].text
    if report and report.score is None and found.receipt.is_decided:
        # Their hints tell the student to wait for the staff.
        findings = tuple(each.model_copy(update={"hint": None}) for each in report.findings)
        report = report.model_copy(update={"findings": findings})
    return Presentation(
        **vars(replace(found, report=report)),
        lines=_listing(source, report.findings if report else ()),
        is_cut=line_count(source) > MAX_LINES,
        comments=comments.on(session, found.receipt),
    )
