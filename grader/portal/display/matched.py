"""One side of a similar pair: its files, with each line's part in the matches."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from grader.portal.display.text import source_lines


class MatchedLine(NamedTuple):
    number: int
    place: int
    """Counted from 0 through all the files, as matches are."""
    html: Markup
    match: int | None
    starts: tuple[int, ...]
    """The matches that begin here. They count from 1."""


def matched_files(
    texts: Mapping[str, str], spans: Sequence[tuple[int, int]]
) -> Iterator[tuple[str, list[MatchedLine]]]:
    """`spans` has the first and the last line of each match."""
    within, starts = dict[int, int](), dict[int, tuple[int, ...]]()
    for number, (first, last) in sorted(enumerate(spans, 1), key=lambda each: each[1][0] - each[1][1]):
        within |= dict.fromkeys(range(first, last + 1), number)
        starts[first] = (*starts.get(first, ()), number)
    start = 0
    for name, text in texts.items():
        lines = enumerate(source_lines(text), start)
        yield name, [MatchedLine(at - start + 1, at, html, within.get(at), starts.get(at, ())) for at, html in lines]
        start += text.count("\n") + 1
