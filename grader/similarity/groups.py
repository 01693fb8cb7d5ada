"""From pairs to the groups that they form."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

_Member = TypeVar("_Member", bound=Hashable)


def connected(pairs: Iterable[tuple[_Member, _Member]]) -> list[list[_Member]]:
    """All who are linked, however indirectly."""
    neighbours, seen, groups = _neighbours(pairs), set[_Member](), []
    for first in neighbours:
        if first not in seen:
            seen.add(first)
            groups.append(group := [first])
            for member in group:
                group += (new := [other for other in neighbours[member] if other not in seen])
                seen.update(new)
    return groups


def stars(pairs: Iterable[tuple[_Member, _Member]]) -> list[list[_Member]]:
    """Each is a centre and those linked to it directly. Chance links in a large class never chain these into one."""
    neighbours, seen, groups = _neighbours(pairs), set[_Member](), []
    for centre in sorted(neighbours, key=lambda each: -len(neighbours[each])):
        if centre not in seen:
            groups.append([centre, *(other for other in neighbours[centre] if other not in seen)])
            seen.update(groups[-1])
    return groups


def _neighbours(pairs: Iterable[tuple[_Member, _Member]]) -> dict[_Member, dict[_Member, None]]:
    neighbours = defaultdict[_Member, dict[_Member, None]](dict)
    for a, b in pairs:
        neighbours[a][b] = neighbours[b][a] = None
    return neighbours
