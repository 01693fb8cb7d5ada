"""A report for a terminal."""

import re

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from worker.report.findings import Finding, Severity
from worker.report.model import CaseResult, CaseStatus, EngineName, Report, Verdict

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_VERDICTS = {Verdict.PASSED: "green", Verdict.NEEDS_REVIEW: "yellow"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_PRINTED_LINES = 5


def render(report: Report, filename: str, source: str) -> RenderableType:
    """`source` is the decoded file, from which the lines of findings are quoted."""
    score = "" if report.score is None else f", {report.score:g} of {report.max_score:g} points"
    engines = " and ".join("the simulator" if e is EngineName.SIM else str(report.card) for e in report.engines)
    heading = Text.assemble(
        _plain(f"{filename}: "), (f"{report.verdict}{score}", f"bold {_VERDICTS.get(report.verdict, 'red')}")
    )
    parts: list[RenderableType] = [heading + Text(f" ({report.exercise}{', on ' if engines else ''}{engines})", "dim")]
    lines = source.split("\n")
    for root, consequences in report.folded():
        parts.append(Padding(_finding(root, lines), (1, 0, 0, 0), expand=False))
        parts += [Padding(_finding(each, [], "As a result, "), (0, 0, 0, 2), expand=False) for each in consequences]
    if report.rubric:
        table = Table.grid(padding=(0, 2))
        for line in report.rubric:
            table.add_row(
                _plain(line.name), Text(f"{line.points:g} / {line.max_points:g}", justify="right"), _plain(line.detail)
            )
        parts.append(Padding(table, (1, 0, 0, 0), expand=False))
    if notes := [note for case in report.cases for note in _case(case)]:
        parts += ["", *notes]
    return Group(*parts)


def _plain(text: str, style: str = "") -> Text:
    """Whatever a student wrote or printed is shown, never obeyed."""
    return Text(_CONTROL.sub("\ufffd", text), style)


def _prose(text: str) -> Text:
    return _plain(re.sub(r"`([^`]+)`", r"\1", text))


def _finding(finding: Finding, lines: list[str], lead: str = "") -> RenderableType:
    where = f"line {finding.line}: " if finding.line else ""
    title = _prose(f"{lead}{where}{finding.title}")
    title.stylize(f"bold {_COLOURS[finding.severity]}")
    kind = "" if finding.severity is Severity.ERROR else f"{finding.severity}: "
    quoted = sorted({n for n in (finding.line, *finding.related_lines[:1]) if n and n <= len(lines)})
    body = [_plain(f"{n:>4} | {lines[n - 1].strip()[:200]}", "dim") for n in quoted]
    body.append(
        _prose(f"Case {finding.case}: ".replace("Case hidden", "Hidden") * bool(finding.case) + finding.message)
    )
    if finding.hint and not lead:
        body.append(_prose(f"Hint: {finding.hint}"))
    return Group(
        title + Text(f" [{kind}{finding.code}]", "not bold dim"), Padding(Group(*body), (0, 0, 0, 2), expand=False)
    )


def _case(case: CaseResult) -> list[Text]:
    notes = []
    if case.status is not CaseStatus.RIGHT or case.note:
        notes.append(_plain(f"{case.name}: {case.status.replace('-', ' ')}. {case.note or ''}".strip(), "dim"))
    if printed := case.printed.splitlines():
        more = [f"... and {len(printed) - _PRINTED_LINES} more lines"] * (len(printed) > _PRINTED_LINES)
        notes += [
            _plain(f"{case.name} printed:", "dim"),
            *(_plain(f"  {line}") for line in printed[:_PRINTED_LINES] + more),
        ]
    return notes
