"""What changed between two sources, line by line."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal

from markupsafe import Markup

from grader.portal.display.text import source_lines
from grader.submissions.history import MAX_LINES

MAX_MATCHED = 1000
"""Matching can take cubic time. Past this many lines between the first change and the last, all count as changed."""


@dataclass(frozen=True)
class DiffLine:
    kind: Literal["same", "removed", "added"]
    old: int | None
    new: int | None
    html: Markup


def diff_files(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, list[DiffLine]]:
    """By name. The first files are compared with each other where the exercise has renamed that one."""
    was, now = next(iter(old)), next(iter(new))
    if was not in new and now not in old:
        old = {now if name == was else name: text for name, text in old.items()}
    return {name: diff(old.get(name), new.get(name)) for name in {**new, **old}}


def diff(old: str | None, new: str | None) -> list[DiffLine]:
    """None is a file that is not there."""
    before, after = ([] if text is None else text.removesuffix("\n").split("\n")[:MAX_LINES] for text in (old, new))
    old_html, new_html = source_lines(old or ""), source_lines(new or "")
    rows: list[DiffLine] = []
    i = j = 0
    for old_start, new_start, length in _matches(before, after):
        rows += [DiffLine("removed", n + 1, None, old_html[n]) for n in range(i, old_start)]
        rows += [DiffLine("added", None, n + 1, new_html[n]) for n in range(j, new_start)]
        rows += [DiffLine("same", old_start + n + 1, new_start + n + 1, new_html[new_start + n]) for n in range(length)]
        i, j = old_start + length, new_start + length
    return rows


def _matches(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int]]:
    """Where each run of equal lines starts on either side, and its length. The last reaches both ends."""
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    yield 0, 0, head
    if max(len(old), len(new)) <= MAX_MATCHED:
        for match in SequenceMatcher(None, old, new).get_matching_blocks():
            yield head + match.a, head + match.b, match.size
    yield len(before) - tail, len(after) - tail, tail


def _shared(before: list[str], after: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, before, after)))
