"""Puts findings into words, from the Jinja templates in `messages/`: a file for each group of codes.

A kind has a `title`, a `message` and perhaps a `hint`; with `like`, it takes those that it lacks from another kind.

A student's code can choose what a finding says, so for a hidden case no number, thread or element is written out.
Where that would read badly, the kind has a `hidden` message, or tests `is_hidden`. A number that no data decides, such
as a limit, goes through the filter `stated`.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worker.model.findings import Finding
from worker.model.raw_findings import Element, Fact, RawFinding, Thread, in_bytes
from worker.model.source import Location, line_of

if TYPE_CHECKING:
    from jinja2 import Environment, Template

_WITHHELD = "some"


@dataclass(frozen=True)
class _Line:
    """Reads as "on line 7". `.here` reads as "here" on the finding's own line."""

    number: str
    is_own: bool
    other_file: str = ""

    def __bool__(self) -> bool:
        return bool(self.number)

    def __str__(self) -> str:
        return f"on line {self.number}{self.other_file and f' of `{self.other_file}`'}" if self else "elsewhere"

    @property
    def here(self) -> str:
        return "here" if self and self.is_own else str(self)


def worded(raw: RawFinding) -> Finding:
    """For a hidden case, only the note for staff has the particulars."""
    title, message, hint = _words(raw, hidden=raw.hidden)
    in_full = _words(raw, hidden=False)[1] if raw.hidden else message
    return Finding(
        code=raw.code,
        severity=raw.severity,
        file=raw.location.file if raw.location else None,
        line=line_of(raw.location),
        related_lines=tuple(each.line for each in raw.related if each.file == (raw.location or each).file),
        title=title,
        message=message,
        hint=hint or None,
        case=raw.case,
        race=None if raw.hidden else raw.race,
        parties=() if raw.hidden else raw.parties,
        operations=() if raw.hidden else raw.operations,
        variable=raw.subject.name if raw.subject else None,
        for_staff=None if in_full == message else in_full,
    )


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """The templates of each kind."""
    files = sorted(Path(__file__).with_name("messages").glob("*.toml"))
    own = {
        f"{group}.{name}": {part: " ".join(text.split()) for part, text in templates.items()}
        for file in files
        for group, kinds in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for name, templates in kinds.items()
    }
    return {kind: own.get(templates.get("like", ""), {}) | templates for kind, templates in own.items()}


def _words(raw: RawFinding, *, hidden: bool) -> tuple[str, str, str]:
    def render(kind: str, part: str, facts: dict[str, Fact], location: Location | None) -> str:
        part = "hidden" if hidden and part == "message" and "hidden" in catalogue()[kind] else part
        shown = {key: _shown(key, fact, location, hidden=hidden) for key, fact in ({"line": location} | facts).items()}
        return _template(kind, part, hidden).render(shown, subject=raw.subject, is_error=raw.is_error).strip()

    diagnosis, location = raw.diagnosis, raw.location
    is_moved = diagnosis is not None and diagnosis.is_certain
    seen_on = raw.facts.get("seen_line") if is_moved else location
    assert isinstance(seen_on, Location | None)
    title, message, hint = (render(raw.kind, part, raw.facts, seen_on) for part in ("title", "message", "hint"))
    message = f"{message} {render('shared.remarks', 'message', raw.facts, location)}".strip()
    if diagnosis:
        kind, facts = f"diagnosis.{diagnosis.kind}", diagnosis.facts | {"own_line": diagnosis.location}
        hint = render(kind, "hint", facts, location)
        if is_moved:
            title = render(kind, "title", facts, location)
            result = render("shared.result", "message", {"seen_line": seen_on, "text": message}, location)
            message = f"{render(kind, 'message', facts, location)} {result}"
    return title, message, hint


def _shown(key: str, fact: Fact, own: Location | None, *, hidden: bool) -> object:
    if isinstance(fact, Location | None) and key.endswith("line"):
        return _Line(str(line_of(fact) or ""), fact == own, fact.file if fact and own and fact.file != own.file else "")
    if isinstance(fact, Thread):
        return str(fact) if not hidden else "another thread" if key == "other" else "a thread"
    if isinstance(fact, Element) and hidden and fact.path != "":
        return f"{'a byte' if fact.path is None else 'an element'} of {fact.variable}"
    return fact


@cache
def _template(kind: str, part: str, hidden: bool) -> "Template":
    return _environment(hidden).from_string(catalogue()[kind].get(part, ""))


@cache
def _environment(hidden: bool) -> "Environment":
    from jinja2 import Environment, FunctionLoader  # Slow to import, and a clean file has no finding to word.

    def written(value: Any) -> Any:
        return value if not isinstance(value, int) else _WITHHELD if hidden else f"{value:,}"

    environment = Environment(finalize=written, loader=FunctionLoader(lambda kind: catalogue()[kind]["message"]))
    environment.globals |= {"say": catalogue()["shared.hints"], "is_hidden": hidden}
    environment.filters |= {
        "sentence": lambda text: str(text)[:1].upper() + str(text)[1:],
        "stated": lambda number: f"{number:,}",
        "bytes": lambda size: f"{_WITHHELD} bytes" if hidden else in_bytes(size),
        "counted": lambda count, noun: f"{written(count)} {noun}{'s' * (hidden or count != 1)}",
        "mask": lambda mask: f"{_WITHHELD} mask" if hidden else f"`{mask:#010x}`",
        "lanes": lambda mask: f"{_WITHHELD} lanes" if hidden else _lanes(mask),
        "quoted": lambda names: [f"`{name}`" for name in names],
    }
    return environment


def _lanes(mask: int) -> str:
    lanes = [lane for lane in range(32) if mask >> lane & 1]
    if len(lanes) < 2:
        return f"lane {lanes[0]}" if lanes else "no lane"
    if len(lanes) > 2 and lanes[-1] - lanes[0] == len(lanes) - 1:
        return f"lanes {lanes[0]} to {lanes[-1]}"
    return f"lanes {', '.join(map(str, lanes))}"
