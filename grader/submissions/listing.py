"""A submission's source, with the findings on their lines."""

from dataclasses import dataclass

from markupsafe import Markup

from grader.portal.text import source_lines
from worker.report.findings import Finding, Severity


@dataclass(frozen=True)
class Line:
    number: int
    html: Markup
    findings: tuple[Finding, ...]
    related: bool
    """A finding on another line also points here."""

    @property
    def mark(self) -> str | None:
        present = {finding.severity for finding in self.findings}
        return next((severity for severity in Severity if severity in present), "related" if self.related else None)


def listing(source: str, findings: tuple[Finding, ...]) -> list[Line]:
    related = {number for finding in findings for number in finding.related_lines}
    return [
        Line(number, html, tuple(finding for finding in findings if finding.line == number), number in related)
        for number, html in enumerate(source_lines(source), 1)
    ]
