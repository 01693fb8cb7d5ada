"""A student as a roster or a gradebook names them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    """A field is None where the file has no such column, and empty where its cell is."""

    login: str | None = None
    name: str | None = None
    email: str | None = None
    section: str | None = None
    student_id: str | None = None
    """The university's: Canvas's SIS User ID, Moodle's ID number, Gradescope's SID."""
    canvas_id: str | None = None
