"""Source files as a report's page lists them, with the findings on their lines."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from grader.portal.display.text import source_lines
from grader.submissions.history import MAX_LINES, line_count
from worker.model.findings import Finding, Severity
from worker.model.profile import Profile
from worker.model.source import MAIN_FILE

_LEAST_LINES = 500
"""Of each file, where those before it have used up the page's lines."""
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
    """What others do here, in a race or at a barrier that is reported on another line."""

    @property
    def mark(self) -> str | None:
        present = {finding.severity for finding in self.findings}
        return next((severity for severity in Severity if severity in present), "related" if self.related else None)


@dataclass(frozen=True)
class Listing:
    name: str
    key: str | None
    """What a comment calls it. None for the first."""
    anchor: str
    """With a line's number after it, the id of that line."""
    lines: list[ListingLine]
    is_cut: bool


@dataclass(frozen=True)
class Place:
    words: str
    """Such as "line 5", or among several files "line 5 of scan.cuh"."""
    anchor: str | None
    """None in a file that is not listed, such as one of the exercise's."""
    html: Markup | None


def anchor(position: int) -> str:
    return f"F{position + 1}-L" if position else "L"


class Listings:
    """`texts` has the first file first. Where a report names no file, it means that one."""

    def __init__(self, texts: Mapping[str, str], findings: Sequence[Finding] = ()) -> None:
        self._names, self._findings = list(texts), findings
        self._html: dict[str, list[Markup]] = {}
        self.files: list[Listing] = []
        for position, (name, text) in enumerate(texts.items()):
            left = max(_LEAST_LINES, MAX_LINES - sum(map(len, self._html.values())))
            self._html[name] = source_lines(text)[:left]
            key, is_cut = name if position else None, line_count(text) > left
            self.files.append(Listing(name, key, anchor(position), self._lines(name), is_cut))

    @property
    def are_several(self) -> bool:
        return len(self._names) > 1

    def name_of(self, file: str | None) -> str:
        return self._names[0] if file is None or (file == MAIN_FILE and file not in self._names) else file

    def at(self, file: str | None, line: int) -> Place:
        name = self.name_of(file)
        listing = next((each for each in self.files if each.name == name and line <= len(each.lines)), None)
        if listing is None:
            return Place(self._words(file, line), None, None)
        return Place(self._words(file, line), f"{listing.anchor}{line}", listing.lines[line - 1].html)

    def heat(self, profile: Profile, listing: Listing) -> dict[int | None, int]:
        return {cost.line: profile.heat(cost) for cost in profile.lines if self.name_of(cost.file) == listing.name}

    def _words(self, file: str | None, line: int | None, within: str | None = None) -> str:
        name = self.name_of(file)
        is_plain = name == within or self._names == [name]
        return f"line {line}" if is_plain else f"line {line} of {name}"

    def _lines(self, name: str) -> list[ListingLine]:
        own = [finding for finding in self._findings if self.name_of(finding.file) == name]
        roles = dict.fromkeys(role for finding in self._findings if finding.line for role in self._roles(finding, name))
        related = {number for finding in own for number in finding.related_lines} | {line for line, _ in roles}
        return [
            ListingLine(
                number,
                html,
                findings=tuple(finding for finding in own if finding.line == number),
                related=number in related,
                roles=tuple(words for line, words in roles if line == number),
            )
            for number, html in enumerate(self._html[name], 1)
        ]

    def _roles(self, finding: Finding, name: str) -> Iterator[tuple[int | None, str]]:
        reported = self._words(finding.file, finding.line, within=name)
        found: list[tuple[str | None, int | None, str]] = []
        if race := finding.race:
            words = f"the {_ACCESSES[race.first.kind]} of `{race.element}` that races with {reported}"
            found.append((race.first.file, race.first.line, words))
        for each in finding.operations:
            found.append((each.file, each.line, f"the {_ACCESSES[each.does]} that races with {reported}"))
        for party in finding.parties:
            who = "1 thread" if party.count == 1 else f"{party.count} threads"
            found.append((party.file, party.line, f"{who} {_BARRIER_STATES[party.state]} on {reported}"))
        for file, line, words in found:
            if self.name_of(file) == name and (name, line) != (self.name_of(finding.file), finding.line):
                yield line, words
