"""Checking the messages, reasons and comments that people type, and wording a count or a list."""

from collections.abc import Iterable

from grader.errors import Refused

MAX_CHARACTERS = 5000
ERASED = "(erased)"
"""Stands where an erased student was named."""


def checked(text: str, what: str = "message") -> str:
    # Browsers send CRLF, PostgreSQL stores no NUL, and a command's argument may not be valid text.
    text = text.replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode().strip()
    if not text:
        raise Refused(f"The {what} is empty.")
    if len(text) > MAX_CHARACTERS:
        raise Refused(f"The {what} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    return text


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    """As `ann, bo and cy`."""
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last
