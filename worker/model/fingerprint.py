"""What is compared to find copied work: hashes of small parts of the code, each with its line."""

from enum import StrEnum
from typing import Final

from worker.model.value import Value

VERSION: Final = 1
"""Goes up when the same code would give other hashes, so that stored fingerprints are made again."""


class View(StrEnum):
    TOKENS = "tokens"
    DATA_FLOW = "data-flow"
    PTX = "ptx"


class Features(Value):
    hashes: bytes
    """Little-endian, of 64 bits each."""
    lines: bytes
    """One of 32 bits for each hash. Lines count from 0, and on through the fingerprint's files."""


class Fingerprint(Value):
    files: dict[str, int] = {}
    """How many lines each has, in the order in which lines are counted."""
    views: dict[View, Features] = {}
    """There is no PTX of work that does not compile."""
    failure: str | None = None
    """Why there are no views at all."""
    is_our_failure: bool = False
    """Another try may succeed."""
