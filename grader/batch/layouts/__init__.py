"""Whose each file of a download is. An LMS is one module with a `claims` function, listed here."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.batch.layouts import canvas, gradescope, moodle, plain
from grader.batch.layouts.model import Claim, Item, Layout, Top
from grader.batch.listing import File

_PLAIN = "plain"
# Canvas's names are the least distinctive, so it is asked last.
_SYSTEMS: Mapping[str, Layout] = {"gradescope": gradescope.claims, "moodle": moodle.claims, "canvas": canvas.claims}
NAMES = (*_SYSTEMS, _PLAIN)


@dataclass(frozen=True)
class Sorted:
    layout: str
    claimed: tuple[tuple[Claim, Sequence[File]], ...]


def sort_out(files: Sequence[File], layout: str | None = None) -> Sorted:
    """Looks through wrapping folders. What an LMS does not claim, such as a file added by staff, is read as plain."""
    depth = 0
    while True:
        top = _top(files, depth)
        claims = plain.claims(top)
        for name, system in _SYSTEMS.items():
            if layout in (None, name) and (found := system(top)):
                return _sorted(name, {**claims, **found}, top)
        only = next(iter(claims)) if len(claims) == 1 else None
        if only is None or any(len(file.path.parts) == depth + 1 for file in top[only].files):
            return _sorted(_PLAIN, claims, top)
        files, depth = top[only].files, depth + 1


def _top(files: Sequence[File], depth: int) -> Top:
    top = defaultdict(list)
    for file in files:
        top[file.path.parts[depth]].append(file)
    return {
        name: Item(under, is_loose=all(len(file.path.parts) == depth + 1 and not file.is_folder for file in under))
        for name, under in top.items()
    }


def _sorted(layout: str, claims: Mapping[str, Claim], top: Top) -> Sorted:
    return Sorted(layout, tuple((claim, top[name].files if name in top else ()) for name, claim in claims.items()))
