"""What a zip says of its assignment. Students must see none of it."""

from worker.exercise.revision import Revision
from worker.model.value import Value

FILE = "assignment.json"
DEFAULT_MINUTES, MAX_MINUTES = 10, 40
"""Gradescope's timeout."""
DEFAULT_MEGABYTES = 768


class Assignment(Value):
    revision: Revision
    seed: int
    minutes: int = DEFAULT_MINUTES
    megabytes: int = DEFAULT_MEGABYTES

    @property
    def memory_bytes(self) -> int:
        return self.megabytes * 1_000_000
