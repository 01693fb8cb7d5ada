"""A report for a terminal."""

import re
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import click

from worker.model.findings import Finding, Severity
from worker.model.profile import HEAT_LEVELS
from worker.model.program import ProgramReport
from worker.model.report import CaseResult, CaseStatus, EngineName, Report, Verdict

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_VERDICTS = {Verdict.PASSED: "green", Verdict.NEEDS_REVIEW: "yellow"}
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")
_PRINTED_LINES = 5
_MAX_WIDTH = 110


class Sources(NamedTuple):
    """What a report is about."""

    label: str
    own: Mapping[str, str]
    """The student's decoded files, by the names that findings give them. The exercise's first file is first."""

    def line(self, file: str | None, number: int) -> str | None:
        """Where a report names no file, it means the first."""
        lines = self.lines(file)
        return lines[number - 1].strip() if number <= len(lines) else None

    def lines(self, file: str | None) -> list[str]:
        text = self.own.get(file) if file else next(iter(self.own.values()), None)
        return text.split("\n") if text else []

    def names(self, file: str | None) -> bool:
        """Whether a line needs its file's name. The heading has that of a lone file."""
        return file is not None and list(self.own) != [file]

    def place(self, file: str | None, number: int | None) -> str:
        return f"{file}:{number}" if number and self.names(file) else str(number or "")


def render(report: Report, sources: Sources) -> str:
    findings = (
        each if sources.names(each.file) else each.model_copy(update={"file": None}) for each in report.findings
    )
    sections = [[_heading(report, sources.label)]]
    for root, consequences in report.model_copy(update={"findings": tuple(findings)}).folded():
        following = (line for each in consequences for line in _consequence(each))
        sections.append([*_finding(root, sources.lines(root.file)), *following])
    sections += [list(_timeline(report, sources)), list(_profile(report, sources)), list(_timing(report))]
    sections += [list(_rubric(report)), list(_cases(report.cases))]
    return "\n\n".join("\n".join(section) for section in sections if section)


def render_program(report: ProgramReport, texts: Mapping[str, str]) -> str:
    """`texts` are the decoded files that its findings name."""
    sections: list[list[str]] = []
    for finding in report.findings:
        if finding.caused_by is None:
            sections.append([*_finding(finding, texts.get(finding.file or "", "").split("\n"))])
        else:
            sections[-1] += _consequence(finding)
    verdict = click.style(report.verdict, fg=_VERDICTS.get(report.verdict, "red"), bold=True)
    sections.append([f"warpgrade: {verdict}{f', with exit status {report.exit_status}' * bool(report.exit_status)}"])
    return "\n\n".join("\n".join(section) for section in sections)


def plain(text: str) -> str:
    """Replaces control characters, so that a student's text cannot drive the terminal."""
    return _CONTROL.sub("\ufffd", text)


def _paragraph(text: str, indent: int = 2) -> list[str]:
    width, margin = min(_MAX_WIDTH, max(40, shutil.get_terminal_size((_MAX_WIDTH, 0)).columns)), " " * indent
    return textwrap.wrap(plain(text), width, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)


def _heading(report: Report, filename: str) -> str:
    score = "" if report.score is None else f", {report.score:g} of {report.max_score:g} points"
    score += " so far (provisional)" if report.provisional and score else ""
    score += " on the visible cases" if report.practice and report.cases else ""
    verdict = click.style(f"{report.verdict}{score}", fg=_VERDICTS.get(report.verdict, "red"), bold=True)
    engines = " and ".join("the simulator" if e is EngineName.SIM else str(report.card) for e in report.engines)
    return f"{plain(filename)}: {verdict} ({report.exercise}{', on ' if engines else ''}{engines})"


def _title(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}" if finding.file else f"line {finding.line}"
    return plain(f"{place}: {finding.title}" if finding.line else finding.title)


