"""Keeps the text of an exercise's private files out of a report, and puts what happens in them on the student's lines.

Only the student's files have locations, so no line of a private file is ever quoted. What is left are the names and
conditions that a compiler or a finding quotes.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from worker.exercise.revision import Revision
from worker.judge.wording import catalogue
from worker.model.cpp import identifiers, only_code
from worker.model.findings import Code, Finding
from worker.model.raw_findings import RawFinding
from worker.model.report import CaseResult, Report
from worker.model.source import Location

_HIDDEN = "…"
_WORD = re.compile(r"\b[^\W\d]\w*")
_CUDAS = re.compile(r"(?:_*cuda|CUDA|cublas|CUBLAS|curand|__)\w*|dim3|exit\(\d+\)")
_IN_BACKTICKS = re.compile(r"(`)([^`]*)(`)")
_IN_A_DIAGNOSTIC = re.compile(r"""(["'`])(.*?)(["'`](?!\w)|$)|(types are: )(.*)()""")
_FUNCTION = re.compile(r"\b(\w+)\s*\((?:[^(){};]|\([^(){};]*\))*\)[\w\s]*\{")
_OF_THE_COMPILER = (Code.COMPILE_ERROR, Code.COMPILER_WARNING, Code.GRADER_ERROR)
_ON_NO_LINE = (
    *_OF_THE_COMPILER,
    Code.WRONG_OUTPUT,
    Code.OUTPUT_NOT_WRITTEN,
    Code.INPUT_MODIFIED,
    Code.COMPUTED_ON_HOST,
)
_KEYWORDS = {"if", "for", "while", "switch", "catch"}


def on_own_lines(noticed: Iterable[RawFinding], revision: Revision, sources: dict[str, str]) -> Iterator[RawFinding]:
    """An error that no call of the student's led to is put on the first of their functions that the exercise names."""
    nearest = cache(lambda: next(_called(revision, sources), None))
    for seen in noticed:
        if seen.location is None and _needs_a_line(seen, revision) and nearest():
            seen = seen.placed(nearest(), *seen.related).given(is_in_exercise=True)
        yield seen


def _needs_a_line(seen: RawFinding, revision: Revision) -> bool:
    if seen.code is Code.COMPILE_ERROR:
        return str(seen.facts.get("text")).startswith(tuple(f"in {name}:" for name in revision.private))
    return seen.is_error and seen.code not in _ON_NO_LINE and seen.kind != "host-crash.status"


def _called(revision: Revision, sources: dict[str, str]) -> Iterator[Location]:
    ours = [text for name, text in revision.provided.items() if not name.endswith((".h", ".hpp", ".cuh"))]
    named = {word for text in (*ours, *revision.private.values()) for word in identifiers(text)} - _KEYWORDS
    for name, text in sources.items() if named else ():
        for function in _FUNCTION.finditer(code := only_code(text)):
            if function[1] in named:
                yield Location(name, code.count("\n", 0, function.start()) + 1)


def without_private_text(report: Report, revision: Revision, sources: dict[str, str]) -> Report:
    """The errors that stop the solution itself from compiling are for its author, and stay whole."""
    if not revision.private or (sources == revision.solution_files and not report.cases):
        return report
    secrets, profile = _Secrets(revision, sources), report.profile
    if profile and profile.worst:
        worst = profile.worst.model_copy(update={"variable": secrets.hidden(profile.worst.variable)})
        profile = profile.model_copy(update={"worst": worst})
    findings, cases = tuple(map(secrets.finding, report.findings)), tuple(map(secrets.case, report.cases))
    return report.model_copy(update={"findings": findings, "cases": cases, "profile": profile})


class _Secrets:
    def __init__(self, revision: Revision, sources: dict[str, str]) -> None:
        # What the solution shares with the private files is their interface, which students must be told anyway.
        known = [text for name, text in revision.files.items() if not name.startswith(("private/", "mistakes/"))]
        known += [*sources.values(), *(text for kind in catalogue().values() for text in kind.values())]
        public, private = "\n".join(known), "\n".join(revision.private.values())
        self._words = {word for word in identifiers(private) if not _CUDAS.fullmatch(word)} - {*_WORD.findall(public)}
        self._public, self._private = _squeezed(public), _squeezed(private)
        self._files = "|".join(re.escape(name) for name in revision.private)

    def hidden(self, piece: str) -> str:
        """The piece itself, unless it has a name or a phrase that only a private file has."""
        squeezed = _squeezed(piece)
        is_phrase = squeezed in self._private and squeezed not in self._public and not _CUDAS.fullmatch(piece)
        return _HIDDEN if is_phrase or not self._words.isdisjoint(_WORD.findall(piece)) else piece

    def finding(self, finding: Finding) -> Finding:
        if finding.code in (Code.WRONG_OUTPUT, Code.OUTPUT_NOT_WRITTEN):  # They quote the harness and the output.
            return finding
        changes: dict[str, object] = {
            part: self._within(text, _IN_BACKTICKS)
            for part in ("title", "message", "hint", "for_staff")
            if (text := getattr(finding, part))
        }
        if finding.code in _OF_THE_COMPILER:
            message = re.sub(
                rf"(\bin (?:\S*/)?(?:{self._files}): (?:#error|#warning|static assertion)).*", r"\1", finding.message
            )
            changes["message"] = self._within(message, _IN_A_DIAGNOSTIC)
        if finding.variable:
            changes["variable"] = self.hidden(finding.variable)
        if finding.race:
            changes["race"] = finding.race.model_copy(update={"element": self.hidden(finding.race.element)})
        changes["operations"] = tuple(
            each.model_copy(update={"what": _HIDDEN}) if each.what.strip("`") in self._words else each
            for each in finding.operations
        )
        return finding.model_copy(update=changes)

    def case(self, case: CaseResult) -> CaseResult:
        """A card prints a kernel's failed assertion."""
        printed = re.sub(
            rf"(?m)^(?:{self._files}):\d+: .*Assertion .*", "An assertion of the exercise's failed.", case.printed
        )
        steps = (step.model_copy(update={"detail": self._within(step.detail, _IN_BACKTICKS)}) for step in case.timeline)
        return case.model_copy(update={"printed": printed, "timeline": tuple(steps)})

    def _within(self, text: str, quotes: re.Pattern[str]) -> str:
        def quoted(found: re.Match[str]) -> str:
            opening, piece, closing = (each for each in found.groups() if each is not None)
            return f"{opening}{self.hidden(piece)}{closing}"

        return quotes.sub(quoted, text)


def _squeezed(text: str) -> str:
    return "".join(text.split())
