"""A graph of values, and a hash of each value with what it is computed from (Weisfeiler-Lehman labels)."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b

Feature = tuple[bytes, int]
"""A hash, and its line."""

_DEPTH = 4


@dataclass(eq=False, slots=True)
class Node:
    label: str
    inputs: list[Node] = field(default_factory=list)
    line: int | None = None
    """None where it is not the student's work. It then counts only as part of other values."""
    is_unordered: bool = False
    is_variable: bool = False
    """It stands for its inputs, which are all the values that it is ever given."""
    dependents: list[Node] = field(default_factory=list)
    """They count if it does, but are no part of its hash."""


def variable(line: int | None = None) -> Node:
    return Node("variable", [], line, is_unordered=True, is_variable=True)


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=8).digest()


def reachable(roots: Iterable[Node]) -> list[Node]:
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for node in found:
        for other in (*node.inputs, *node.dependents):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def features(nodes: list[Node]) -> set[Feature]:
    """`nodes` holds every input of every node."""
    values = {node: _values_of(node) for node in nodes if node.is_variable}
    same = {node: found[0] for node, found in values.items() if len(found) == 1}
    inputs = {
        node: [same.get(each, each) for each in values.get(node, node.inputs)] for node in nodes if node not in same
    }
    labels = {node: digest(node.label.encode()) for node in inputs}
    hashes, found = labels, set[Feature]()
    for _ in range(_DEPTH):
        earlier, hashes = hashes, dict(labels)
        for node, operands in inputs.items():
            if operands:
                parts = [earlier[each] for each in operands]
                hashes[node] = digest(labels[node] + b"".join(sorted(set(parts)) if node.is_unordered else parts))
                if node.line is not None:
                    found.add((hashes[node], node.line))
    return found


def _values_of(node: Node) -> list[Node]:
    """Through any number of copies."""
    found, seen = [node], {node}
    for each in found:
        if each.is_variable:
            for other in each.inputs:
                if other not in seen:
                    seen.add(other)
                    found.append(other)
    return [each for each in found if not each.is_variable]