def _finding(finding: Finding, lines: list[str]) -> Iterator[str]:
    kind = "" if finding.severity is Severity.ERROR else f"{finding.severity}: "
    yield f"{click.style(_title(finding), fg=_COLOURS[finding.severity], bold=True)} [{kind}{finding.code}]"
    for number in sorted({n for n in (finding.line, *finding.related_lines[:1]) if n and n <= len(lines)}):
        yield click.style(plain(f"{number:>6} | {lines[number - 1].strip()[:200]}"), dim=True)
    yield from _paragraph(finding.message + (f" (Seen in: {finding.case})" if finding.case else ""))
    if finding.hint:
        yield from _paragraph(f"Hint: {finding.hint}")


def _consequence(finding: Finding) -> Iterator[str]:
    yield f"  As a result, {_title(finding)} [{finding.code}]"
    yield from _paragraph(finding.message, 4)


def _timeline(report: Report, sources: Sources) -> Iterator[str]:
    if case := report.telling_case():
        yield plain(f"What the host code did in {case.name}:")
        width = max(len(step.call) for step in case.timeline)
        places = [sources.place(step.file, step.line) for step in case.timeline]
        for step, place in zip(case.timeline, places, strict=True):
            place = place.rjust(max(6, *map(len, places)))
            text = plain(f"{place} | {step.call or '...':<{width}}  {step.detail.replace('`', '')}")
            yield click.style(f"{text}: {step.error}", fg="red") if step.error else text.rstrip()


def _profile(report: Report, sources: Sources) -> Iterator[str]:
    """Shown only if some line wastes memory traffic or lanes."""
    profile = report.profile
    if not profile or not profile.is_telling or not any(cost.waste for cost in profile.lines):
        return
    yield plain(f"Where the work goes, in {profile.case}:")
    for cost in profile.notable():
        if cost.line and (code := sources.line(cost.file, cost.line)) is not None:
            bar = "#" * profile.heat(cost)
            yield plain(f"{sources.place(cost.file, cost.line):>6} | {bar:<{HEAT_LEVELS}} | {code[:90]}")
            yield from _paragraph("; ".join(cost.waste), 11 + HEAT_LEVELS + 1)
    if worst := profile.worst:
        place = f"{'' if sources.names(worst.file) else 'Line '}{sources.place(worst.file, worst.line)}: "
        yield from _paragraph(f"{place if worst.line else ''}{worst.summary} {worst.advice}")


def _timing(report: Report) -> Iterator[str]:
    if timing := report.timing:
        note = timing.note or ("" if timing.speeds else "It earns no points.")
        yield plain(f"Time on {timing.card}, in {timing.case}. {note}").rstrip()
        rows = [("", "Yours", "Reference"), *timing.rows()] if timing.own else []
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            yield plain("  " + "   ".join(map(str.ljust, row, widths))).rstrip()


def _rubric(report: Report) -> Iterator[str]:
    width = max((len(line.name) for line in report.rubric), default=0)
    for line in report.rubric:
        points, detail = "-" if line.pending else f"{line.points:g}", "; ".join(line.detail.splitlines())
        yield plain(f"{line.name:<{width}} {points:>5} / {line.max_points:<3g} {detail}")


def _cases(cases: tuple[CaseResult, ...]) -> Iterator[str]:
    names = defaultdict(list)
    for case in cases:
        if case.status is not CaseStatus.RIGHT or case.note:
            names[case.status, case.note].append(case.name)
    for (status, note), alike in names.items():
        listed = "every case" if len(alike) == len(cases) > 1 else "; ".join(alike)
        yield from _paragraph(f"{status.replace('-', ' ').capitalize()}: {listed}. {note or ''}", 0)
    for case in cases:
        if printed := case.printed.splitlines():
            yield plain(f"Printed in {case.name}:")
            yield from (plain(f"  {line}") for line in printed[:_PRINTED_LINES])
            if len(printed) > _PRINTED_LINES:
                yield "  ..."
