"""What every layout is given, and what it answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from grader.batch.listing import File


@dataclass(frozen=True)
class Item:
    """One name at the top of a download: a loose file, or a folder with all the files under it."""

    files: Sequence[File]
    is_loose: bool


Top = Mapping[str, Item]


@dataclass(frozen=True, order=True)
class Student:
    name: str
    id: str = ""
    email: str = ""
    place: str = ""
    """Tells apart two students who agree in all the rest."""


@dataclass(frozen=True)
class Claim:
    """Whose one name at the top is. A group's work has several students, and the LMS's own file has none."""

    students: tuple[Student, ...]
    late: bool | None = None


Layout = Callable[[Top], Mapping[str, Claim]]
"""Claims the names that it recognises. It claims none where the download is not of its kind."""
